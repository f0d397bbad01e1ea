"""Explaining a photo's tags with training examples and region labels."""

import json

import numpy as np
import pytest
from PIL import Image

from tagsmith import Library, TagsmithError
from tests.builders import write_jpeg
from tests.processes import parse_jsonl_by_file, run_tagsmith


def read_format(path):
    with Image.open(path) as image:
        return image.format


@pytest.mark.parametrize("features", ["regions", "blocks"])
def test_translation_model_labels_regions(two_tone_directory, features):
    explanation = Library(two_tone_directory).explain("new.jpg", method="tm", features=features, top=2)
    upper_half, lower_half = np.array_split(explanation.regions, 2)
    assert np.mean(upper_half == "red") > 0.9
    assert np.mean(lower_half == "green") > 0.9
    assert explanation.picture.shape == (427, 640, 3)


def test_regions_of_selected_segmenter_are_labeled_and_merged(two_tone_directory, tmp_path):
    library = Library(two_tone_directory)
    explanation = library.explain("new.jpg", method="tm", features="regions:kmeans,histogram", top=2)
    assert sorted(segment.word for segment in explanation.segments) == ["green", "red"]
    for segment in explanation.segments:
        assert segment.mask.shape == explanation.picture.shape[:2]
        upper_half, lower_half = np.array_split(segment.mask, 2)
        assert (upper_half if segment.word == "red" else lower_half).mean() > 0.95
    explanation.save(tmp_path / "explanation.png")
    assert read_format(tmp_path / "explanation.png") == "PNG"


@pytest.mark.parametrize("method", ["fusion", "tm", "mbrm"])
def test_examples_are_other_photos_with_the_word(two_tone_directory, method):
    library = Library(two_tone_directory)
    keywords = library.keywords()
    explanation = library.explain(two_tone_directory / "0.jpg", method=method, builtin=False, top=2)
    assert {reason.word for reason in explanation.reasons} == {"red", "green"}
    for reason in explanation.reasons:
        assert all(reason.word in keywords[example.file] and example.file != "0.jpg" for example in reason.examples)
        weights = [example.weight for example in reason.examples]
        assert weights == sorted(weights, reverse=True)
        assert 0.4 < sum(weights) < 1.001


def test_command_matches_tag_and_overwrites_only_its_own_output(two_tone_directory, tmp_path):
    options = "--method", "rstm", "--set", "agreement=10", "--format", "jsonl"
    output_path, other_path = tmp_path / "explanation.png", tmp_path / "photo.png"
    for _ in range(2):
        result = run_tagsmith("explain", two_tone_directory, "new.jpg", "--out", output_path, *options)
        assert result.returncode == 0, result.stderr
    tags = [{key: record[key] for key in ("word", "score")} for record in map(json.loads, result.stdout.splitlines())]
    assert tags
    assert tags == parse_jsonl_by_file(run_tagsmith("tag", two_tone_directory, *options))["new.jpg"]["tags"]
    assert read_format(output_path) == "PNG"

    Image.new("RGB", (9, 9)).save(other_path)
    before = other_path.read_bytes()
    assert "left alone" in run_tagsmith("explain", two_tone_directory, "new.jpg", "--out", other_path).stderr
    assert other_path.read_bytes() == before


def test_words_with_mathtext_or_cjk_and_no_examples_are_rendered(photo_directory, tmp_path):
    write_jpeg(photo_directory / "$a^$.jpg", 0)
    explanation = Library(photo_directory).explain("$a^$.jpg", words=["$x^$", "犬"], top=2)
    explanation.save(tmp_path / "explanation.png")
    assert read_format(tmp_path / "explanation.png") == "PNG"
    assert [reason.examples for reason in explanation.reasons] == [[], []]
    with pytest.raises(TagsmithError, match="is not a readable photo in"):
        Library(photo_directory).explain("other.jpg")
