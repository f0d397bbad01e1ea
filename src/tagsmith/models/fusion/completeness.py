"""Step 5 of ``Fusion``: estimation of the label completeness q, the fraction of applicable words that users entered.

With complete labels, nearly all the highest-scoring pairs are positive. With incomplete labels, their positive rate
saturates at a lower value. For each q on a descending grid, this module fits ``P(keyword) = q · expit(a + b s)`` to the
log-odds s, and selects the largest q whose log loss is within a margin of the minimum.
"""

import numpy as np

from tagsmith.models.base.inputs import Matrix
from tagsmith.models.solvers.logistic import compute_log_loss, fit_logistic

_COMPLETENESS_GRID: list[float] = np.geomspace(1, 0.2, 18).tolist()
_LOG_LOSS_MARGIN = 2.0
_MIN_COMPLETE_SATURATION = 0.8  # labels that saturate at this rate or above are treated as complete
_REFERENCE_SATURATION = 0.9  # that of carefully entered keywords, which also omit some words
_MAX_PAIRS = 20_000
_CURVE_PRIOR_MEAN = 0.0, 1.0  # a and b
_CURVE_PRIOR_PRECISIONS = 0.25, 4


def estimate_completeness(log_odds: Matrix, targets: Matrix, sample_weight: Matrix) -> float:
    """Return q, relative to carefully entered keywords, from the out-of-fold ``log_odds`` of labelled pairs."""
    subsample = slice(None, None, 1 + len(targets) // _MAX_PAIRS)
    design = np.column_stack([np.ones(len(targets)), log_odds])[subsample]
    targets, sample_weight = targets[subsample], sample_weight[subsample]
    prior_mean, prior_precision = np.array(_CURVE_PRIOR_MEAN), np.diag(_CURVE_PRIOR_PRECISIONS)
    losses: dict[float, float] = {}
    for candidate in _COMPLETENESS_GRID:
        coefficients = fit_logistic(design, targets, sample_weight, prior_mean, prior_precision, candidate)
        losses[candidate] = compute_log_loss(design @ coefficients, targets, sample_weight, candidate)
        if losses[candidate] > min(losses.values()) + _LOG_LOSS_MARGIN:
            break
    saturation = max(candidate for candidate, loss in losses.items() if loss < min(losses.values()) + _LOG_LOSS_MARGIN)
    return 1.0 if saturation >= _MIN_COMPLETE_SATURATION else saturation / _REFERENCE_SATURATION
