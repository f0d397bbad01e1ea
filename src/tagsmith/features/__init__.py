"""Feature extraction: images and words to vectors."""
