"""Random sequences of ``write`` calls with varying options, on random arrangements of sidecars."""

import random
import shutil

import pytest

from tagsmith import Library
from tests.builders import CAPTURE_TIME, make_packet, make_random_image, write_dng, write_jpeg
from tests.writeback import read_directory, read_fields, write_words

USER_KEYWORDS = "dog", "Trips|Rome", "Köln", "Pets|Cat"
SUGGESTED_WORDS = "sky", "Pets|Fish", "Trips|Oslo", "b/w", "2019"


def sample_keyword_fields(rng):
    """Return the subject, hierarchy and digiKam fields of random keywords. Each is None with probability 0.5."""
    paths = rng.sample(USER_KEYWORDS, rng.randrange(3))
    fields = [path.rpartition("|")[2] for path in paths], paths, [path.replace("|", "/") for path in paths]
    return [field if rng.random() < 0.5 else None for field in fields]


def write_random_library(photo_directory, rng):
    for seed in range(5):
        subject, hierarchy, tags_list = sample_keyword_fields(rng)
        path = photo_directory / f"{seed}.jpg"
        write_jpeg(path, seed, *subject or (), hierarchy=hierarchy, tags_list=tags_list, capture_time=CAPTURE_TIME)
        if rng.random() < 0.4:
            capture_time = rng.choice([CAPTURE_TIME, "2021:01:01 00:00:00"])
            write_dng(path.with_suffix(".dng"), make_random_image(seed), capture_time=capture_time)
        for name in (f"{seed}.xmp", f"{seed}.jpg.xmp"):
            if rng.random() < 0.3:
                (photo_directory / name).write_bytes(make_packet(*sample_keyword_fields(rng)))


def read_keyword_sets(library):
    return {file: set(keywords) for file, keywords in library.keywords(all=True).items()}


def read_sidecars(photo_directory):
    return {path: read_fields(path) for path in photo_directory.glob("*.xmp")}


@pytest.mark.parametrize("seed", range(3))
def test_writes_preserve_keywords_reject_nothing_and_are_undone(photo_directory, catalog_directory, exiftool, seed):
    rng, library = random.Random(seed), Library(photo_directory)
    write_random_library(photo_directory, rng)
    initial_keywords, initial_sidecars = read_keyword_sets(library), read_sidecars(photo_directory)
    assert any(initial_keywords.values())
    for _ in range(4):
        words = rng.sample(SUGGESTED_WORDS, rng.randint(1, 3))
        options = {"app": rng.choice([None, "lightroom", "digikam", "darktable"])}
        options |= {name: rng.random() < 0.3 for name in ("embed", "plain")}
        assert write_words(photo_directory, *words, **options).skipped == []
        assert write_words(photo_directory, *words, **options).changes == []
        if rng.random() < 0.3:
            shutil.rmtree(catalog_directory)
        assert read_keyword_sets(library) == initial_keywords
        assert library.rejections() == []

    assert library.undo().changes
    assert read_sidecars(photo_directory) == initial_sidecars
    assert not any(b"tagsmith" in content for content in read_directory(photo_directory).values())
    assert read_keyword_sets(library) == initial_keywords
    assert library.rejections() == []
