"""The Gaussian-process base learner of ``Fusion``: one classifier per word, which corrects the text log-odds.

A word's log-odds are ``prior_mean + f``. With K the ridge kernel and g the word's centred text log-odds, f has the
prior covariance ``12 K(i, j) + 2 + 0.05 g_i g_j``. Each classifier is fitted on a weighted sample of its word's
positives and hard negatives, by the Laplace approximation.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from tagsmith.models.base.inputs import Indices, Matrix
from tagsmith.models.base.metrics import Mask
from tagsmith.models.solvers.laplace import LaplacePosterior
from tagsmith.models.solvers.ridge import Ridge
from tagsmith.models.solvers.sampling import draw_priority_sample

_KERNEL_VARIANCE = 12.0
_INTERCEPT_VARIANCE = 2.0
_SLOPE_VARIANCE = 0.05
_NEGATIVE_WEIGHT = 0.35  # negatives are noisy, because users omit words that apply
_MAX_POSITIVES = 160
_EXTRA_NEGATIVES = 128  # the sample has up to this many more negatives than positives


class GaussianProcessFit(NamedTuple):
    """The log-odds are ``prior_mean + K(x, landmarks) @ weights + slopes * g + intercepts``."""

    weights: Matrix  # (landmarks, words)
    slopes: Matrix
    intercepts: Matrix
    held_out: Matrix  # the approximate leave-one-group-out log-odds of the training photos


def fit_gp_classifiers(
    ridge: Ridge, prior_mean: Matrix, centred_text: Matrix, positives: Mask, hardness: Matrix, groups: Indices
) -> GaussianProcessFit:
    """Fit one classifier per column. All the matrices have shape (photos, words).

    Args:
        ridge: The solver that provides the kernel.
        prior_mean: The prior log-odds.
        centred_text: g, the text log-odds minus their mean over the library.
        hardness: The sampling importance of each negative, and 0 for a positive or unknown label.
    """
    photo_count, word_count = positives.shape
    uniforms = 1 - np.random.default_rng(0).random(len(groups))
    slopes, intercepts = np.zeros((2, word_count), np.float32)
    duals, sampled_rows, influences = [], [], np.zeros((word_count, photo_count), np.float32)
    has_groups = len(set(groups.tolist())) < photo_count
    columns = (np.ascontiguousarray(matrix.T) for matrix in (prior_mean, centred_text, positives, hardness))
    with threadpool_limits(1):  # the matrices are too small for multithreaded BLAS
        for word, (mean, text, targets, importance) in enumerate(zip(*columns, strict=True)):
            rows, sample_weight = _sample_training_rows(targets, importance, uniforms)
            kernel = _KERNEL_VARIANCE * ridge.compute_gram(rows) + _INTERCEPT_VARIANCE
            kernel = kernel + _SLOPE_VARIANCE * np.outer(text[rows], text[rows])
            posterior = LaplacePosterior(kernel, mean[rows], targets[rows], sample_weight)
            slopes[word] = _SLOPE_VARIANCE * posterior.dual @ text[rows]
            intercepts[word] = _INTERCEPT_VARIANCE * posterior.dual.sum()
            duals.append(_KERNEL_VARIANCE * posterior.dual)
            sampled_rows.append(rows)

            influence = posterior.compute_influence(groups[rows])
            if has_groups:
                influences[word] = _impute_influence(influence, rows, targets, groups)
            influences[word, rows] = influence

    coordinates = np.repeat(np.arange(word_count), list(map(len, sampled_rows))), np.concatenate(sampled_rows)
    weights, fitted = ridge.expand_dual(sparse.csr_array((np.concatenate(duals), coordinates), influences.shape))
    held_out = prior_mean + fitted + slopes * centred_text + intercepts - influences.T
    return GaussianProcessFit(weights, slopes, intercepts, held_out)


def _sample_training_rows(targets: Mask, hardness: Matrix, uniforms: Matrix) -> tuple[Indices, Matrix]:
    positive_rows, positive_weights = draw_priority_sample(targets * 1.0, _MAX_POSITIVES, uniforms)
    negative_rows, negative_weights = draw_priority_sample(hardness, _EXTRA_NEGATIVES + len(positive_rows), uniforms)
    sample_weight = np.concatenate([positive_weights, _NEGATIVE_WEIGHT * negative_weights])
    return np.concatenate([positive_rows, negative_rows]), sample_weight


def _impute_influence(influence: Matrix, sampled_rows: Indices, targets: Mask, groups: Indices) -> Matrix:
    """Return, for every photo, the mean ``influence`` of the sampled photos with the same group and target.

    A photo outside the sample still depends on the labels of the sampled photos in its group.
    """
    strata = 2 * groups + targets
    totals = np.bincount(strata[sampled_rows], influence, strata.max() + 1)
    counts = np.bincount(strata[sampled_rows], minlength=strata.max() + 1)
    means: Matrix = totals / counts.clip(1)
    return means[strata]
