"""Incremental indexing: which files ``index`` reads and encodes again."""

import os
import shutil

from tagsmith import Library
from tagsmith.library.catalog.database import open_catalog
from tests.builders import CAPTURE_TIME, make_packet, make_random_image, write_dng, write_jpeg
from tests.library.helpers import execute_sql, truncate_file
from tests.processes import RecordingReporter


def count_index_work(directory, **options):
    """Run ``index``, and return the number of items processed under each progress label."""
    reporter = RecordingReporter()
    Library(directory, reporter=reporter).index(**options)
    return reporter.completed_counts


def test_second_run_reads_only_changed_files(photo_directory):
    for seed in range(3):
        write_jpeg(photo_directory / f"{seed}.jpg", seed)
    assert count_index_work(photo_directory) == {"Reading": 3, "Encoding": 3}
    assert count_index_work(photo_directory) == {}
    write_jpeg(photo_directory / "0.jpg", 0, "a new keyword")
    (photo_directory / "1.xmp").write_bytes(make_packet(["dog"]))
    assert count_index_work(photo_directory) == {"Reading": 2}
    write_jpeg(photo_directory / "2.jpg", 99)
    assert count_index_work(photo_directory) == {"Reading": 1, "Encoding": 1}


def test_moved_library_gives_same_tags_without_encoding(photo_directory, tmp_path, recording_reporter):
    for seed, keywords in enumerate([["cat"], ["dog"], ["cat"], [], []]):
        write_jpeg(photo_directory / f"{seed}.jpg", seed, *keywords)
    before = {photo.file: photo.tags for photo in Library(photo_directory).suggest(top=3)}
    assert {file: len(tags) for file, tags in before.items()} == {"3.jpg": 3, "4.jpg": 3}
    moved = shutil.copytree(photo_directory, tmp_path / "new drive")
    shutil.rmtree(photo_directory)
    (moved / "0.jpg").rename(moved / "z.jpg")
    assert {photo.file: photo.tags for photo in Library(moved, reporter=recording_reporter).suggest(top=3)} == before
    assert "Encoding" not in recording_reporter.completed_counts


def test_new_photo_at_old_path_inherits_no_keywords_or_features(photo_directory, sample_paths):
    write_jpeg(photo_directory / "a.jpg", sample_paths["chelsea"], "mine")
    Library(photo_directory).index()
    write_jpeg(photo_directory / "a.jpg", sample_paths["coffee"])
    (photo,) = Library(photo_directory).suggest(top=1)
    assert photo.tags[0].word.endswith("|coffee")


def test_orientation_change_encodes_same_photo_again(photo_directory, catalog_directory, exiftool):
    write_jpeg(photo_directory / "a.jpg", 0)
    Library(photo_directory).index()
    exiftool("-Orientation#=6", photo_directory / "a.jpg")
    assert count_index_work(photo_directory) == {"Reading": 1, "Encoding": 1}
    assert execute_sql(catalog_directory, "SELECT count(*) FROM photos") == [(1,)]


def test_missing_file_retains_decisions_and_features(photo_directory, tmp_path, catalog_directory):
    write_jpeg(photo_directory / "a.jpg", 0)
    write_jpeg(photo_directory / "drive/b.jpg", 1)
    Library(photo_directory).index()
    execute_sql(catalog_directory, "INSERT INTO decisions SELECT fingerprint, 'dog', 1 FROM photos")
    (photo_directory / "drive").rename(tmp_path / "unmounted")
    assert Library(photo_directory).index().photos == 1
    assert execute_sql(catalog_directory, "SELECT count(*) FROM decisions") == [(2,)]
    (tmp_path / "unmounted").rename(photo_directory / "drive")
    assert count_index_work(photo_directory) == {"Reading": 1}


def test_unreadable_file_is_always_reported_but_read_again_only_with_retry(photo_directory):
    write_jpeg(photo_directory / "valid.jpg", 0)
    truncate_file(write_jpeg(photo_directory / "truncated.jpg", 1))
    for _ in range(2):
        (skipped,) = Library(photo_directory).index().skipped
        assert skipped.file == "truncated.jpg"
        assert skipped.cause.startswith("truncated")
    assert count_index_work(photo_directory) == {}
    assert count_index_work(photo_directory, retry=True) == {"Reading": 1, "Encoding": 1}


def test_raw_file_is_fallback_for_truncated_jpeg(photo_directory):
    write_dng(photo_directory / "a.dng", make_random_image(0, (640, 480)), capture_time=CAPTURE_TIME)
    truncate_file(write_jpeg(photo_directory / "a.jpg", 0, capture_time=CAPTURE_TIME))
    assert [photo.file for photo in Library(photo_directory).suggest()] == ["a.dng"]


def test_file_replaced_after_fingerprinting_is_skipped(photo_directory, catalog_directory):
    class ReplacingReporter(RecordingReporter):
        def note(self, message):
            write_jpeg(photo_directory / "a.jpg", 2)

    write_jpeg(photo_directory / "a.jpg", 0)
    write_jpeg(photo_directory / "b.jpg", 1)
    indexed = Library(photo_directory, reporter=ReplacingReporter()).index()
    assert [skipped.file for skipped in indexed.skipped] == ["a.jpg"]
    assert execute_sql(catalog_directory, "SELECT count(*) FROM features") == [(1,)]


def test_parent_library_replaces_nested_roots_except_hidden_ones(photo_directory, catalog_directory):
    write_jpeg(photo_directory / "a/1.jpg", 1)
    write_jpeg(photo_directory / "b/2.jpg", 2)
    write_jpeg(photo_directory / ".private/3.jpg", 3)
    Library(photo_directory / "a").index()
    Library(photo_directory / ".private").index()
    assert count_index_work(photo_directory) == {"Reading": 1, "Encoding": 1}
    assert list(Library(photo_directory / ".private").keywords(all=True)) == ["3.jpg"]
    with open_catalog(catalog_directory) as database:
        assert sorted(database.load_roots()) == [photo_directory, photo_directory / ".private"]


def test_photo_directory_is_not_modified(photo_directory):
    def read_timestamps():
        paths = [photo_directory, *photo_directory.rglob("*")]
        return {path: (path.stat().st_mtime_ns, path.stat().st_ctime_ns) for path in paths}

    write_jpeg(photo_directory / "sub/a.jpg", 0, "cat")
    write_jpeg(photo_directory / os.fsdecode(b"caf\xe9.jpg"), 1)
    before = read_timestamps()
    assert [photo.file for photo in Library(photo_directory).suggest()] == ["caf\udce9.jpg"]
    assert read_timestamps() == before
