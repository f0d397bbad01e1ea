"""Parsing a search query into keywords, exclusions and free text."""

import random

import pytest

from tagsmith import TagsmithError
from tagsmith.keywords.paths import get_search_name, get_search_names
from tagsmith.library.search.query import Query, parse_query
from tests.builders import make_random_keywords

KEYWORDS = ["Animals|Dog", "beach", "Golden Gate", "golden", "Smith, John", "-5 °C", "close-up", "sea_lion"]
SEARCH_NAMES = {name for keyword in KEYWORDS for name in get_search_names(keyword)}


@pytest.mark.parametrize(
    ("query", "words", "excluded", "text"),
    [
        ("DOG", ["DOG"], [], ""),
        ("animals  beach", ["animals", "beach"], [], ""),
        ("dog, beach", ["dog", "beach"], [], ""),
        ("golden gate dog", ["golden gate", "dog"], [], ""),
        ("dog -golden gate", ["dog"], ["golden gate"], ""),
        ('dog -"golden gate" -rain', ["dog"], ["golden gate", "rain"], ""),
        ("“golden gate” beach", ["golden gate", "beach"], [], ""),
        ("smith, john beach", ["smith, john", "beach"], [], ""),
        ("-5 °C", ["-5 °C"], [], ""),
        ("close-up sea lion", ["close-up", "sea lion"], [], ""),
        ("Animals|Dog", ["Animals|Dog"], [], ""),
        ("a dog, on the beach", [], [], "a dog, on the beach"),
        ('"dog" in the snow -beach', ["dog"], ["beach"], "in the snow"),
        ('"red bicycle"', [], [], "red bicycle"),
        ("black - white", [], [], "black - white"),
        ('5" disk', [], [], '5" disk'),
        ("雪の中の犬", [], [], "雪の中の犬"),
        ('  "" ', [], [], ""),
    ],
)
def test_query_is_split_into_keywords_exclusions_and_free_text(query, words, excluded, text):
    assert parse_query(query, SEARCH_NAMES) == Query(words, excluded, text)


def test_random_keyword_parses_as_itself():
    for keyword in make_random_keywords(random.Random(0), 300):
        (word,) = parse_query(keyword, get_search_names(keyword)).words
        assert get_search_name(word) == get_search_name(keyword)


def test_query_above_length_limit_is_rejected():
    with pytest.raises(TagsmithError, match="at most 500"):
        parse_query("dog " * 10**6, SEARCH_NAMES)
