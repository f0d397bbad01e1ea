"""Rank photos for a query."""
