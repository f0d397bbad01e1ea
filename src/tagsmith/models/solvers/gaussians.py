"""Diagonal Gaussians over standardised regions, in natural parameters, so that each EM step is one matrix product."""

import numpy as np

from tagsmith.models.base.inputs import Matrix

_MIN_LOG_LIKELIHOOD_RATIO = -50.0  # products of smaller likelihoods would be subnormal numbers, which are slow
_MIN_VARIANCE = 1e-3


def compute_moments(regions: Matrix) -> Matrix:
    """Return the sufficient statistics ``[x, x², 1]``, concatenated along the last axis."""
    return np.concatenate([regions, regions * regions, np.ones_like(regions[..., :1])], axis=-1)


def get_standard_moments(width: int) -> Matrix:
    """Return the expected moments of a standardised region. Adding them to summed moments is a conjugate prior."""
    return np.repeat(np.array([0, 1, 1], np.float32), [width, width, 1])


def fit_gaussians(moments: Matrix) -> Matrix:
    """Return natural parameters for each row of summed ``moments``.

    The dot product of a row of the result with a region's moments is that region's log density.
    """
    means, mean_squares = np.split(moments[..., :-1].astype(float) / moments[..., -1:], 2, axis=-1)
    variances = np.maximum(mean_squares - means * means, _MIN_VARIANCE)
    constant = -(means * means / variances + np.log(2 * np.pi * variances)).sum(axis=-1, keepdims=True) / 2
    return np.concatenate([means / variances, -0.5 / variances, constant], axis=-1, dtype=np.float32)


def compute_scaled_likelihoods(log_likelihoods: Matrix, axis: int = -1) -> tuple[Matrix, Matrix]:
    """Return the likelihoods divided by their maximum along ``axis``, and the logarithm of that maximum."""
    maxima = log_likelihoods.max(axis=axis, keepdims=True)
    scaled = log_likelihoods - maxima
    return np.exp(np.maximum(scaled, _MIN_LOG_LIKELIHOOD_RATIO, out=scaled), out=scaled), maxima.squeeze(axis)


def compute_posterior(log_joint: Matrix, axis: int = -1) -> tuple[Matrix, Matrix]:
    """Return the softmax and the log-sum-exp of ``log_joint`` along ``axis``."""
    posterior, maxima = compute_scaled_likelihoods(log_joint, axis)
    totals = posterior.sum(axis=axis, keepdims=True)
    posterior /= totals
    return posterior, maxima + np.log(totals.squeeze(axis))


def flatten_leading_axes(array: Matrix) -> Matrix:
    """Return ``array`` as a matrix, with all axes but the last merged."""
    return array.reshape(-1, array.shape[-1])
