"""Helpers that the tests of several library packages share."""

import sqlite3
from contextlib import closing

_TRUNCATED_BYTE_COUNT = 400


def execute_sql(catalog_directory, statement):
    """Execute and commit ``statement`` on the database in the directory ``catalog``, and return its rows."""
    with closing(sqlite3.connect(catalog_directory / "catalog.sqlite")) as connection, connection:
        return connection.execute(statement).fetchall()


def truncate_file(path):
    """Remove the end of a JPEG file, so that its header parses but its pixels do not decode."""
    path.write_bytes(path.read_bytes()[:-_TRUNCATED_BYTE_COUNT])
