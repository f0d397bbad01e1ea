"""Relevance models."""
