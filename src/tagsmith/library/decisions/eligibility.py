"""The one rule for whether a word may be offered for a photo."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from tagsmith.keywords.paths import deduplicate_keywords, get_ancestors, get_keyword_key, get_leaf
from tagsmith.library.catalog.records import DecisionType, Photo
from tagsmith.library.decisions.keyword_index import KeywordIndex, Rows
from tagsmith.tagger.hierarchy import WordHierarchy


class WordEligibility:
    """A word is eligible for a photo unless a muted word, or a word rejected on that photo, covers it.

    ``WordHierarchy.is_covered`` defines covering: a word covers itself and its descendants, and follows a word that
    has moved to another parent. The methods give the same rule for one photo, for one word, and for one pair.

    Args:
        words: The vocabulary. The methods that take a word also accept one outside it.
    """

    def __init__(self, words: list[str], muted_words: Sequence[str]) -> None:
        self.words, self.hierarchy = words, WordHierarchy(words)
        self._muted_words = muted_words
        self.is_unmuted = np.ones(len(words), bool)
        self.is_unmuted[self.hierarchy.find_covered_columns(muted_words)] = False

    def get_mask(self, photo: Photo) -> NDArray[np.bool_]:
        """Return whether each word of the vocabulary is eligible for ``photo``. The caller must not modify it."""
        if not (rejected_words := photo.rejected_words):
            return self.is_unmuted
        mask = self.is_unmuted.copy()
        mask[self.hierarchy.find_covered_columns(rejected_words)] = False
        return mask

    def is_eligible(self, photo: Photo, word: str) -> bool:
        return not any(self.hierarchy.is_covered(word, by) for by in (*self._muted_words, *photo.rejected_words))

    def find_rejected_rows(self, word: str, index: KeywordIndex) -> Rows:
        """Return the rows of the photos on which a rejection covers ``word``.

        Muting is ignored, because this serves requests in which the user names the word, such as a search.
        """
        related = index.find_related_rejections(word)
        return index.find_rows_rejecting(rejected for rejected in related if self.hierarchy.is_covered(word, rejected))


def collect_muted_words(photos: Iterable[Photo]) -> list[str]:
    return deduplicate_keywords(
        word for photo in photos if photo.decisions for word in photo.get_decided_words(DecisionType.MUTED)
    )


def filter_new_words(words: Iterable[str], photo: Photo, keywords: Sequence[str]) -> list[str]:
    """Return those of ``words`` that add something to ``keywords``, which are the photo's.

    A word adds nothing if it is a keyword, an ancestor or the flat form of one, a path whose flat form is one, or a
    suggestion that the user moved to another parent.
    """
    exact_keys = set(map(get_keyword_key, keywords))
    implied_keys = {get_keyword_key(name) for word in keywords for name in (word, get_leaf(word), *get_ancestors(word))}
    moved_words = photo.get_decided_words(DecisionType.MOVED)
    implied_keys |= {get_keyword_key(word) for word in moved_words if get_keyword_key(get_leaf(word)) in implied_keys}
    return [
        word
        for word in words
        if get_keyword_key(word) not in implied_keys and get_keyword_key(get_leaf(word)) not in exact_keys
    ]
