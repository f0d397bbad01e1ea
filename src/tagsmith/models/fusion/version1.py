"""Inference for ``fusion`` models in version 1 of the saved-model format.

These classes cannot be fitted: deserialization sets their attributes. The model stacks the text log-odds, kernel ridge
regression and label propagation. It has the main effects of ``stacking`` without the Gaussian process, and one
moderator, the word's log count. The constants here are part of the file format, so they are not shared with ``Fusion``.
"""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator

from tagsmith.models.base.estimator import WordScorer
from tagsmith.models.base.inputs import Indices, Matrix, Photos, as_vectors, normalize_rows
from tagsmith.models.propagation.clp import CorrelatedLabelPropagation

_SAME_PHOTO_COSINE = 1 - 2e-5
_RIDGE_GAMMA = 2
_PROPAGATION_GAMMA = 15

# Feature scaling.
_LOG_SCALE = 3
_LOG_ODDS_CENTRE = -5
_PROPAGATION_EPSILON = 1e-4
_LOG_PROPAGATION_OFFSET = 2
_BASE_RATE_PSEUDOCOUNT = 10
_LOG_BASE_RATE_OFFSET = 1
_ARCSINH_INPUT_SCALE = 20
_ARCSINH_OUTPUT_SCALE = 2


class RidgeV1(BaseEstimator):
    """The kernel ridge regressions of the labels and of the text probabilities, with their weights side by side."""

    landmarks_: Matrix
    weights_: Matrix


class FusionV1(WordScorer):
    """A version 1 model. Its scores are log-odds."""

    text_coef_: Matrix
    text_intercept_: Matrix
    centre_: Matrix
    ridge_: RidgeV1
    propagation_: CorrelatedLabelPropagation
    stacking_weights_: Matrix
    columns_: Indices  # the words that have examples; the arrays below have one entry or column for each
    positive_counts_: Matrix
    known_counts_: Matrix
    mean_text_log_odds_: Matrix
    training_log_odds_: Matrix  # one row per training photo

    def predict_proba(self, X: Any) -> Matrix:
        probabilities: Matrix = expit(self.decision_function(X).astype(np.float64))
        return probabilities

    def score_batch(self, photos: Photos) -> Matrix:
        vectors = normalize_rows(as_vectors(photos))
        log_odds: Matrix = vectors @ self.text_coef_.T + self.text_intercept_
        if len(self.columns_):
            cosines = normalize_rows(vectors - self.centre_) @ self.ridge_.landmarks_.T
            stacked = self._compute_stacked_log_odds(cosines, log_odds[:, self.columns_])
            is_training_photo = cosines.max(axis=1) > _SAME_PHOTO_COSINE
            stacked[is_training_photo] = self.training_log_odds_[cosines.argmax(axis=1)[is_training_photo]]
            log_odds[:, self.columns_] = stacked
        return log_odds

    def _compute_stacked_log_odds(self, cosines: Matrix, text_log_odds: Matrix) -> Matrix:
        ridge_outputs = np.exp(_RIDGE_GAMMA * (cosines - 1)) @ self.ridge_.weights_
        ridge_scores, expected_text_probabilities = np.split(ridge_outputs, 2, axis=1)
        text_residuals = expit(text_log_odds) - expected_text_probabilities
        propagation_scores = self.propagation_.propagate_labels(_PROPAGATION_GAMMA * cosines)
        log_counts = np.log(np.maximum(self.positive_counts_, 1)) / _LOG_SCALE
        effects = [
            1,
            ridge_scores,
            np.arcsinh(_ARCSINH_INPUT_SCALE * ridge_scores) / _ARCSINH_OUTPUT_SCALE,
            text_residuals,
            np.arcsinh(_ARCSINH_INPUT_SCALE * (ridge_scores + text_residuals)) / _ARCSINH_OUTPUT_SCALE,
            np.log(propagation_scores + _PROPAGATION_EPSILON) / _LOG_SCALE + _LOG_PROPAGATION_OFFSET,
            (text_log_odds - _LOG_ODDS_CENTRE) / _LOG_SCALE,
            (self.mean_text_log_odds_ - _LOG_ODDS_CENTRE) / _LOG_SCALE,
            log_counts - np.log(self.known_counts_ + _BASE_RATE_PSEUDOCOUNT) / _LOG_SCALE + _LOG_BASE_RATE_OFFSET,
        ]
        terms = zip(effects, *np.split(self.stacking_weights_, 2), strict=True)
        return np.asarray(sum(effect * (weight + count_weight * log_counts) for effect, weight, count_weight in terms))
