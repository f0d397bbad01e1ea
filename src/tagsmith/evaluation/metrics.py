"""Image annotation metrics.

The per-word metrics accept sample weights, either a vector with one weight per test photo or a matrix with one such
row per resample, so that the bootstrap uses the same code as the point estimate.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from tagsmith.models.base.inputs import Indices, Matrix
from tagsmith.models.base.metrics import Mask, build_selection_mask, compute_precision_recall_f, select_top_words

TOP_K_VALUES = range(1, 11)  # the numbers of words assigned to each photo; the results call them "cuts"
DEFAULT_TOP_K = 5

_BOOTSTRAP_RESAMPLE_COUNT = 400
_INTERVAL_PERCENTILES = 2.5, 97.5
_MIN_DENOMINATOR = 1e-30


@dataclass(frozen=True)
class WordCounts:
    """Weighted photo counts per word: true positives, predicted positives and actual positives."""

    true_positives: Matrix
    predicted_positives: Matrix
    actual_positives: Matrix

    @classmethod
    def from_masks(cls, truth: Mask, predicted: Mask, weights: Matrix | None = None) -> Self:
        """Sum the columns of ``truth``, ``predicted`` and their intersection, all of shape (photos, words)."""
        weights = np.ones(len(predicted)) if weights is None else weights
        return cls(*(weights @ sparse.csr_array(mask) for mask in (predicted & truth, predicted, truth)))

    def compute_rates(self) -> tuple[Matrix, Matrix, Matrix]:
        """Return the precision, recall and F-score of each word."""
        return compute_precision_recall_f(self.true_positives, self.predicted_positives, self.actual_positives)

    def compute_metrics(self, word_mask: Mask) -> dict[str, Any]:
        """Return macro-averaged metrics over the words of ``word_mask`` that have at least one positive photo.

        ``f1`` is the harmonic mean of the mean precision and mean recall, ``mean_f`` is the mean of the per-word
        F-scores, and ``n_plus`` is the number of words with non-zero recall.
        """
        included = word_mask & (self.actual_positives > 0)
        precision, recall, mean_f = (compute_masked_mean(rate, included) for rate in self.compute_rates())
        f1 = 2 * precision * recall / np.maximum(precision + recall, _MIN_DENOMINATOR)
        n_plus = (included & (self.true_positives > 0)).sum(axis=-1)
        return {"precision": precision, "recall": recall, "f1": f1, "mean_f": mean_f, "n_plus": n_plus}


@dataclass(frozen=True)
class Predictions:
    """A method's scores for the test photos, with the ground truth. Each array has one row per photo.

    Attributes:
        truth: Whether the photo has the word.
        is_known: Whether the label is known. The per-word metrics ignore unknown labels.
        scores: The method's score for each word.
        top_words: The column indices of the highest-scoring words, in descending order of score.
    """

    truth: Mask
    is_known: Mask
    scores: Matrix
    top_words: Indices

    @classmethod
    def from_scores(cls, truth: Mask, scores: Matrix, is_known: Mask | None = None) -> Self:
        """Rank each photo's words by ``scores``. By default, every label is known."""
        is_known = np.ones_like(truth) if is_known is None else is_known
        return cls(truth, is_known, scores, select_top_words(scores, max(TOP_K_VALUES)))

    def compute_counts(self, top_k: int = DEFAULT_TOP_K, weights: Matrix | None = None) -> WordCounts:
        """Return the per-word counts when each photo is assigned its ``top_k`` highest-scoring words."""
        predicted = build_selection_mask(self.top_words[:, :top_k], self.truth.shape[1]) & self.is_known
        return WordCounts.from_masks(self.truth, predicted, weights)

    def compute_photo_metrics(self, top_k: int) -> dict[str, float]:
        """Return Tian's two metrics: precision at ``top_k``, and the fraction of photos with a correct top word."""
        is_correct = np.take_along_axis(self.truth, self.top_words[:, :top_k], axis=1)
        return {"top_precision": float(is_correct.mean()), "coverage": float(is_correct.any(axis=1).mean())}

    def compute_average_precisions(self, weights: Matrix | None = None) -> Matrix:
        """Return the average precision of each word as a retrieval query. Tied photos are retrieved together."""
        return self._unweighted_precisions if weights is None else self._compute_weighted_precisions(weights)

    def compute_main_metrics(self, word_mask: Mask, weights: Matrix | None = None) -> dict[str, Any]:
        """Return the metrics of ``WordCounts.compute_metrics`` at ``DEFAULT_TOP_K``, and the mean average precision."""
        counts = self.compute_counts(DEFAULT_TOP_K, weights)
        included = word_mask & (counts.actual_positives > 0)
        mean_average_precision = compute_masked_mean(self.compute_average_precisions(weights), included)
        return counts.compute_metrics(word_mask) | {"map": mean_average_precision}

    def compute_intervals(self, word_mask: Mask, seed: int) -> dict[str, list[float]]:
        """Return a 95% confidence interval for each main metric, from a bootstrap over the test photos.

        A resample omits the rarest words, which biases its means. The bootstrap distribution is therefore shifted so
        that its median is the point estimate.
        """
        photo_count = len(self.truth)
        rng, probabilities = np.random.default_rng(seed), np.full(photo_count, 1 / photo_count)
        weights = rng.multinomial(photo_count, probabilities, _BOOTSTRAP_RESAMPLE_COUNT).astype(float)
        estimates, intervals = self.compute_main_metrics(word_mask), {}
        for name, samples in self.compute_main_metrics(word_mask, weights).items():
            bounds = estimates[name] + np.percentile(samples - np.median(samples), _INTERVAL_PERCENTILES)
            intervals[name] = bounds.clip(0, word_mask.sum() if name == "n_plus" else 1).tolist()
        return intervals

    @cached_property
    def _unweighted_precisions(self) -> Matrix:
        return self._compute_weighted_precisions(np.ones(len(self.truth)))

    def _compute_weighted_precisions(self, weights: Matrix) -> Matrix:
        photo_weights = np.ascontiguousarray(weights.T)
        precisions = np.zeros((self.truth.shape[1], *weights.shape[:-1]))
        for column in np.flatnonzero(self.truth.any(axis=0)):
            is_positive, scores = self.truth[:, column], self.scores[:, column]
            # Precision is needed only at the scores of positive photos, so those scores serve as the bin edges.
            thresholds = np.unique(-scores[is_positive])
            bins = np.searchsorted(thresholds, -scores)
            positives, retrieved = (
                _sum_weights_by_bin(bins, mask & (bins < len(thresholds)), photo_weights)
                for mask in (is_positive, self.is_known[:, column])
            )
            cumulative_positives = positives.cumsum(axis=0)
            precision_sum = (positives * cumulative_positives / retrieved.cumsum(axis=0).clip(1)).sum(axis=0)
            precisions[column] = precision_sum / cumulative_positives[-1].clip(1)
        return precisions.T


def compute_masked_mean(values: Matrix, mask: Mask) -> Any:
    """Return the mean of ``values`` where ``mask`` is true, along the last axis, or 0 if it is nowhere true."""
    return (values * mask).sum(axis=-1) / np.maximum(mask.sum(axis=-1), 1)


def _sum_weights_by_bin(bins: Indices, photo_mask: Mask, photo_weights: Matrix) -> Matrix:
    rows = np.flatnonzero(photo_mask)
    membership = sparse.csr_array((np.ones(len(rows)), (bins[rows], rows)), (bins[rows].max() + 1, len(bins)))
    totals: Matrix = membership @ photo_weights
    return totals
