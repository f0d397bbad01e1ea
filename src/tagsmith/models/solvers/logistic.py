"""Logistic regression under a Gaussian prior with a nonzero mean, which scikit-learn does not support."""

import numpy as np
from scipy.special import expit

from tagsmith.models.base.inputs import Matrix

_MAX_STEPS = 50
_RELATIVE_TOLERANCE = 1e-8


def fit_logistic(
    design: Matrix,
    targets: Matrix,
    sample_weight: Matrix,
    prior_mean: Matrix,
    prior_precision: Matrix,
    label_frequency: float = 1.0,
) -> Matrix:
    """Return the maximum a posteriori coefficients, by Fisher scoring with step halving.

    The model is ``P(target = 1) = label_frequency · expit(design @ coefficients)``.

    Args:
        design: The design matrix, of shape (samples, coefficients).
        label_frequency: The probability that a true positive is labelled as positive.
    """
    design = design.astype(np.float64)

    def compute_loss(coefficients: Matrix) -> float:
        deviation = coefficients - prior_mean
        penalty = float(deviation @ prior_precision @ deviation / 2)
        return compute_log_loss(design @ coefficients, targets, sample_weight, label_frequency) + penalty

    coefficients, loss = prior_mean, compute_loss(prior_mean)
    for _ in range(_MAX_STEPS):
        log_odds = design @ coefficients
        p_labelled, p_negative = label_frequency * expit(log_odds), expit(-log_odds)
        p_negative_if_unlabelled = p_negative / (1 - label_frequency + label_frequency * p_negative).clip(1e-300)
        residuals = sample_weight * (p_labelled - targets) * p_negative_if_unlabelled
        gradient = design.T @ residuals + prior_precision @ (coefficients - prior_mean)
        scaled_design = design * np.sqrt(sample_weight * p_labelled * p_negative * p_negative_if_unlabelled)[:, None]
        step = np.linalg.solve(scaled_design.T @ scaled_design + prior_precision, gradient)
        if step @ gradient < _RELATIVE_TOLERANCE * (1 + loss):
            break
        while (new_loss := compute_loss(coefficients - step)) > loss:
            step /= 2
        coefficients, loss = coefficients - step, new_loss
    return coefficients


def compute_log_loss(log_odds: Matrix, targets: Matrix, sample_weight: Matrix, label_frequency: float = 1.0) -> float:
    """Return the weighted negative log-likelihood under ``P(target = 1) = label_frequency · expit(log_odds)``."""
    losses = np.logaddexp(0, log_odds) - targets * (log_odds + np.log(label_frequency))
    if label_frequency < 1:
        losses -= (1 - targets) * np.logaddexp(0, log_odds + np.log(1 - label_frequency))
    return float(sample_weight @ losses)
