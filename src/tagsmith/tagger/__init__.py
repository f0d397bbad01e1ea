"""Features, model and vocabulary as one object that is fitted, saved and loaded."""
