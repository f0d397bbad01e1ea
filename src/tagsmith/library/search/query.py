"""Parsing a search query."""

import re
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tagsmith.errors import TagsmithError
from tagsmith.keywords.paths import get_search_name

MAX_QUERY_LENGTH = 500

_TOKEN = re.compile(r'(?P<minus>-(?=[^\s,;-]))?(?:["“„«](?P<quoted>[^"“”«»]*)["”“»]|(?P<bare>[^\s,;]+))')
_MAX_TOKENS_PER_KEYWORD = 12


@dataclass(frozen=True)
class Query:
    words: list[str]  # keywords that must all apply
    excluded: list[str]  # keywords or free text
    text: str

    @property
    def is_empty(self) -> bool:
        return not (self.words or self.excluded or self.text)


class _Term(NamedTuple):
    text: str
    start: int
    end: int
    is_excluded: bool
    is_quoted: bool


def parse_query(text: str, *known_names: Container[str]) -> Query:
    """Split a query into keywords, exclusions and free text.

    The longest keywords are matched first. If any required term is not a keyword, then all required terms except
    quoted keywords form one free text.

    Args:
        known_names: Collections of the search names that count as keywords.
    """

    def is_known(term: str) -> bool:
        return any(get_search_name(term) in names for names in known_names)

    check_query_length(text)
    text = text.encode(errors="replace").decode().strip()
    if is_known(text):
        return Query([text], [], "")
    terms = [term for term in _split_terms(text, is_known) if get_search_name(term.text)]
    excluded = [term for term in terms if term.is_excluded]
    keywords = [term for term in terms if not term.is_excluded and is_known(term.text)]
    if len(keywords) + len(excluded) == len(terms):
        return Query([term.text for term in keywords], [term.text for term in excluded], "")

    keywords = [term for term in keywords if term.is_quoted]
    for term in reversed(terms):
        if term.is_excluded or term in keywords:
            text = text[: term.start] + text[term.end :]
        elif term.is_quoted:
            text = text[: term.start] + term.text + text[term.end :]
    return Query([term.text for term in keywords], [term.text for term in excluded], " ".join(text.split()))


def check_query_length(text: str) -> None:
    if len(text) > MAX_QUERY_LENGTH:
        raise TagsmithError(f"a search can have at most {MAX_QUERY_LENGTH} characters, got {len(text):,}")


def _split_terms(text: str, is_known: Callable[[str], bool]) -> Iterator[_Term]:
    """Yield the tokens, joining unquoted neighbours that together are a keyword."""
    tokens = list(_TOKEN.finditer(text))
    while tokens:
        first = tokens[0]
        term, token_count = first["bare"] or first["quoted"], 1
        for count, last in enumerate(tokens[1:_MAX_TOKENS_PER_KEYWORD] if first["bare"] else (), 2):
            if is_known(joined := text[first.start("bare") : last.end()]):
                term, token_count = joined, count
        yield _Term(term, first.start(), tokens[token_count - 1].end(), bool(first["minus"]), not first["bare"])
        del tokens[:token_count]
