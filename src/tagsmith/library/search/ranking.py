"""Scoring a directory's photos for a query. The command, the Python API and the page all rank with this."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagsmith.keywords.name_index import NameIndex
from tagsmith.keywords.paths import get_leaf, get_search_name, get_search_names, normalize_keyword
from tagsmith.library.catalog.database import Vector
from tagsmith.library.decisions.eligibility import WordEligibility
from tagsmith.library.decisions.keyword_index import KeywordIndex, Rows
from tagsmith.library.encoding.query_encoder import QueryEncoder
from tagsmith.library.search.query import Query
from tagsmith.library.suggestion.providers import ScoreProvider
from tagsmith.models.base.embedding_matrix import EmbeddingMatrix
from tagsmith.tagger import builtin_vocabulary
from tagsmith.tagger.hierarchy import Probabilities

EXCLUDED = -1.0  # the score of a photo that must not be listed

_MAX_PREDICTED_SCORE = 0.999999  # so that the photos that have a keyword come first
_FREE_TEXT_THRESHOLD = 0.25


class ReferenceImage(NamedTuple):
    """The image that results should resemble."""

    embedding: Vector
    row: int | None  # in the index, if it is one of the library's photos


class Ranking(NamedTuple):
    scores: Probabilities  # for each photo in the directory: from 0 to 1, or EXCLUDED
    likely_count: int  # for a query of keywords alone, the photos that have or would be given all of them


class _TermMatch(NamedTuple):
    probabilities: Probabilities  # or EXCLUDED
    is_likely: NDArray[np.bool_]


@dataclass(frozen=True)
class Ranker:
    """Ranks ``index.directory_photos``.

    Attributes:
        model_words: The words of ``scores`` that a query may name.
        scores: May be None if a query names none of ``model_words``.
        embeddings: By row of ``index``. Only free text and a reference image need them.
    """

    index: KeywordIndex
    model_words: NameIndex
    scores: ScoreProvider | None
    eligibility: WordEligibility
    embeddings: EmbeddingMatrix
    query_encoder: QueryEncoder

    def rank_photos(self, query: Query, reference: ReferenceImage | None = None) -> Ranking:
        """Score each photo by the product of its similarity, its terms' probabilities and ``1 - p`` of exclusions."""
        size = self.index.directory_size
        scores, is_excluded = np.ones(size), np.zeros(size, bool)
        is_likely = np.full(size, bool(query.words) and not (query.text or reference))
        if reference or query.text:
            is_excluded |= ~self.embeddings.is_filled[:size]
        if reference:
            scores *= self.embeddings.dot(reference.embedding)[:size].clip(0, 1)
            if reference.row is not None and reference.row < size:
                is_excluded[reference.row] = True

        names = map(get_search_name, query.words + query.excluded)
        keywords = self._match_keywords(name for name in names if name in self.model_words or name in self.index.names)
        required = [self._match_text(query.text)] if query.text else []
        # A word whose only photo turned out to be unreadable is no longer a keyword, and matches nothing.
        required += [keywords.get(get_search_name(word)) or self._create_empty_match() for word in query.words]
        for match in required:
            scores *= match.probabilities
            is_excluded |= match.probabilities == EXCLUDED
            is_likely &= match.is_likely

        is_uncertain = (scores < 1) | (not query.words)  # a photo that has all the keywords keeps its score of 1
        for term in query.excluded:
            match = keywords.get(get_search_name(term)) or self._match_text(term)
            scores *= 1 - match.probabilities.clip(0, 1) * is_uncertain
            is_excluded |= match.is_likely
        scores[is_excluded] = EXCLUDED
        return Ranking(scores, int((is_likely & ~is_excluded).sum()))

    def _match_keywords(self, names: Iterable[str]) -> dict[str, _TermMatch]:
        """Match each search name by the best of the words that it finds. All words are scored in one pass."""
        matches = {name: self._create_empty_match() for name in names}
        words = list(dict.fromkeys(word for name in matches for word in self.model_words.find_keywords(name)))
        if words:
            assert self.scores is not None
            thresholds = dict(zip(self.scores.words, self.scores.thresholds, strict=True))
            for word, probabilities in zip(words, self.scores.score_words(words, self.index), strict=True):
                probabilities = np.minimum(probabilities, _MAX_PREDICTED_SCORE, dtype=float)
                probabilities[self._find_rejected_rows(word)] = EXCLUDED
                for name in get_search_names(word) & matches.keys():
                    np.maximum(matches[name].probabilities, probabilities, out=matches[name].probabilities)
                    matches[name].is_likely[probabilities >= thresholds[word]] = True
        for name, match in matches.items():
            self._exclude_rejections(match, name, self.model_words.find_keywords(name))
            rows = self._filter_in_directory(self.index.find_rows_by_name(name))
            match.probabilities[rows], match.is_likely[rows] = 1, True
        return matches

    def _match_text(self, text: str) -> _TermMatch:
        from tagsmith.models.fusion.text_terms import compute_phrase_probabilities  # SciPy is slow to import

        vector = self.query_encoder.encode_phrase(text)
        probabilities = compute_phrase_probabilities(self.embeddings.dot(vector)[: self.index.directory_size], vector)
        match = _TermMatch(probabilities, probabilities >= _FREE_TEXT_THRESHOLD)
        if self.index.decided_rows:  # the text may be a word that was suggested, such as a built-in one
            words = [normalize_keyword(text), *builtin_vocabulary.load_words()]
            self._exclude_rejections(match, get_search_name(text), words)
        return match

    def _exclude_rejections(self, match: _TermMatch, name: str, words: Iterable[str]) -> None:
        """Exclude the photos that rejected any of ``words`` whose path or last level is ``name``."""
        for word in words:
            if name in (get_search_name(word), get_search_name(get_leaf(word))):
                rows = self._find_rejected_rows(word)
                match.probabilities[rows], match.is_likely[rows] = EXCLUDED, False

    def _create_empty_match(self) -> _TermMatch:
        return _TermMatch(np.full(self.index.directory_size, EXCLUDED), np.zeros(self.index.directory_size, bool))

    def _find_rejected_rows(self, word: str) -> Rows:
        return self._filter_in_directory(self.eligibility.find_rejected_rows(word, self.index))

    def _filter_in_directory(self, rows: Rows) -> Rows:
        return rows[rows < self.index.directory_size]


def select_top_indices(scores: Probabilities, count: int) -> Rows:
    """Return the indices of the ``count`` highest non-negative scores, best first. A tie goes to the lower index."""
    threshold = np.partition(scores, -count)[-count] if 0 < count < len(scores) else 0
    indices = np.flatnonzero(scores >= max(threshold, 0))
    return indices[np.argsort(-scores[indices], kind="stable")[:count]]
