import math
from pathlib import Path

import numpy as np
import pytest

from tagsmith import TagsmithError
from tagsmith.features.wordnet import open_wordnet
from tagsmith.models.crf.distances import WordNetDistance

HYPERNYMS = {"thing": None, "animal": "thing", "rock": "thing", "cat": "animal", "mouse": "animal", "tabby": "cat"}


def compute_distance(wordnet, first_word, second_word):
    distance = WordNetDistance(ancestry=wordnet.get_ancestry([first_word, second_word]))
    return distance.compute_distances(np.array([0]), np.array([1]))[0]


@pytest.fixture
def wordnet_directory(tmp_path):
    """A WordNet database of the nouns in ``HYPERNYMS``."""
    offsets = {noun: f"{index:08}" for index, noun in enumerate(HYPERNYMS)}
    data_lines = ["  1 a licence"]
    for noun, hypernym in HYPERNYMS.items():
        pointers = f"001 @ {offsets[hypernym]} n 0000" if hypernym else "000"
        data_lines.append(f"{offsets[noun]} 03 n 01 {noun} 0 {pointers} | a @ gloss")
    (tmp_path / "dict").mkdir()
    (tmp_path / "dict/data.noun").write_text("\n".join(data_lines))
    (tmp_path / "dict/index.noun").write_text("\n".join(f"{noun} n 1 1 @ 1 0 {offsets[noun]}" for noun in HYPERNYMS))
    (tmp_path / "dict/noun.exc").write_text("mice mouse\n")
    return tmp_path


def test_distance_is_one_minus_lin_similarity(wordnet_directory):
    animal, cat, mouse = (math.log(len(HYPERNYMS) / descendant_count) for descendant_count in (4, 2, 1))
    distance = compute_distance(open_wordnet(wordnet_directory), "cats", "field mice")
    assert distance == pytest.approx(1 - 2 * animal / (cat + mouse))


def test_plural_has_zero_distance_to_singular(wordnet_directory):
    assert compute_distance(open_wordnet(wordnet_directory), "tabbies", "tabby") == 0


@pytest.mark.parametrize("words", [("cat", "rock"), ("cat", "katze"), ("x", "y")])
def test_unrelated_or_unknown_words_have_distance_one(wordnet_directory, words):
    assert compute_distance(open_wordnet(wordnet_directory), *words) == 1


def test_missing_database_error_has_installation_hint(tmp_path):
    with pytest.raises(TagsmithError, match=r"no WordNet in .*missing: .* wordnet-base"):
        open_wordnet(tmp_path / "missing")


def test_corrupt_database_error_has_installation_hint(wordnet_directory):
    (wordnet_directory / "dict/index.noun").write_text("cat")
    with pytest.raises(TagsmithError, match=r"cannot read the WordNet .* wordnet-base"):
        open_wordnet(wordnet_directory)


@pytest.mark.skipif(not Path("/usr/share/wordnet").is_dir(), reason="needs the package wordnet-base")
def test_system_wordnet_orders_words_by_relatedness():
    words = "lion", "polar bear", "tree", "sunset"
    distances = [compute_distance(open_wordnet(None), "tigers", word) for word in words]
    assert distances == sorted(set(distances))
