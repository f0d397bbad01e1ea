"""The relevance vector machine."""

import numpy as np
from scipy.special import expit

from tagsmith.models.base.inputs import Matrix
from tagsmith.models.base.metrics import Mask
from tagsmith.models.base.parameters import IterationCount, Scale
from tagsmith.models.classifiers.base import KernelClassifier
from tagsmith.models.solvers.logistic import compute_log_loss

_MAX_CANDIDATES_PER_CLASS = 60
_INITIAL_PRECISION = 0.1
_INTERCEPT_PRECISION = 0.01
_PRUNING_PRECISION = 100.0
_INITIAL_NEWTON_STEPS = 3
_MAX_LOSS_INCREASE = 1e-9


class RelevanceVectorMachine(KernelClassifier):
    """Sparse Bayesian kernel logistic regression for each word: the first stage of RVM-CRF (Tian 2015, 3.2).

    Weight i has the prior ``N(0, 1 / a_i)``. Newton's method finds the posterior mode w, and the Laplace approximation
    gives the covariance Σ. The update ``a_i = (1 - a_i Σ_ii) / w_i²`` increases the marginal likelihood, and drives
    most precisions to infinity. The photos whose weights are not pruned are the relevance vectors.

    Args:
        bandwidth: The bandwidth of the kernel ``exp((cos - 1) / bandwidth)``.
        iterations: The number of updates of the precisions.
    """

    def __init__(self, *, bandwidth: Scale = 0.3, iterations: IterationCount = 20) -> None:
        self.bandwidth = bandwidth
        self.iterations = iterations

    def fit_binary(self, kernel: Matrix, targets: Mask, sample_weight: Matrix) -> tuple[Matrix, float]:
        rng = np.random.default_rng(0)
        active = np.concatenate(
            [rng.permutation(np.flatnonzero(in_class))[:_MAX_CANDIDATES_PER_CLASS] for in_class in (targets, ~targets)]
        )
        design, y = np.column_stack([np.ones(len(targets)), kernel[:, active]]), targets * 1.0
        precisions = np.append(_INTERCEPT_PRECISION, np.full(len(active), _INITIAL_PRECISION))
        mode = np.append(np.log(sample_weight[targets].sum() / sample_weight[~targets].sum()), np.zeros(len(active)))
        for _ in range(_INITIAL_NEWTON_STEPS):
            mode, variances = _run_newton_step(design, y, sample_weight, mode, precisions)
        for _ in range(self.iterations):
            precisions[1:] = ((1 - precisions * variances).clip(1e-9) / np.square(mode).clip(1e-18))[1:]
            is_relevant = precisions < _PRUNING_PRECISION
            active, design, precisions = active[is_relevant[1:]], design[:, is_relevant], precisions[is_relevant]
            mode, variances = _run_newton_step(design, y, sample_weight, mode[is_relevant], precisions)
        dual_coef = np.zeros(len(targets))
        dual_coef[active] = mode[1:]
        return dual_coef, mode[0]


def _run_newton_step(
    design: Matrix, targets: Matrix, sample_weight: Matrix, weights: Matrix, precisions: Matrix
) -> tuple[Matrix, Matrix]:
    """Return the updated weights and their posterior variances."""

    def compute_loss(candidate: Matrix) -> float:
        return (
            compute_log_loss(design @ candidate, targets, sample_weight) + float(precisions @ np.square(candidate)) / 2
        )

    probabilities = expit(design @ weights)
    scaled_design = design * np.sqrt(sample_weight * probabilities * (1 - probabilities))[:, None]
    covariance = np.linalg.inv(scaled_design.T @ scaled_design + np.diag(precisions))
    step = covariance @ (design.T @ (sample_weight * (targets - probabilities)) - precisions * weights)
    loss = compute_loss(weights)
    while compute_loss(weights + step) > loss + _MAX_LOSS_INCREASE:
        step /= 2
    return weights + step, covariance.diagonal()
