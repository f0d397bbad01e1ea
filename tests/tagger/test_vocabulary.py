import re

from tagsmith.keywords.human_keywords import is_under_people
from tagsmith.keywords.paths import get_keyword_key, get_leaf
from tagsmith.models.labels import Label
from tagsmith.tagger import builtin_vocabulary
from tagsmith.tagger.vocabulary import Vocabulary


def build_label_dicts(keyword_lists, **options):
    vocabulary = Vocabulary(keyword_lists, **options)
    rows = vocabulary.build_labels(keyword_lists).toarray()
    return [{word: label for word, label in zip(vocabulary.words, row, strict=True) if label} for row in rows]


def test_the_most_frequent_spelling_is_used():
    assert build_label_dicts([["DOG"], ["Dog"], ["Dog"]], extra=["dog"]) == [{"Dog": Label.KEYWORD}] * 3


def test_a_flat_word_is_merged_with_the_only_path_that_ends_in_it():
    assert Vocabulary([["dog"], ["Animals|Dog"]]).words == ["Animals|Dog"]
    assert build_label_dicts([["dog"], ["Animals|Dog"]])[0] == {"Animals|Dog": Label.KEYWORD}
    assert len(Vocabulary([["crane"], ["Birds|Crane"], ["Machines|Crane"]]).words) == 3


def test_a_child_implies_its_parent_and_a_parent_leaves_its_children_unknown():
    assert build_label_dicts([["Pets|Dog"], ["Pets"], ["Pets|Cat"]])[:2] == [
        {"Pets": Label.KEYWORD, "Pets|Dog": Label.KEYWORD},
        {"Pets": Label.KEYWORD, "Pets|Dog": Label.UNKNOWN, "Pets|Cat": Label.UNKNOWN},
    ]


def test_a_rejection_propagates_to_children_and_a_confirmation_to_parents():
    vocabulary = Vocabulary([["Pets", "Pets|Dog", "sea"]])
    Y = vocabulary.build_labels([[], ["Pets|Dog", "sea"]], confirmed=[[], ["Pets|Dog"]], rejected=[["Pets"], []])
    assert Y.toarray().tolist() == [
        [Label.REJECTED, Label.REJECTED, 0],
        [Label.CONFIRMED, Label.CONFIRMED, Label.KEYWORD],
    ]


def test_a_user_word_replaces_the_builtin_word_with_the_same_last_level():
    words = Vocabulary([["Mine|Cat"]], builtin=True).words
    assert [word for word in words if get_keyword_key(get_leaf(word)) == "cat"] == ["Mine|Cat"]


def test_builtin_words_are_distinct_and_describe_no_personal_attribute():
    words = builtin_vocabulary.load_words()
    assert 900 < len({get_keyword_key(get_leaf(word)) for word in words}) == len(words) < 1100
    assert not any(map(is_under_people, words))
    sensitive = "asian|african|arab|ethnic|muslim|christian|jewish|hindu|pray|hijab|nun|disab|wheelchair|pregnan"
    sensitive += "|hospital|obes|sick|gay|lesbian|pride|gorilla|chimp"
    assert not [word for word in words if re.search(rf"\b({sensitive})", get_keyword_key(word))]
