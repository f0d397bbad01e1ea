"""Step 7 of ``Fusion``: correction of one word's log-odds from its confirmed and rejected labels.

For a unit embedding x, the library's centre c and the base log-odds m, the corrected log-odds are

    m + v · (x - c) + a (m + 4) + b,

with independent zero-mean Gaussian priors on v, a and b. The prior variances are divided by ``1 + n / 30`` for a word
with n keyworded examples. The posterior is a Laplace approximation, computed in the dual.
"""

from typing import Self

import numpy as np
from scipy.special import expit

from tagsmith.models.base.inputs import Matrix, hash_rows
from tagsmith.models.base.metrics import Mask
from tagsmith.models.solvers.laplace import LaplacePosterior
from tagsmith.models.solvers.sampling import draw_priority_sample

# The prior variances of v, a and b, tuned on simulated reviews of training photos.
_DIRECTION_VARIANCE = 25.0
_SLOPE_VARIANCE = 0.1
_INTERCEPT_VARIANCE = 1.5
_VARIANCE_HALVING_EXAMPLES = 30

_LOG_ODDS_CENTRE = -4.0
_MAX_LABELS = 1000
_MIN_SAMPLING_IMPORTANCE = 0.1
_HASH_RANGE = 2**64


class OnlineCorrection:
    """Bayesian logistic regression for one word, whose prior mean is the base log-odds.

    It is fitted only on the photos that have a decision for its word, so a decision affects no other word. It is
    unbiased for any selection of those photos, provided that the user gives both positive and negative labels.

    Args:
        centre: c.
        example_count: n. A larger value makes each decision change the log-odds less.

    Attributes:
        weights: After ``fit``, the concatenated direction, slope and intercept, such that the corrected log-odds are
            ``direction · x + slope · m + intercept``.
    """

    def __init__(self, centre: Matrix, example_count: float) -> None:
        self._centre = centre
        variances = np.array([*[_DIRECTION_VARIANCE] * len(centre), _SLOPE_VARIANCE, _INTERCEPT_VARIANCE])
        self._prior_scales = np.sqrt(variances / (1 + example_count / _VARIANCE_HALVING_EXAMPLES), dtype=np.float32)

    def fit(self, vectors: Matrix, log_odds: Matrix, targets: Mask) -> Self:
        """Fit on unit ``vectors`` and their base ``log_odds``. Many labels are subsampled by residual size."""
        importance = np.abs(targets - expit(log_odds)) + _MIN_SAMPLING_IMPORTANCE
        rows, sample_weight = draw_priority_sample(importance, _MAX_LABELS, (hash_rows(vectors) + 1.0) / _HASH_RANGE)
        self._design = self._build_design_matrix(vectors[rows], log_odds[rows])
        self._posterior = LaplacePosterior(self._design @ self._design.T, log_odds[rows], targets[rows], sample_weight)
        *direction, slope, intercept = self._posterior.dual @ self._design * self._prior_scales
        intercept -= slope * _LOG_ODDS_CENTRE + np.dot(direction, self._centre)
        self.weights = np.array([*direction, 1 + slope, intercept], np.float32)
        return self

    def compute_covariance(self, vectors: Matrix, log_odds: Matrix) -> Matrix:
        """Return the posterior covariance of the corrected log-odds of ``vectors``, given their base ``log_odds``."""
        design = self._build_design_matrix(vectors, log_odds)
        return design @ design.T - self._posterior.compute_explained_covariance(design @ self._design.T)

    def _build_design_matrix(self, vectors: Matrix, log_odds: Matrix) -> Matrix:
        """The columns are scaled so that their coefficients have a standard normal prior."""
        design = np.column_stack([vectors - self._centre, log_odds - _LOG_ODDS_CENTRE, np.ones_like(log_odds)])
        scaled: Matrix = design * self._prior_scales
        return scaled


def apply_correction(log_odds: Matrix, projections: Matrix, weights: Matrix) -> Matrix:
    """Return the corrected log-odds.

    Args:
        log_odds: The base log-odds.
        projections: The dot products of the unit embeddings with ``get_directions(weights)``.
        weights: ``OnlineCorrection.weights``, or one row of them per column of ``log_odds``.
    """
    return projections + weights[..., -2] * log_odds + weights[..., -1]


def get_directions(weights: Matrix) -> Matrix:
    """Return the coefficients of the embedding in ``OnlineCorrection.weights``, or in each row of such weights."""
    return weights[..., :-2]
