"""The words that a tagger can assign, and the label matrix over them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from tagsmith.keywords.paths import SEPARATOR, get_keyword_key, get_leaf
from tagsmith.tagger import builtin_vocabulary
from tagsmith.tagger.hierarchy import WordHierarchy


class Vocabulary:
    """The user's words in order of key, followed by the built-in words whose last level the user does not have.

    Each word has its most frequent spelling. A flat word that is the last level of exactly one path is that path.

    Args:
        keywords: Each training photo's keywords.
        extra: More words, or a mapping from more words to their descriptions.
        builtin: Whether to add the built-in words.

    Attributes:
        user_word_count: The number of ``words`` that come from ``keywords`` and ``extra``.
        descriptions: The non-empty descriptions, by word.
    """

    def __init__(self, keywords: Sequence[Sequence[str]], extra: Iterable[str] = (), *, builtin: bool = False) -> None:
        counts = Counter(word for words in keywords for word in words)
        spellings: dict[str, str] = {}
        for word in [*sorted(counts, key=lambda word: (-counts[word], word)), *extra]:
            spellings.setdefault(get_keyword_key(word), word)
        flat_aliases = _find_flat_aliases(list(spellings.values()))

        self.words = [spellings[key] for key in sorted(spellings) if key not in flat_aliases]
        self.user_word_count = len(self.words)
        self._columns = {get_keyword_key(word): column for column, word in enumerate(self.words)}
        self._columns |= {flat_key: self._columns[path_key] for flat_key, path_key in flat_aliases.items()}
        if builtin:
            self.words += filter_builtin_words(builtin_vocabulary.load_words(), self.words)
        described = extra.items() if isinstance(extra, Mapping) else ()
        self.descriptions = {self.words[self._columns[get_keyword_key(word)]]: text for word, text in described if text}

    def build_labels(
        self,
        keywords: Sequence[Sequence[str]],
        confirmed: Sequence[Sequence[str]] = (),
        rejected: Sequence[Sequence[str]] = (),
    ) -> Any:
        """Return the sparse label matrix ``Y``, with a row for each photo.

        A keyword implies its ancestors. If a photo has none of a keyword's descendants, those are unknown.

        Args:
            keywords: Each photo's keywords.
            confirmed: Those of each photo's keywords that are confirmed suggestions.
            rejected: Each photo's rejected words, which need not be in the vocabulary.
        """
        from scipy import sparse  # slow to import, and only training needs it

        from tagsmith.models.labels import Label

        hierarchy = WordHierarchy(self.words)
        row_starts, columns, labels = [0], list[int](), list[int]()
        for words, confirmed_words, rejected_words in zip_longest(keywords, confirmed, rejected, fillvalue=()):
            positives, confirmations = self._find_columns(words), self._find_columns(confirmed_words)
            row = {
                descendant: Label.UNKNOWN
                for column in positives - hierarchy.find_ancestor_columns(positives)
                for descendant in hierarchy.find_descendant_columns(self.words[column])
            }
            row |= dict.fromkeys(hierarchy.find_covered_columns(rejected_words), Label.REJECTED)
            for label, selected in ((Label.CONFIRMED, confirmations), (Label.KEYWORD, positives - confirmations)):
                row |= dict.fromkeys(selected | hierarchy.find_ancestor_columns(selected), label)
            columns += row
            labels += row.values()
            row_starts.append(len(columns))
        arrays = np.array(labels, np.int8), np.array(columns, np.int32), row_starts
        return sparse.csr_array(arrays, (len(keywords), len(self.words))).sorted_indices()

    def _find_columns(self, words: Iterable[str]) -> set[int]:
        return {self._columns[get_keyword_key(word)] for word in words}


def filter_builtin_words(builtin_words: Iterable[str], user_words: Iterable[str]) -> list[str]:
    """Return the built-in words that no user word replaces by having the same last level."""
    user_leaves = {get_keyword_key(get_leaf(word)) for word in user_words}
    return [word for word in builtin_words if get_keyword_key(get_leaf(word)) not in user_leaves]


def get_prompt_text(word: str) -> str:
    """Return the text that stands for a keyword in the text encoder's prompts."""
    return get_leaf(word).replace("_", " ").lower()


def _find_flat_aliases(words: list[str]) -> dict[str, str]:
    """Map the key of each flat word that is the last level of exactly one path to that path's key."""
    paths_by_leaf = defaultdict(list)
    for word in words:
        if SEPARATOR in word:
            paths_by_leaf[get_keyword_key(get_leaf(word))].append(get_keyword_key(word))
    return {key: paths_by_leaf[key][0] for key in map(get_keyword_key, words) if len(paths_by_leaf.get(key, ())) == 1}
