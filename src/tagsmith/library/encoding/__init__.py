"""Compute features and store them in the catalog."""
