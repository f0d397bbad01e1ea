"""Synchronize the catalog with the files on disk."""
