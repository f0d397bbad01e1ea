"""Classic colour, texture and shape descriptors."""
