"""Suggesting tags for a library's photos."""

import shutil
import subprocess
import sys

import pytest

from tagsmith import Library, TagsmithError
from tests.builders import CAPTURE_TIME, make_random_image, write_dng, write_jpeg
from tests.library.conftest import KEYWORDS_BY_SAMPLE

pytestmark = pytest.mark.usefixtures("warm_catalog")


def get_top_words(suggestions):
    return {photo.file: photo.tags[0].word for photo in suggestions}


@pytest.mark.parametrize("method", ["fusion", "clp", "knn"])
def test_suggests_user_keywords(album, recording_reporter, method):
    suggestions = list(Library(album, reporter=recording_reporter).suggest(method=method, builtin=False))
    assert get_top_words(suggestions) == {f"new/{name}.jpg": keyword for name, keyword in KEYWORDS_BY_SAMPLE.items()}
    assert all(len(photo.tags) == 1 and 0.5 < photo.tags[0].score <= 1 for photo in suggestions)
    assert "Found 12 photos, 9 of them tagged." in recording_reporter.messages


def test_top_min_score_and_all_select_tags_and_photos(album):
    library, tagger = Library(album), Library(album).train()
    score_lists = [[tag.score for tag in photo.tags] for photo in library.suggest(model=tagger, top=40, all=True)]
    assert list(map(len, score_lists)) == [40] * 12
    assert all(scores == sorted(scores, reverse=True) for scores in score_lists)
    assert len(list(library.suggest(model=tagger, all=True))) == 12

    all_tags = [photo.tags for photo in library.suggest(model=tagger, top=9999)]
    filtered_tags = [photo.tags for photo in library.suggest(model=tagger, min_score=0.05)]
    assert 0 < len(filtered_tags[0]) < len(all_tags[0])
    assert filtered_tags == [[tag for tag in tags if tag.score >= 0.05] for tags in all_tags]


def test_subdirectory_is_trained_on_whole_library(album, tmp_path):
    shutil.copytree(album / "new", tmp_path / "other drive")
    (album / "linked").symlink_to(tmp_path / "other drive")
    Library(album).keywords()
    for name in ("new", "linked"):
        assert get_top_words(Library(album / name).suggest(builtin=False))["coffee.jpg"] == "KW-17"


def test_words_without_examples_are_scored_in_any_language(album, recording_reporter):
    library = Library(album / "new", reporter=recording_reporter)
    top_words = get_top_words(library.suggest(words=["Katze", "кофе", "ロケット", "plage"], top=1))
    assert top_words == {"chelsea.jpg": "Katze", "coffee.jpg": "кофе", "rocket.jpg": "ロケット"}
    assert "built-in" not in recording_reporter.text


def test_description_replaces_word_as_prompt(photo_directory, sample_paths):
    write_jpeg(photo_directory / "a.jpg", sample_paths["chelsea"])
    for cat_name, rocket_name in (("Rex", "X-7"), ("X-7", "Rex")):
        (photo,) = Library(photo_directory).suggest(words={cat_name: "a tabby cat", rocket_name: "a rocket"}, top=1)
        assert photo.tags[0].word == cat_name


def test_tagged_count_and_advice_are_reported_before_encoding(photo_directory, recording_reporter):
    write_jpeg(photo_directory / "a.jpg", 1000)
    Library(photo_directory, reporter=recording_reporter).suggest()
    before, _, after = recording_reporter.text.partition("[Encoding]")
    assert all(fragment in before for fragment in ("0 of them tagged", "Lightroom", "digiKam"))
    assert "built-in vocabulary" in after


def test_copies_and_raw_jpeg_pairs_are_one_photo_with_merged_keywords(photo_directory, recording_reporter):
    write_jpeg(photo_directory / "a.jpg", 0, "cat")
    write_jpeg(photo_directory / "copy/a.jpg", 0, "dog")
    write_jpeg(photo_directory / "untagged.jpg", 0)
    for stem, seed, keywords, jpeg_capture_time in (
        ("pair", 1, ["sky"], CAPTURE_TIME),
        ("new", 2, [], CAPTURE_TIME),
        ("different", 3, ["sky"], None),
    ):
        write_dng(photo_directory / f"{stem}.DNG", make_random_image(seed, (640, 480)), capture_time=CAPTURE_TIME)
        write_jpeg(photo_directory / f"{stem}.jpg", seed, *keywords, capture_time=jpeg_capture_time)
    library = Library(photo_directory, reporter=recording_reporter)
    tags = {photo.file: photo.tags for photo in library.suggest(builtin=False, top=2)}
    assert list(tags) == ["different.DNG", "new.DNG", "new.jpg"]
    assert len(tags["new.DNG"]) == 2
    assert tags["new.DNG"] == tags["new.jpg"]
    assert "Learning 3 words from 3 photos." in recording_reporter.messages
    assert Library(photo_directory).keywords()["a.jpg"] == ["cat"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "clp"}, "needs tagged photos"),
        ({"builtin": False}, "no words to suggest"),
        ({"method": "magic"}, "choose from fusion"),
        ({"features": "blobs"}, "choose from embedding"),
        ({"top": 0}, "at least 1"),
        ({"min_score": float("nan")}, "from 0 to 1"),
        ({"model": "m", "words": ["cat"]}, "its own words"),
    ],
)
def test_invalid_options_are_rejected_before_encoding(photo_directory, recording_reporter, options, message):
    write_jpeg(photo_directory / "a.jpg", 2000)
    with pytest.raises(TagsmithError, match=message):
        Library(photo_directory, reporter=recording_reporter).suggest(**options)
    assert "Encoding" not in recording_reporter.completed_counts


def test_script_runs_without_main_guard(album, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(f"import tagsmith\nprint(len(list(tagsmith.Library({str(album)!r}).suggest())))")
    result = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("3\n", "")
