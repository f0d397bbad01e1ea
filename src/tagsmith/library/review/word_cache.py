"""Caching results that depend on the decisions for one word."""

from collections.abc import Callable

from tagsmith.library.decisions.store import DecisionStore


class WordCache[Value]:
    """Holds one value for each word, until a decision changes that word's revision.

    Args:
        max_size: Beyond this many words, the oldest value is evicted.
    """

    def __init__(self, decisions: DecisionStore, max_size: int | None = None) -> None:
        self._decisions, self._max_size = decisions, max_size
        self._entries: dict[str, tuple[int, Value]] = {}

    def get_or_compute(self, word: str, compute: Callable[[str], Value]) -> Value:
        revision, entry = self._decisions.get_word_revision(word), self._entries.get(word)
        if entry is None or entry[0] != revision:
            entry = self._entries[word] = revision, compute(word)
            if self._max_size and len(self._entries) > self._max_size:
                del self._entries[next(iter(self._entries))]
        return entry[1]
