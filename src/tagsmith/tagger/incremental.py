"""Word probabilities for a fixed set of photos, updated after each decision without training again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from tagsmith.keywords.paths import get_keyword_key
from tagsmith.models.active_learning import select_queries, select_uncertain_rows
from tagsmith.models.base.embedding_matrix import EmbeddingMatrix
from tagsmith.models.base.inputs import Indices, Matrix
from tagsmith.models.base.metrics import Mask
from tagsmith.models.base.parallel import map_slices
from tagsmith.models.calibration import DEFAULT_THRESHOLD
from tagsmith.models.fusion.estimator import Fusion
from tagsmith.models.fusion.online_update import OnlineCorrection, apply_correction, get_directions
from tagsmith.tagger.tagger import Tagger

_MAX_STORED_SCORES = 32_000_000
_MIN_STORED_WORDS_PER_PHOTO = 32
_UNSTORED_LOG_ODDS = -14.0


@dataclass
class _WordState:
    column: int | None  # in the tagger; None for a word that was added later
    threshold: float
    text_weights: Matrix | None = None  # of an added word: a direction, followed by an offset
    correction: OnlineCorrection | None = None


class IncrementalScorer:
    """Stores ``fusion``'s base log-odds, from before any decision, and fits its online correction word by word.

    A keyworded training photo gets its held-out probabilities. Above ``_MAX_STORED_SCORES`` pairs of photo and word,
    only each photo's highest log-odds are stored.

    Args:
        tagger: A ``fusion`` tagger.
        embeddings: The photos to score. A photo's row is its row here.
        advance: Called with the number of photos in each batch that has been scored.
    """

    def __init__(self, tagger: Tagger, embeddings: EmbeddingMatrix, advance: Callable[[int], None]) -> None:
        self._fusion: Fusion = tagger.model.scorer_
        self._embeddings = embeddings
        self._states = {
            get_keyword_key(word): _WordState(column, float(tagger.model.thresholds_[column]))
            for column, word in enumerate(tagger.words)
        }
        photo_count, word_count = len(embeddings), len(tagger.words)
        width = min(word_count, max(_MIN_STORED_WORDS_PER_PHOTO, _MAX_STORED_SCORES // max(photo_count, 1)))
        columns, values = np.empty((photo_count, width), np.int32), np.empty((photo_count, width), np.float32)

        def score_batch(rows: slice) -> int:
            log_odds = self._fusion.predict_base_log_odds(embeddings[rows])
            columns[rows] = np.argpartition(log_odds, -width, axis=1)[:, -width:]
            values[rows] = np.take_along_axis(log_odds, columns[rows], axis=1)
            return len(log_odds)

        for batch_size in map_slices(score_batch, photo_count):
            advance(batch_size)
        row_starts = np.arange(0, columns.size + 1, width, dtype=np.int32)
        arrays = values.ravel(), columns.ravel(), row_starts
        self._base_log_odds = sparse.csr_array(arrays, (photo_count, word_count)).tocsc()

    def __contains__(self, word: str) -> bool:
        return get_keyword_key(word) in self._states

    def add_word(self, word: str, word_vector: Matrix) -> None:
        """Add a word that the tagger lacks. Its base log-odds come from its text alone."""
        text_weights = self._fusion.get_text_weights(word_vector)
        self._states[get_keyword_key(word)] = _WordState(None, DEFAULT_THRESHOLD, text_weights)

    def fit_word(self, word: str, rows: Indices, is_confirmed: Mask) -> None:
        """Replace a word's correction with one fitted on all its decisions: their rows, and their outcomes."""
        state = self._get_state(word)
        state.correction = self._fit_correction(state, rows, is_confirmed) if len(rows) else None

    def get_threshold(self, word: str) -> float:
        """Return the word's threshold, which is the default for any word that the tagger lacks."""
        return self._get_state(word).threshold if word in self else DEFAULT_THRESHOLD

    def is_learnable(self, word: str) -> bool:
        return word not in self or self._get_state(word).column not in self._fusion.get_unlearnable_columns()

    def score_word(self, word: str) -> Matrix:
        """Return the word's probability for every row."""
        probabilities: Matrix = expit(self._compute_log_odds(self._get_state(word)), dtype=float)
        return probabilities

    def score_vectors(self, vectors: Matrix, words: Sequence[str]) -> Matrix:
        """Return the probabilities of ``words`` for any embeddings, as photos by words."""
        base_log_odds, log_odds = self._fusion.predict_base_log_odds(vectors), np.empty((len(vectors), len(words)))
        for position, state in enumerate(map(self._get_state, words)):
            if state.text_weights is None:
                values = base_log_odds[:, state.column]
            else:
                values = vectors @ state.text_weights[:-1] + state.text_weights[-1]
            if state.correction:
                weights = state.correction.weights
                values = apply_correction(values, vectors @ get_directions(weights), weights)
            log_odds[:, position] = values
        probabilities: Matrix = expit(log_odds)
        return probabilities

    def select_queries(self, word: str, is_candidate: Mask, count: int) -> tuple[Indices, Matrix]:
        """Return up to ``count`` candidate rows whose labels would improve the word most, and their expected gains."""
        state = self._get_state(word)
        log_odds = self._compute_log_odds(state)
        rows = select_uncertain_rows(log_odds, is_candidate)
        correction = state.correction or self._fit_correction(state, rows[:0], is_candidate[:0])
        covariance = correction.compute_covariance(self._embeddings[rows], self._get_base_log_odds(state)[rows])
        selected, gains = select_queries(log_odds[rows], covariance, expit(log_odds).sum(), count)
        return rows[selected], gains

    def _get_state(self, word: str) -> _WordState:
        return self._states[get_keyword_key(word)]

    def _fit_correction(self, state: _WordState, rows: Indices, is_confirmed: Mask) -> OnlineCorrection:
        correction = self._fusion.create_correction(state.column)
        return correction.fit(self._embeddings[rows], self._get_base_log_odds(state)[rows], is_confirmed)

    def _get_base_log_odds(self, state: _WordState) -> Matrix:
        if state.column is None:
            assert state.text_weights is not None
            return self._embeddings.dot(state.text_weights[:-1]) + float(state.text_weights[-1])
        log_odds = np.full(len(self._embeddings), _UNSTORED_LOG_ODDS, np.float32)
        entries = slice(*self._base_log_odds.indptr[state.column : state.column + 2])
        log_odds[self._base_log_odds.indices[entries]] = self._base_log_odds.data[entries]
        return log_odds

    def _compute_log_odds(self, state: _WordState) -> Matrix:
        base_log_odds = self._get_base_log_odds(state)
        if not state.correction:
            return base_log_odds
        weights = state.correction.weights
        return apply_correction(base_log_odds, self._embeddings.dot(get_directions(weights)), weights)
