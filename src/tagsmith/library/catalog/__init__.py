"""The SQLite catalog, and the in-memory records built from it."""
