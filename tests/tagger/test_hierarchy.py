import numpy as np
import pytest

from tagsmith.tagger.hierarchy import WordHierarchy

WORDS = ["Animals|Dog", "Animals|Dog|Terrier", "Animals|Cat", "Birds|Crane", "Machines|Crane", "sea"]


@pytest.mark.parametrize(
    ("rejected_word", "expected"),
    [
        ("SEA", ["sea"]),
        ("Animals|Dog", ["Animals|Dog", "Animals|Dog|Terrier"]),
        ("Animals|Dog|Terrier", ["Animals|Dog|Terrier"]),
        ("Animals", ["Animals|Dog", "Animals|Dog|Terrier", "Animals|Cat"]),
        ("Pets|Dog", ["Animals|Dog", "Animals|Dog|Terrier"]),
        ("Birds|Crane", ["Birds|Crane"]),
        ("crane", ["Birds|Crane", "Machines|Crane"]),
        ("Toys|Animals", []),
        ("Anim", []),
    ],
)
def test_a_rejection_covers_its_descendants_and_follows_a_moved_word(rejected_word, expected):
    assert [WORDS[column] for column in WordHierarchy(WORDS).find_covered_columns([rejected_word])] == expected


def test_a_word_is_at_least_as_probable_as_each_descendant():
    probabilities = np.array([[0.1, 0.7, 0.2, 0.9], [0.5, 0.1, 0.3, 0.0]])
    propagated = WordHierarchy(["A", "A|B|C", "a|b", "D"]).propagate_to_ancestors(probabilities)
    assert propagated.tolist() == [[0.7, 0.7, 0.7, 0.9], [0.5, 0.1, 0.3, 0.0]]
