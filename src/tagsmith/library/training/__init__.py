"""Fit a tagger to a library's keywords."""
