"""Step 2 of ``Fusion``: zero-shot log-odds from the words' text embeddings.

For an embedding x and a word w, with the raw log-odds ``l_w(x) = u_w · x + b_w`` of ``text_terms``,

    t = l_w(x) - hubness penalty(x) - unused penalty(w).

- The hubness penalty lowers all scores of a photo that matches many words. With ``H(x) = log(0.5 + Σ_w expit(l_w(x)))``
  and its mean H̄ over n reference photos, it is ``max(H(x) - H̄, -0.3) · n / (n + 5)``.
- The unused penalty is ``1.5 E / (E + 1)`` for a word without examples, where E is its expected number of examples.
"""

from typing import Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator

from tagsmith.models.base.inputs import Indices, Matrix, generate_slices, normalize_rows
from tagsmith.models.base.metrics import Mask
from tagsmith.models.fusion.prior import Prior
from tagsmith.models.fusion.text_terms import compute_text_coefficients

DEFAULT_LOG_ODDS = -5.0  # of every word, if there are no text embeddings

_MEAN_SHRINKAGE_PHOTOS = 5
_HUBNESS_PSEUDOCOUNT = 0.5
_MIN_HUBNESS_PENALTY = -0.3
_MAX_UNUSED_PENALTY = 1.5


class TextScorer(BaseEstimator):
    """A linear zero-shot classifier for each word, with penalties for hub photos and unused words.

    Attributes:
        coef_: u, of shape (words, features).
        intercept_: b.
        unused_penalties_: The unused penalty of each word.
        reference_weight_: ``n / (n + 5)``.
        mean_log_odds_: The mean of l over the reference photos, shrunk towards ``DEFAULT_LOG_ODDS``.
        mean_hubness_: H̄.
    """

    def fit(self, word_vectors: Matrix | None, word_count: int, references: Matrix, prior: Prior) -> Self:
        """Compute the coefficients, and their statistics over the library.

        Args:
            word_vectors: ``word_count`` text embeddings, or None to give every word ``DEFAULT_LOG_ODDS``.
            references: The unit embeddings of a sample of the library's photos.
        """
        shape, text_width = (word_count, references.shape[1]), len(prior.mean_text_embedding)
        if word_vectors is None:
            self.coef_: Matrix = np.zeros(shape, np.float32)
            self.intercept_: Matrix = np.full(word_count, DEFAULT_LOG_ODDS, np.float32)
        elif shape[1] != text_width:
            raise ValueError(
                f"with word_vectors, X must hold SigLIP 2 embeddings of width {text_width}, got {shape[1]}"
            )
        elif np.shape(word_vectors) != shape:
            raise ValueError(
                f"word_vectors must have shape {shape}, one row per column of Y, got {np.shape(word_vectors)}"
            )
        else:
            self.coef_, self.intercept_ = compute_text_coefficients(normalize_rows(np.asarray(word_vectors)), prior)
        self.unused_penalties_: Matrix = np.zeros(word_count, np.float32)
        self.reference_weight_ = len(references) / (len(references) + _MEAN_SHRINKAGE_PHOTOS)
        mean_log_odds = self.coef_ @ (references.sum(axis=0) / max(len(references), 1)) + self.intercept_
        self.mean_log_odds_ = DEFAULT_LOG_ODDS + self.reference_weight_ * (mean_log_odds - DEFAULT_LOG_ODDS)
        self.mean_hubness_ = float(self._compute_hubness(references).sum()) / max(len(references), 1)
        return self

    def fit_unused_penalties(self, is_unused: Mask, expected_counts: Matrix) -> None:
        """Set the penalties of the words that have no example, from their ``expected_counts`` on the keyworded photos.

        Either the text score overestimates such a word, or the user has not adopted it yet, so the penalty is bounded.
        """
        penalties = _MAX_UNUSED_PENALTY * is_unused * expected_counts / (expected_counts + 1)
        self.unused_penalties_ = penalties.astype(np.float32)

    def compute_hubness_penalties(self, vectors: Matrix) -> Matrix:
        """Return one column of penalties. An average photo gets about 0, for any size of vocabulary."""
        excess: Matrix = np.maximum(self._compute_hubness(vectors) - self.mean_hubness_, _MIN_HUBNESS_PENALTY)
        return self.reference_weight_ * excess

    def compute_log_odds(self, vectors: Matrix, hubness_penalties: Matrix) -> Matrix:
        """Return t, of shape (photos, words)."""
        return self.compute_raw_log_odds(vectors) - hubness_penalties - self.unused_penalties_

    def compute_raw_log_odds(self, vectors: Matrix, columns: Indices | slice = slice(None)) -> Matrix:
        """Return l for the words at ``columns``."""
        log_odds: Matrix = vectors @ self.coef_[columns].T + self.intercept_[columns]
        return log_odds

    def _compute_hubness(self, vectors: Matrix) -> Matrix:
        expected_word_counts = [
            expit(self.compute_raw_log_odds(vectors[rows])).sum(axis=1, keepdims=True)
            for rows in generate_slices(len(vectors))
        ]
        hubness: Matrix = np.log(_HUBNESS_PSEUDOCOUNT + np.concatenate(expected_word_counts))
        return hubness
