"""The catalog, and the jobs that a user runs on a directory of photos."""
