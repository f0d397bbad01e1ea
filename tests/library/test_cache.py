import os
import zipfile

import pytest

from tagsmith import Library
from tagsmith.library.cache import ResultCache, compute_cache_key, hash_source_tree
from tests.builders import write_jpeg
from tests.processes import RecordingReporter


def read_text(path):
    return path.read_text()


def test_the_least_recently_used_entry_is_evicted(tmp_path):
    cache = ResultCache(tmp_path, max_entries=2)
    for age, key in enumerate("ab"):
        cache.store(key, lambda path, key=key: path.write_text(key))
        os.utime(tmp_path / key, (age, age))
    assert cache.load("a", read_text) == "a"
    cache.store("c", lambda path: path.write_text("c"))
    assert [cache.load(key, read_text) for key in "abc"] == ["a", None, "c"]


def test_an_unwritable_cache_is_not_an_error(tmp_path):
    (tmp_path / "file").touch()
    cache = ResultCache(tmp_path / "file" / "cache")
    cache.store("a", lambda path: path.write_text("a"))
    assert cache.load("a", read_text) is None


def test_a_key_depends_on_each_input_and_on_their_boundaries():
    inputs = [(b"ab", b"c"), (b"a", b"bc"), (["ab", "c"],), (["a", "bc"],), ("1",), (1,)]
    assert len({compute_cache_key(*values) for values in inputs}) == len(inputs)
    assert compute_cache_key(["a"], b"b") == compute_cache_key(("a",), b"b")
    with pytest.raises(TypeError, match="not JSON serializable"):
        compute_cache_key(object())


def test_the_source_digest_covers_nested_packages_but_not_bytecode(tmp_path):
    def compute_digest():
        hash_source_tree.cache_clear()
        return hash_source_tree(tmp_path)

    (tmp_path / "a/b/__pycache__").mkdir(parents=True)
    (tmp_path / "a/b/module.py").write_text("x = 1")
    original = compute_digest()
    (tmp_path / "a/b/__pycache__/module.pyc").touch()
    assert compute_digest() == original
    (tmp_path / "a/b/module.py").write_text("x = 10")
    assert compute_digest() != original


def damage_zip_directory(path):
    content = bytearray(path.read_bytes())
    start = content.find(zipfile.stringCentralDir)
    content[start + 6 : start + 8] = b"\xff\x00"  # the version that is needed to extract
    path.write_bytes(content)


@pytest.mark.parametrize(
    "damage",
    [damage_zip_directory, lambda path: path.write_text("null"), lambda path: path.write_bytes(b"")],
    ids=["zip directory", "null", "empty"],
)
def test_damaged_entries_are_computed_again(album, catalog_directory, damage):
    def run_jobs():
        return list(Library(album).suggest(builtin=False, top=3)), Library(album).index()

    expected = run_jobs()
    entries = list(catalog_directory.glob("learned/*/*"))
    assert {path.parent.name for path in entries} == {"taggers", "scores", "index"}
    for path in entries:
        damage(path)
    assert run_jobs() == expected


def test_cached_scores_follow_decisions_words_and_descriptions(album):
    def suggest(**options):
        return [dict(item.tags) for item in Library(album).suggest(builtin=False, top=9, **options)]

    results = [suggest(), suggest(words=["cat"]), suggest(words={"cat": "dog"})]
    Library(album).decide("new/coffee.jpg", "KW-17", False)
    results.append(suggest())
    assert [results.count(result) for result in results] == [1, 1, 1, 1]
    Library(album).decide("new/coffee.jpg", "KW-17", None)
    assert suggest() == results[0]


def test_a_cached_index_result_follows_the_catalog(photo_directory, catalog_directory):
    def run_index():
        reporter = RecordingReporter()
        return Library(photo_directory, reporter=reporter).index(features="blocks").encoded, reporter.text

    write_jpeg(photo_directory / "a.jpg", 0)
    assert [run_index()[0] for _ in range(2)] == [1, 0]
    assert "0 of them tagged" in run_index()[1]
    Library(photo_directory).decide("a.jpg", "sea", True)
    assert "1 of them tagged" in run_index()[1]
    (catalog_directory / "catalog.sqlite").unlink()
    Library(photo_directory).index(features="regions")
    assert run_index()[0] == 1
