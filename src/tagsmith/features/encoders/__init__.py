"""Neural image and text encoders."""
