"""Probability calibration and per-word decision thresholds for any ``WordScorer``."""

from typing import Any, Self

import numpy as np
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from tagsmith.models.base.estimator import WordScorer
from tagsmith.models.base.holdout import build_membership_matrix
from tagsmith.models.base.inputs import Indices, Matrix, generate_slices
from tagsmith.models.base.metrics import Mask
from tagsmith.models.labels import LabelMatrix
from tagsmith.models.solvers.logistic import fit_logistic

MIN_THRESHOLD = 0.1
DEFAULT_THRESHOLD = 0.25

_DEFAULT_THRESHOLD_PRIOR_GROUPS = 2  # the default threshold has the weight of this many positive groups
_WORD_BATCH_SIZE = 64

# Platt scaling.
_SCORE_FLOORS = 1e-5, 1e-3, 0.01, 0.05
_SCORE_CEILING = 0.99
_MAX_EASY_NEGATIVE_SCORE = 0.01
_EASY_NEGATIVE_SAMPLE_SIZE = 250_000
_PLATT_PRIOR_MEAN = 0.0, 1.0  # intercept and slope: the identity
_PLATT_PRIOR_PRECISIONS = 0.5, 4
_MIN_PLATT_SLOPE = 0.1


class ThresholdClassifier(BaseEstimator):
    """Calibrates a scorer, and sets each word's threshold to maximise its expected F-measure.

    For calibrated probabilities, the optimal threshold is half the maximum F-measure (Lipton, Elkan and Narayanaswamy
    2014). That maximum is estimated from out-of-fold probabilities, and the threshold of a word with few examples is
    shrunk towards ``DEFAULT_THRESHOLD``.

    Args:
        scorer: If it has ``predict_proba``, its scores must be log-odds. Otherwise they must be between 0 and 1, and
            are calibrated by Platt scaling on out-of-fold scores, with one increasing curve for all words.

    Attributes:
        scorer_: The fitted clone of ``scorer``.
        calibration_: The score floor, intercept and slope of the Platt scaling, or None if the scores are log-odds.
        thresholds_: The probability at which each word is predicted.
    """

    def __init__(self, scorer: WordScorer) -> None:
        self.scorer = scorer

    def fit(self, X: Any, Y: Any, groups: Any = None) -> Self:
        """Fit the scorer, the calibration and the thresholds. Photos with equal ``groups`` are held out together."""
        self.scorer_, labels = clone(self.scorer), LabelMatrix.from_labels(Y)
        is_calibrated = hasattr(self.scorer_, "predict_proba")
        row_groups = labels.rows if groups is None else np.unique(groups, return_inverse=True)[1][labels.rows]
        # Holding out a word's only positive group leaves no training example, so its out-of-fold scores are useless.
        is_usable = _count_positive_groups(labels, row_groups) > 1
        if groups is not None and not is_usable.any() and not is_calibrated:
            return self.fit(X, Y)  # an optimistic calibration is better than none
        rows, held_out = self.scorer_.fit_held_out(X, Y, groups)
        labels = labels.select_rows(rows)
        self.calibration_ = None if is_calibrated else _fit_platt_scaling(held_out, labels, is_usable)
        self.thresholds_ = self.scorer_.adjust_thresholds(
            self._estimate_thresholds(held_out, _count_positive_groups(labels, row_groups[rows]) * is_usable)
        )
        return self

    def predict_proba(self, X: Any) -> Matrix:
        """Return probabilities of shape (photos, words)."""
        check_is_fitted(self)
        return self._calibrate_scores(self.scorer_.decision_function(X))

    def predict(self, X: Any) -> Mask:
        """Return whether each probability reaches its word's threshold."""
        predictions: Mask = self.predict_proba(X) >= self.thresholds_
        return predictions

    def _estimate_thresholds(self, held_out: Matrix, group_counts: Matrix) -> Matrix:
        batches = generate_slices(len(group_counts), _WORD_BATCH_SIZE)
        max_f = np.concatenate(
            [_compute_max_expected_f(self._calibrate_scores(held_out[:, columns])) for columns in batches]
        )
        data_weight = group_counts / (group_counts + _DEFAULT_THRESHOLD_PRIOR_GROUPS)
        thresholds: Matrix = data_weight * np.maximum(max_f / 2, MIN_THRESHOLD) + (1 - data_weight) * DEFAULT_THRESHOLD
        return thresholds

    def _calibrate_scores(self, scores: Matrix) -> Matrix:
        scores = scores.astype(np.float64)
        if self.calibration_ is not None:
            floor, intercept, slope = self.calibration_
            scores = intercept + slope * _compute_bounded_logit(scores, floor)
        probabilities: Matrix = expit(scores)
        return probabilities


def _count_positive_groups(labels: LabelMatrix, groups: Indices) -> Matrix:
    counts: Matrix = (build_membership_matrix(groups) @ labels.positives > 0).sum(axis=0)
    return counts


def _compute_bounded_logit(scores: Matrix, floor: float) -> Matrix:
    log_odds: Matrix = logit(floor + scores * (_SCORE_CEILING - floor))
    return log_odds


def _fit_platt_scaling(held_out: Matrix, labels: LabelMatrix, is_usable_word: Mask) -> Matrix:
    """Return the score floor, intercept and slope, regularised towards the identity. Easy negatives are subsampled.

    The smallest informative score differs between models, so the floor is selected by log loss too.
    """
    positives = labels.positives.toarray() > 0
    is_usable = labels.get_known_mask() & is_usable_word
    easy_rate = min(1, _EASY_NEGATIVE_SAMPLE_SIZE / max(positives.size, 1))
    sampling_rates = np.where(positives | (held_out > _MAX_EASY_NEGATIVE_SCORE), 1, easy_rate)
    is_sampled = is_usable & (np.random.default_rng(0).random(positives.shape) < sampling_rates)
    scores, targets = held_out[is_sampled].astype(np.float64), positives[is_sampled] * 1.0
    sample_weight = 1 / sampling_rates[is_sampled]

    prior_mean, prior_precision = np.array(_PLATT_PRIOR_MEAN), np.diag(_PLATT_PRIOR_PRECISIONS)
    candidates = []
    for floor in _SCORE_FLOORS:
        design = np.column_stack([np.ones(len(scores)), _compute_bounded_logit(scores, floor)])
        intercept, slope = coefficients = fit_logistic(design, targets, sample_weight, prior_mean, prior_precision)
        loss = sample_weight @ np.logaddexp(0, (1 - 2 * targets) * (design @ coefficients))
        candidates.append((loss, floor, intercept, max(slope, _MIN_PLATT_SLOPE)))
    return np.array(min(candidates)[1:])


def _compute_max_expected_f(probabilities: Matrix) -> Matrix:
    """Return, for each word, the maximum over k of the expected F-measure of predicting its k most probable photos."""
    true_positives = np.cumsum(-np.sort(-probabilities, axis=0), axis=0)
    predicted_counts = np.arange(1, len(true_positives) + 1)[:, None]
    max_f: Matrix = (2 * true_positives / (predicted_counts + probabilities.sum(axis=0))).max(axis=0, initial=0)
    return max_f
