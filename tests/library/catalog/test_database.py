"""Opening catalogs of other versions and of other programs."""

import sqlite3
from contextlib import closing

import pytest

from tagsmith import Library, TagsmithError
from tagsmith.library.catalog.schema import APPLICATION_ID, MIGRATIONS
from tests.builders import write_jpeg
from tests.library.helpers import execute_sql


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version = 99", "newer tagsmith"), ("PRAGMA application_id = 7", "another program's")],
)
def test_incompatible_database_is_rejected_and_unchanged(photo_directory, catalog_directory, statement, message):
    write_jpeg(photo_directory / "a.jpg", 0)
    Library(photo_directory).keywords()
    execute_sql(catalog_directory, statement)
    before = (catalog_directory / "catalog.sqlite").read_bytes()
    with pytest.raises(TagsmithError, match=message):
        Library(photo_directory).keywords()
    assert (catalog_directory / "catalog.sqlite").read_bytes() == before


def test_migration_from_version_1_preserves_features_and_decisions(photo_directory, catalog_directory):
    write_jpeg(photo_directory / "a.jpg", 0, "cat")
    Library(photo_directory, catalog=catalog_directory / "new").index(features="blocks")
    with closing(sqlite3.connect(catalog_directory / "catalog.sqlite")) as connection:
        pragmas = f"PRAGMA application_id = {APPLICATION_ID}", "PRAGMA user_version = 1"
        connection.executescript(";".join([*MIGRATIONS[0], *pragmas]))
        connection.execute("ATTACH ? AS new", [str(catalog_directory / "new/catalog.sqlite")])
        for table in ("libraries", "photos", "files", "features"):
            connection.execute(f"INSERT INTO main.{table} SELECT * FROM new.{table}")
        connection.execute("INSERT INTO main.decisions SELECT fingerprint, 'dog', 1 FROM photos")
        connection.commit()
    assert Library(photo_directory).index(features="blocks").encoded == 0
    assert Library(photo_directory).keywords() == {"a.jpg": ["cat", "dog"]}
