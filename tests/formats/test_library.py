"""A catalog, sidecars and an embedded packet that the released version wrote still give the same results."""

from contextlib import contextmanager

import pytest

from tagsmith import Library, Reporter
from tests.formats.released import LIBRARY_DIRECTORY, copy_library, query_catalog, read_json, read_xmp_properties

EXPECTED = read_json(LIBRARY_DIRECTORY / "expected.json")


class NoEncodingReporter(Reporter):
    @contextmanager
    def progress(self, label, total, unit):
        assert unit not in ("photos", "words"), f"{label}: {total} {unit} were not found in the catalog"
        yield lambda amount: None


@pytest.fixture(params=[True, False], ids=["rewritten_paths", "moved"])
def library(request, tmp_path):
    return copy_library(tmp_path, rewrite_paths=request.param, reporter=NoEncodingReporter())


def read_rows(catalog_directory, table, columns="*"):
    return sorted(query_catalog(catalog_directory, f"SELECT {columns} FROM {table}"))


def read_schema(catalog_directory):
    objects = read_rows(catalog_directory, "sqlite_master", "name, type, tbl_name, coalesce(sql, '')")
    return {
        "objects": [(*names, " ".join(sql.split())) for *names, sql in objects],
        "header": read_rows(catalog_directory, "pragma_application_id, pragma_user_version"),
    }


def test_fixture_covers_every_decision_type_and_packet_location():
    assert {value for (value,) in read_rows(LIBRARY_DIRECTORY, "decisions", "verdict")} == {0, 1, 2, 3, 4, 5}
    assert {value for (value,) in read_rows(LIBRARY_DIRECTORY, "ledger", "place")} == {"photo", "short", "long"}
    assert {value for (value,) in read_rows(LIBRARY_DIRECTORY, "ledger", "gone")} > {"{}"}


def test_keywords_are_unchanged(library):
    assert library.keywords(all=True) == EXPECTED["keywords"]


def test_decisions_are_unchanged(library):
    decisions = library.decisions()
    actual = {file: {"confirmed": each.confirmed, "rejected": each.rejected} for file, each in decisions.items()}
    assert actual == EXPECTED["decisions"]


def test_rejections_are_unchanged(library):
    assert [[rejection.file, rejection.word] for rejection in library.rejections()] == EXPECTED["rejections"]


def test_scores_are_unchanged_and_come_from_cached_vectors(library):
    suggestions = library.suggest(all=True, top=100, builtin=False)
    actual = {suggestion.file: {tag.word: tag.score for tag in suggestion.tags} for suggestion in suggestions}
    assert actual == {file: pytest.approx(scores, abs=5e-4) for file, scores in EXPECTED["scores"].items()}
    for table in "features", "word_vectors":
        assert read_rows(library.catalog, table) == read_rows(LIBRARY_DIRECTORY, table)


def test_indexing_encodes_nothing_and_records_no_decision(library):
    result = library.index()
    library.keywords()
    assert (result.photos, result.encoded, result.skipped) == (len(EXPECTED["keywords"]), 0, [])
    for table, columns in ("photos", "*"), ("decisions", "*"), ("ledger", "photo, place, marks, gone"):
        assert read_rows(library.catalog, table, columns) == read_rows(LIBRARY_DIRECTORY, table, columns)


@pytest.mark.usefixtures("exiftool")
def test_undo_leaves_the_same_files_and_xmp_properties(library):
    assert library.undo().skipped == []
    assert read_xmp_properties(library.folder) == EXPECTED["xmp_after_undo"]


def test_new_catalog_has_the_released_schema(tmp_path):
    library = Library(LIBRARY_DIRECTORY / "photos" / "tagged", catalog=tmp_path / "new-catalog")
    library.keywords()
    assert read_schema(library.catalog) == read_schema(LIBRARY_DIRECTORY)
