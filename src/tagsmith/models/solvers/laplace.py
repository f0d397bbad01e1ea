"""Binary Gaussian-process classification by the Laplace approximation (Rasmussen and Williams 2006, 3.4)."""

import numpy as np
from scipy.linalg import lapack
from scipy.special import expit

from tagsmith.models.base.inputs import Indices, Matrix
from tagsmith.models.base.metrics import Mask

_MAX_NEWTON_STEPS = 20
_LOSS_TOLERANCE = 0.02  # Newton's method stops at a smaller decrease
_MAX_LOSS_INCREASE = _LOSS_TOLERANCE / 10  # a step is halved at a larger increase
_MIN_SQRT_CURVATURE = 1e-4


class LaplacePosterior:
    """The posterior of the log-odds ``prior_mean + f``, where ``f ~ N(0, kernel)``, under a logistic likelihood.

    Below, K is ``kernel``, and W is the diagonal curvature of the negative log-likelihood at the mode.

    Attributes:
        dual: The dual coefficients. The posterior mode of f is ``kernel @ dual``.
    """

    def __init__(self, kernel: Matrix, prior_mean: Matrix, targets: Mask, sample_weight: Matrix) -> None:
        def compute_loss(dual: Matrix, latent: Matrix) -> float:
            log_odds = prior_mean + latent
            return float(sample_weight @ (np.logaddexp(0, log_odds) - targets * log_odds) + dual @ latent / 2)

        self.dual = latent = np.zeros_like(prior_mean)
        loss = compute_loss(self.dual, latent)
        for _ in range(_MAX_NEWTON_STEPS if len(targets) else 0):
            probabilities = expit(prior_mean + latent)
            sqrt_curvature = np.sqrt(sample_weight * probabilities * (1 - probabilities)).clip(_MIN_SQRT_CURVATURE)
            system = kernel * np.outer(sqrt_curvature, sqrt_curvature)
            system[np.diag_indices_from(system)] += 1
            self._cholesky, _ = lapack.spotrf(system.T, lower=True, overwrite_a=True)  # of I + √W K √W
            self._sqrt_curvature = sqrt_curvature

            right_side = sqrt_curvature**2 * latent + sample_weight * (targets - probabilities)
            solution, _ = lapack.spotrs(self._cholesky, sqrt_curvature * (kernel @ right_side), lower=True)
            dual_step = right_side - sqrt_curvature * solution - self.dual
            latent_step = kernel @ dual_step
            while (new_loss := compute_loss(self.dual + dual_step, latent + latent_step)) > loss + _MAX_LOSS_INCREASE:
                dual_step, latent_step = dual_step / 2, latent_step / 2
            self.dual, latent = self.dual + dual_step, latent + latent_step
            if loss - new_loss < _LOSS_TOLERANCE:
                break
            loss = new_loss

    def compute_explained_covariance(self, cross_kernel: Matrix) -> Matrix:
        """Return the prior covariance minus the posterior covariance at some query points.

        Args:
            cross_kernel: The prior covariance, of shape (query points, training points).
        """
        if not len(self.dual):
            return np.zeros((len(cross_kernel), len(cross_kernel)), np.float32)
        whitened = self._compute_precision_factor() @ cross_kernel.T
        return whitened.T @ whitened

    def compute_influence(self, groups: Indices) -> Matrix:
        """Return the decrease in each training point's log-odds when its group is left out, by one Newton step.

        With ``P = (K + W⁻¹)⁻¹``, the decrease for a group g is ``P_gg⁻¹ dual_g - W_g⁻¹ dual_g``.
        """
        factor, scaled_dual = self._compute_precision_factor() / self._sqrt_curvature, self.dual / self._sqrt_curvature
        residuals = scaled_dual / np.einsum("ij,ij->j", factor, factor)
        unique_groups, sizes = np.unique(groups, return_counts=True)
        if len(grouped := np.flatnonzero(np.isin(groups, unique_groups[sizes > 1]))):
            blocks = (factor[:, grouped].T @ factor[:, grouped]) * (groups[grouped, None] == groups[grouped])
            residuals[grouped] = np.linalg.solve(blocks, scaled_dual[grouped])
        influence: Matrix = (residuals - scaled_dual) / self._sqrt_curvature
        return influence

    def _compute_precision_factor(self) -> Matrix:
        """Return R such that ``RᵀR = (K + W⁻¹)⁻¹``."""
        factor: Matrix = lapack.strtri(self._cholesky, lower=True)[0] * self._sqrt_curvature
        return factor
