"""Keyword paths: normalization, comparison keys and hierarchy levels.

A keyword is a path such as ``Animals|Dog``, with ``SEPARATOR`` between its levels. A flat keyword has one level.
"""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache

SEPARATOR = "|"

_CACHE_SIZE = 1 << 16


@lru_cache(maxsize=_CACHE_SIZE)
def normalize_keyword(text: str) -> str:
    """Return ``text`` in NFC form, without redundant whitespace, NUL or zero-width spaces, or empty levels.

    Case and accents are preserved.
    """
    composed = unicodedata.normalize("NFC", text).replace("\0", "").replace("\u200b", "").replace("\ufeff", "")
    return SEPARATOR.join(filter(None, (" ".join(level.split()) for level in split_levels(composed))))


@lru_cache(maxsize=_CACHE_SIZE)
def get_keyword_key(keyword: str) -> str:
    """Return the comparison key of ``keyword``, which ignores case and Unicode form but not accents."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", keyword).casefold())


def split_levels(keyword: str) -> list[str]:
    """Return the levels of ``keyword``, from the root to the leaf."""
    return keyword.split(SEPARATOR)


def get_leaf(keyword: str) -> str:
    """Return the last level of ``keyword``."""
    return keyword.rpartition(SEPARATOR)[2]


def get_ancestors(keyword: str) -> list[str]:
    """Return the paths above ``keyword``, shortest first: ``A`` and ``A|B`` for ``A|B|C``."""
    levels = split_levels(keyword)
    return [SEPARATOR.join(levels[:depth]) for depth in range(1, len(levels))]


def deduplicate_keywords(keywords: Iterable[str]) -> list[str]:
    """Return the distinct non-empty ``keywords`` in order, normalized, with the first spelling of every key."""
    spelling_by_key: dict[str, str] = {}
    for keyword in filter(None, map(normalize_keyword, keywords)):
        spelling_by_key.setdefault(get_keyword_key(keyword), keyword)
    return list(spelling_by_key.values())


def remove_flat_duplicates(keywords: Iterable[str]) -> list[str]:
    """Return one photo's distinct ``keywords``, without flat keywords that repeat a level of one of its paths.

    Applications store ``Animals|Dog`` together with the flat keywords ``Animals`` and ``Dog``.
    """
    distinct_keywords = deduplicate_keywords(keywords)
    level_keys = {
        get_keyword_key(level)
        for keyword in distinct_keywords
        if SEPARATOR in keyword
        for level in split_levels(keyword)
    }
    return [keyword for keyword in distinct_keywords if get_keyword_key(keyword) not in level_keys]


def get_search_name(text: str) -> str:
    """Return the key by which a search term is compared. An underscore is equivalent to a space."""
    return get_keyword_key(normalize_keyword(text.replace("_", " ")))


def get_search_names(keyword: str) -> set[str]:
    """Return the search names that match ``keyword``: all contiguous subpaths, so a parent matches its children."""
    levels = split_levels(get_search_name(keyword))
    return {SEPARATOR.join(levels[start:end]) for end in range(1, len(levels) + 1) for start in range(end)}
