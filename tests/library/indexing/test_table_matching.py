"""Matching the rows of a keyword table to photo files."""

import pytest

from tagsmith import Library, TagsmithError
from tests.builders import CAPTURE_TIME, make_random_image, write_dng, write_jpeg
from tests.processes import run_tagsmith


def read_keywords_with_table(photo_directory, *names, reporter=None):
    """Return the library's keywords, given a table that assigns ``word0``, ``word1``... to ``names``."""
    table = photo_directory.with_name("table.tsv")
    table.write_text("file\ttags\n" + "".join(f"{name}\tword{index}\n" for index, name in enumerate(names)))
    return Library(photo_directory, tags=table, reporter=reporter).keywords()


@pytest.mark.parametrize("name", ["sub/é.jpg", "./sub/e\u0301.jpg", "SUB\\É.JPG", "photos/sub/é.jpg", "{}/sub/é.jpg"])
def test_table_adds_keywords_without_storing_them(
    photo_directory, tmp_path, recording_reporter, catalog_directory, name
):
    write_jpeg(photo_directory / "sub/é.jpg", 0, "dog")
    table = tmp_path / "table.csv"
    table.write_text(f"file,tags\n{name.format(photo_directory)},Pets|Dog;seaside\nmissing.jpg,cat\n", "utf-8")
    keywords = Library(photo_directory, tags=table, reporter=recording_reporter).keywords()
    assert keywords == {"sub/é.jpg": ["Pets|Dog", "seaside"]}
    assert "Skipped 1 row" in recording_reporter.text
    assert b"seaside" not in (catalog_directory / "catalog.sqlite").read_bytes()


def test_table_that_matches_no_photo_is_rejected(photo_directory, tmp_path):
    write_jpeg(photo_directory / "a.jpg", 0)
    (tmp_path / "table.csv").write_text("file,tags\nb.jpg,dog\n")
    with pytest.raises(TagsmithError, match=r"names no photo .* line 2 has 'b.jpg'"):
        Library(photo_directory, tags=tmp_path / "table.csv").keywords()


@pytest.mark.parametrize(
    ("file_name", "table_name"), [("at 9\u202fAM.jpg", "at 9 AM.jpg"), ("a b.jpg", "a\u00a0b.jpg")]
)
def test_unicode_spaces_match_each_other(photo_directory, tmp_path, file_name, table_name):
    write_jpeg(photo_directory / file_name, 0)
    (tmp_path / "table.csv").write_text(f"file,tags\n{table_name},dog\n", "utf-8")
    assert Library(photo_directory, tags=tmp_path / "table.csv").keywords() == {file_name: ["dog"]}


@pytest.mark.parametrize("prefix", ["C:\\Users\\Me\\Pictures\\", "/Volumes/Photos/", "\\\\nas\\share\\", "old name/"])
def test_paths_with_prefix_of_another_machine_match(nested_directory, recording_reporter, prefix):
    names = (prefix + name for name in ("a.jpg", "2019\\A.JPG", "2019/Rome/b.jpg", "missing/a.jpg"))
    assert read_keywords_with_table(nested_directory, *names, reporter=recording_reporter) == {
        "a.jpg": ["word0"],
        "2019/a.jpg": ["word1"],
        "2019/Rome/b.jpg": ["word2"],
    }
    assert "Skipped 1 row" in recording_reporter.text
    assert "line 5" in recording_reporter.text


def test_file_names_stems_and_path_suffixes_match(nested_directory):
    write_dng(nested_directory / "2020/pair.dng", make_random_image(7), capture_time=CAPTURE_TIME)
    write_jpeg(nested_directory / "2020/pair.jpg", 7, capture_time=CAPTURE_TIME)
    assert read_keywords_with_table(nested_directory, "b.jpg", "100canon/c", "pair") == {
        "2019/Rome/b.jpg": ["word0"],
        "2020/DCIM/100CANON/c.jpg": ["word1"],
        "2020/pair.dng": ["word2"],
        "2020/pair.jpg": ["word2"],
    }


@pytest.mark.parametrize("names", [["b.jpg"], ["c.jpg", "a.jpg"]])
def test_ambiguous_file_name_is_rejected(nested_directory, names):
    write_jpeg(nested_directory / "2021/b.jpg", 8)
    with pytest.raises(TagsmithError, match=r"may be .*\.jpg or .*\.jpg; give more of its path"):
        read_keywords_with_table(nested_directory, *names)


def test_exported_csv_round_trips(nested_directory, tmp_path):
    write_jpeg(nested_directory / "a.jpg", 0, "Paris, Texas")
    (tmp_path / "table.csv").write_text(run_tagsmith("keywords", nested_directory, "--format", "csv").stdout)
    write_jpeg(nested_directory / "a.jpg", 0)
    assert Library(nested_directory, tags=tmp_path / "table.csv").keywords() == {"a.jpg": ["Paris, Texas"]}
