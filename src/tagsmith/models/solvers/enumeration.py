"""Exact inference over a few binary variables, by enumerating their joint states.

``energies`` has shape (photos, states), and ``P(state) ∝ exp(energy)``.
"""

from functools import cache

import numpy as np
from scipy.special import logsumexp, softmax

from tagsmith.models.base.inputs import Matrix
from tagsmith.models.base.metrics import Mask


@cache
def enumerate_states(variable_count: int) -> Matrix:
    """Return the 0/1 matrix of all states, of shape (``2 ** variable_count``, ``variable_count``)."""
    return (np.arange(2**variable_count)[:, None] >> np.arange(variable_count) & 1).astype(float)


def compute_marginals(energies: Matrix) -> Matrix:
    """Return the probability that each variable is 1, of shape (photos, variables)."""
    marginals: Matrix = softmax(energies, axis=1) @ enumerate_states(energies.shape[1].bit_length() - 1)
    return marginals.clip(0, 1)


def compute_marginal_log_loss(energies: Matrix, positives: Matrix, known: Mask) -> tuple[float, Matrix]:
    """Return the negative log-likelihood of the known labels, and its gradient with respect to ``energies``.

    The unknown labels are summed out.
    """
    states = enumerate_states(positives.shape[1])
    is_inconsistent = positives @ (1 - states).T + (known - positives) @ states.T > 0
    consistent_energies = np.where(is_inconsistent, -np.inf, energies)
    loss = np.sum(logsumexp(energies, axis=1) - logsumexp(consistent_energies, axis=1))
    return loss, softmax(energies, axis=1) - softmax(consistent_energies, axis=1)
