"""Score photos and select their tags."""
