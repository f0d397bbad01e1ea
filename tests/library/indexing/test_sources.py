"""Keywords from directory names, text files and digiKam databases."""

import sqlite3
from contextlib import closing

import pytest

from tagsmith import Library, TagsmithError
from tests.builders import make_random_image
from tests.writeback import read_directory, write_words


def test_directory_names_become_keywords(nested_directory):
    assert Library(nested_directory, sources="folders").keywords() == {
        "2019/a.jpg": ["2019"],
        "2019/Rome/b.jpg": ["2019|Rome"],
        "2020/DCIM/100CANON/c.jpg": ["2020"],
    }


def test_text_files_are_read_only_on_request_and_if_unambiguous(nested_directory, recording_reporter):
    (nested_directory / "a.txt").write_text("dog, Köln\n", "utf-16")
    (nested_directory / "2019/a.jpg.TXT").write_text("Paris, Texas\r\nsea")
    (nested_directory / "2019/Rome/b.txt").write_text("ambiguous")
    make_random_image(9).save(nested_directory / "2019/Rome/b.png")
    assert Library(nested_directory).keywords() == {}
    keywords = Library(nested_directory, sources=["txt"], reporter=recording_reporter).keywords()
    assert keywords == {"a.jpg": ["dog", "Köln"], "2019/a.jpg": ["Paris, Texas", "sea"]}
    assert "several photos have its name" in recording_reporter.text


def test_digikam_database_is_read_without_modification(nested_directory, recording_reporter):
    with closing(sqlite3.connect(nested_directory / "digikam4.db")) as connection:
        connection.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE AlbumRoots (id, identifier, specificPath);
            CREATE TABLE Albums (id, albumRoot, relativePath);
            CREATE TABLE Images (id, album, name, status);
            CREATE TABLE Tags (id, pid, name);
            CREATE TABLE TagProperties (tagid, property, value);
            CREATE TABLE ImageTags (imageid, tagid);
            INSERT INTO AlbumRoots VALUES (1, 'volumeid:?uuid=1', '/Pictures');
            INSERT INTO Albums VALUES (1, 1, '/'), (2, 1, '/2019');
            INSERT INTO Images VALUES (1, 1, 'a.jpg', 1), (2, 2, 'a.jpg', 1), (3, 2, 'a.jpg', 3);
            INSERT INTO Tags VALUES (1, 0, 'Music'), (2, 1, 'AC/DC'), (3, 0, 'auto'), (4, 3, 'tree'), (5, 0, 'Name A'),
                (6, 0, '_Digikam_Internal_Tags_'), (7, 6, 'Pick Label None'), (8, 0, 'Unknown'), (9, 0, 'sky');
            INSERT INTO TagProperties VALUES (5, 'person', 'Name A'), (8, 'unknownPerson', '');
            INSERT INTO ImageTags VALUES (1, 2), (1, 4), (1, 7), (1, 9), (2, 5), (2, 8), (3, 1);
        """)
    write_words(nested_directory, "sky", plain=True)
    before = read_directory(nested_directory)
    library = Library(nested_directory, sources=nested_directory / "digikam4.db", reporter=recording_reporter)
    assert library.keywords() == {"a.jpg": ["Music|AC/DC"], "2019/a.jpg": ["Name A"]}
    assert library.train(method="knn", features="blocks").words == ["Music|AC/DC"]
    assert read_directory(nested_directory) == before


def test_source_that_is_not_digikam_database_is_rejected(nested_directory):
    with pytest.raises(TagsmithError, match="as a digiKam database"):
        Library(nested_directory, sources=nested_directory / "a.jpg").keywords()
