"""The score provider of a review, which reflects each decision immediately."""

from collections.abc import Iterator, Sequence

import numpy as np

from tagsmith.keywords.paths import get_search_name, get_search_names
from tagsmith.library.catalog.records import Photo
from tagsmith.library.decisions.keyword_index import KeywordIndex, Rows
from tagsmith.library.decisions.store import DecisionStore
from tagsmith.library.encoding.query_encoder import QueryEncoder
from tagsmith.library.review.vocabulary import ReviewVocabulary
from tagsmith.library.review.word_cache import WordCache
from tagsmith.library.suggestion.providers import ScoreProvider
from tagsmith.models.base.embedding_matrix import EmbeddingMatrix
from tagsmith.models.base.metrics import Mask
from tagsmith.tagger.hierarchy import Probabilities
from tagsmith.tagger.incremental import IncrementalScorer
from tagsmith.tagger.vocabulary import get_prompt_text

_CACHED_WORD_COUNT = 16


class IncrementalScores(ScoreProvider):
    """Scores the photos of ``index``, and refits a word's correction when its decisions have changed.

    The methods that take one word also accept a word outside the vocabulary, and score it by its text.
    """

    def __init__(
        self,
        scorer: IncrementalScorer,
        vocabulary: ReviewVocabulary,
        index: KeywordIndex,
        embeddings: EmbeddingMatrix,
        decisions: DecisionStore,
        query_encoder: QueryEncoder,
    ) -> None:
        self._scorer, self._vocabulary, self._index = scorer, vocabulary, index
        self._embeddings, self._query_encoder = embeddings, query_encoder
        self._fitted_words = WordCache[None](decisions)
        self._probabilities = WordCache[Probabilities](decisions, _CACHED_WORD_COUNT)

    @property
    def words(self) -> list[str]:
        return self._vocabulary.words

    @property
    def thresholds(self) -> Probabilities:
        return np.array([self._scorer.get_threshold(word) for word in self.words])

    def score_photos(self, photos: Sequence[Photo]) -> Probabilities:
        return self.score_vectors(self._embeddings[np.array([self._index.rows_by_id[photo.id] for photo in photos])])

    def score_words(self, words: Sequence[str], index: KeywordIndex) -> Iterator[Probabilities]:
        assert index is self._index
        return map(self.score_word, words)

    def score_vectors(self, vectors: Probabilities) -> Probabilities:
        """Return probabilities as ``vectors`` by ``words``, for the embeddings of any images."""
        for word in self.words:
            self._ensure_fitted(word)
        hierarchy = self._vocabulary.eligibility.hierarchy
        return hierarchy.propagate_to_ancestors(self._scorer.score_vectors(vectors, self.words))

    def score_word(self, word: str) -> Probabilities:
        """Return the probabilities of the directory's photos, which are 0 for a photo that has no embedding."""
        return self._probabilities.get_or_compute(word, self._compute_probabilities)

    def get_threshold(self, word: str) -> float:
        return self._scorer.get_threshold(word)

    def is_learnable(self, word: str) -> bool:
        return self._scorer.is_learnable(word)

    def select_queries(self, word: str, is_candidate: Mask, count: int) -> tuple[Rows, Probabilities]:
        """See ``IncrementalScorer.select_queries``."""
        self._ensure_fitted(word)
        return self._scorer.select_queries(word, is_candidate, count)

    def _compute_probabilities(self, word: str) -> Probabilities:
        """A word is at least as probable as its descendants, as in ``Tagger.predict_proba``."""
        self._ensure_fitted(word)
        probabilities = self._scorer.score_word(word)
        for column in self._vocabulary.eligibility.hierarchy.find_descendant_columns(word):
            self._ensure_fitted(self.words[column])
            np.maximum(probabilities, self._scorer.score_word(self.words[column]), out=probabilities)
        return (probabilities * self._embeddings.is_filled)[: self._index.directory_size]

    def _ensure_fitted(self, word: str) -> None:
        self._fitted_words.get_or_compute(word, self._fit_word)

    def _fit_word(self, word: str) -> None:
        if word not in self._scorer:
            self._scorer.add_word(word, self._query_encoder.encode_word(get_prompt_text(word)))
        index, name = self._index, get_search_name(word)
        rows_with_word = index.find_rows_with_word(word)
        positives = [
            row
            for row in index.decided_rows.intersection(rows_with_word.tolist())
            for confirmed in index.photos[row].filter_confirmed(index.photos[row].keywords)
            if name in get_search_names(self._vocabulary.resolve_spelling(confirmed))
        ]
        negatives = np.setdiff1d(self._vocabulary.eligibility.find_rejected_rows(word, index), rows_with_word)
        rows = np.union1d(np.array(positives, np.intp), negatives)
        rows = rows[self._embeddings.is_filled[rows]]
        self._scorer.fit_word(word, rows, np.isin(rows, positives))
