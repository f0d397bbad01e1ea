"""Selecting the training photos and the vocabulary."""

import pytest

from tagsmith import Library
from tagsmith.library.training.examples import Example
from tagsmith.library.training.selection import limit_examples
from tests.builders import write_jpeg


@pytest.mark.usefixtures("warm_catalog")
def test_builtin_words_are_off_by_default_from_fifty_tagged_photos(photo_directory):
    for seed in range(49):
        write_jpeg(photo_directory / f"{seed}.jpg", seed, ["cat", "dog"][seed % 2])
    assert len(Library(photo_directory).train().words) > 900
    write_jpeg(photo_directory / "49.jpg", 49, "dog")
    assert Library(photo_directory).train().words == ["cat", "dog"]
    assert len(Library(photo_directory).train(builtin=True).words) > 900


@pytest.mark.parametrize(
    ("limit", "expected_indices"),
    [
        (3, [1, 4, 6]),  # the first example of each word
        (5, [1, 2, 4, 5, 6]),  # then the second
        (6, [1, 2, 3, 4, 5, 6]),  # an example without keywords comes last
        (7, [0, 1, 2, 3, 4, 5, 6]),
        (99, [0, 1, 2, 3, 4, 5, 6]),
    ],
)
def test_limit_examples_prefers_rare_words_and_preserves_order(limit, expected_indices):
    keyword_lists = [[], ["sky"], ["SKY"], ["Sky"], ["sky", "cat"], ["cat"], ["dog"]]
    examples = [Example(index, keywords, (), ()) for index, keywords in enumerate(keyword_lists)]
    assert limit_examples(examples, limit) == [examples[index] for index in expected_indices]


def test_training_above_example_limit_retains_rare_words(photo_directory, recording_reporter, monkeypatch):
    monkeypatch.setattr("tagsmith.library.training.selection.MAX_EXAMPLES", 3)
    for seed, keyword in enumerate(["cat", "dog"] + ["sky"] * 10):
        write_jpeg(photo_directory / f"{seed}.jpg", seed, keyword)
    assert Library(photo_directory, reporter=recording_reporter).train(builtin=False).words == ["cat", "dog", "sky"]
    assert "Using 3 of the tagged photos" in recording_reporter.text
    assert "from 3 photos" in recording_reporter.text
