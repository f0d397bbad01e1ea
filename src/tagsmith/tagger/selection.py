"""Selecting a photo's tags from its word probabilities."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagsmith.tagger.hierarchy import Probabilities


class Tag(NamedTuple):
    word: str
    score: float  # the probability that the word applies


class TagSelector:
    """Applies a threshold and a limit to word probabilities.

    Args:
        thresholds: Each word's own threshold, which applies if both ``top`` and ``min_score`` are None.
        top: The maximum number of tags.
        min_score: One threshold for all words.
    """

    def __init__(
        self, words: Sequence[str], thresholds: Probabilities, top: int | None, min_score: float | None
    ) -> None:
        self._words, self._top = words, top
        self._thresholds = thresholds if top is None and min_score is None else min_score or 0

    def select_tags(self, probabilities: Probabilities, is_eligible: NDArray[np.bool_] | bool = True) -> list[Tag]:
        """Return one photo's tags by decreasing probability. A tie goes to the earlier word."""
        columns = np.flatnonzero((probabilities >= self._thresholds) & is_eligible)
        ranked = columns[np.argsort(-probabilities[columns], kind="stable")][: self._top]
        return [Tag(self._words[column], float(probabilities[column])) for column in ranked]
