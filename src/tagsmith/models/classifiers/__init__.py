"""Discriminative classifiers."""
