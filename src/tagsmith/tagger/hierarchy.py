"""Ancestors and descendants among a vocabulary's words, and the words that a rejection applies to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagsmith.keywords.paths import get_ancestors, get_keyword_key, get_leaf, split_levels

type Probabilities = NDArray[np.floating[Any]]


class WordHierarchy:
    """The relations between keyword paths. A word's column is its index in ``words``."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._columns = {get_keyword_key(word): column for column, word in enumerate(words)}
        self._ancestors: list[list[int]] = []
        self._descendants: dict[str, list[int]] = defaultdict(list)  # by the key of any ancestor path
        self._covered_columns: dict[str, list[int]] = {}
        for column, word in enumerate(words):
            keys = list(map(get_keyword_key, get_ancestors(word)))
            self._ancestors.append([self._columns[key] for key in keys if key in self._columns])
            for key in keys:
                self._descendants[key].append(column)

    def find_ancestor_columns(self, columns: Iterable[int]) -> set[int]:
        return {ancestor for column in columns for ancestor in self._ancestors[column]}

    def find_descendant_columns(self, word: str) -> Sequence[int]:
        """Return the columns of the words below ``word``, which need not be in the vocabulary."""
        return self._descendants.get(get_keyword_key(word), ())

    def propagate_to_ancestors(self, probabilities: Probabilities) -> Probabilities:
        """Raise each word's probability to the maximum of its descendants', in place. The shape is photos by words."""
        for key, descendants in self._descendants.items():
            if (column := self._columns.get(key)) is not None:
                probabilities[:, column] = probabilities[:, [column, *descendants]].max(axis=1)
        return probabilities

    def is_covered(self, word: str, rejected_word: str) -> bool:
        """Return whether rejecting ``rejected_word`` also rejects ``word``.

        A rejection covers its own path and every path below it. A rejected word that is not in the vocabulary is taken
        to have moved, so it also covers the words with the same last level, and every path below those.
        """
        rejected_key, paths = get_keyword_key(rejected_word), [word, *get_ancestors(word)]
        if rejected_key in map(get_keyword_key, paths):
            return True
        return rejected_key not in self._columns and any(
            get_keyword_key(get_leaf(path)) == get_leaf(rejected_key)
            for path in paths
            if path == word or get_keyword_key(path) in self._columns
        )

    def find_covered_columns(self, rejected_words: Iterable[str]) -> list[int]:
        """Return the columns of the words that any of ``rejected_words`` covers, possibly with repeats."""
        columns = []
        for rejected in rejected_words:
            if rejected not in self._covered_columns:
                candidates = self._columns_by_level.get(get_keyword_key(get_leaf(rejected)), ())
                self._covered_columns[rejected] = [
                    column for column in candidates if self.is_covered(self.words[column], rejected)
                ]
            columns += self._covered_columns[rejected]
        return columns

    @cached_property
    def _columns_by_level(self) -> dict[str, list[int]]:
        columns = defaultdict(list)
        for column, word in enumerate(self.words):
            for level in split_levels(word):
                columns[get_keyword_key(level)].append(column)
        return columns
