"""Kernel ridge regression with closed-form leave-one-group-out predictions, exact or in low rank.

The kernel on unit vectors is ``K = exp(gamma (cos - 1))`` with gamma = 2, and the penalty is alpha = 0.5. A fitted
function is ``apply_kernel(x @ landmarks.T) @ weights``.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, eigh, lapack

from tagsmith.models.base.inputs import Indices, Matrix, generate_slices
from tagsmith.models.labels import Sparse

_KERNEL_GAMMA = 2.0
_RIDGE_ALPHA = 0.5
_MIN_EIGENVALUE = 1e-3
_FEATURE_BATCH_SIZE = 2048

type Ridge = ExactRidge | LowRankRidge


def apply_kernel(cosines: Matrix) -> Matrix:
    """Overwrite ``cosines`` with their kernel values, and return them."""
    cosines -= 1
    cosines *= _KERNEL_GAMMA
    return np.exp(cosines, out=cosines)


class ExactRidge:
    """The exact solver, in which every training vector is a landmark.

    With ``H = (K + alpha I)⁻¹`` and ``A = H Y``, the held-out predictions for a group g are ``Y_g - H_gg⁻¹ A_g``.
    """

    def __init__(self, vectors: Matrix, groups: Indices) -> None:
        self.landmarks = vectors
        self._kernel = apply_kernel(vectors @ vectors.T)
        system = self._kernel.copy()
        system[np.diag_indices_from(system)] += _RIDGE_ALPHA
        factor = cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
        self._inverse_factor, _ = lapack.strtri(factor, lower=True, overwrite_c=True)  # R, where H = RᵀR
        self._block_inverse = _invert_group_blocks(self._inverse_factor.T, groups, lambda gram: gram)

    def solve(self, targets: Matrix) -> tuple[Matrix, Matrix]:
        """Return the landmark weights and the leave-one-group-out predictions, one column per column of ``targets``."""
        weights = self._inverse_factor.T @ (self._inverse_factor @ targets)
        return weights, targets - self._block_inverse @ weights

    def compute_gram(self, rows: Indices) -> Matrix:
        """Return the kernel matrix of the training vectors at ``rows``."""
        return self._kernel.take(rows[:, None] * len(self._kernel) + rows)

    def expand_dual(self, dual: Sparse) -> tuple[Matrix, Matrix]:
        """Return the landmark weights of each ``f_j = Σ_i dual[j, i] K(·, x_i)``, and its training values."""
        return dual.T.toarray(), (dual @ self._kernel).T


class LowRankRidge:
    """The Nyström approximation of :class:`ExactRidge`. Time and memory are linear in the number of training vectors.

    With the Nyström features Φ and the hat matrix ``S = Φ (ΦᵀΦ + alpha I)⁻¹ Φᵀ``, the held-out residuals of a group g
    are ``(I - S_gg)⁻¹ (Y - S Y)_g``.
    """

    def __init__(self, vectors: Matrix, groups: Indices, landmark_rows: Indices) -> None:
        self.landmarks = vectors[landmark_rows]
        landmark_kernel = apply_kernel(self.landmarks @ self.landmarks.T)
        eigenvalues, eigenvectors = eigh(landmark_kernel, driver="evd", check_finite=False)
        del landmark_kernel
        is_retained = eigenvalues > _MIN_EIGENVALUE
        whitening = eigenvectors[:, is_retained] / np.sqrt(eigenvalues[is_retained])
        self._features = np.empty((len(vectors), whitening.shape[1]), np.float32)
        for rows in generate_slices(len(vectors), _FEATURE_BATCH_SIZE):
            self._features[rows] = apply_kernel(vectors[rows] @ self.landmarks.T) @ whitening

        # Rotate and scale the features so that S = features @ features.T.
        eigenvalues, eigenvectors = eigh(self._features.T @ self._features, driver="evd", check_finite=False)
        self._scales = np.sqrt(eigenvalues.clip(0) + np.float32(_RIDGE_ALPHA))
        eigenvectors /= self._scales
        for rows in generate_slices(len(vectors), _FEATURE_BATCH_SIZE):
            self._features[rows] = self._features[rows] @ eigenvectors
        self._landmark_projection = whitening @ eigenvectors
        self._block_inverse = _invert_group_blocks(self._features, groups, lambda hat: np.eye(hat.shape[-1]) - hat)

    def solve(self, targets: Matrix) -> tuple[Matrix, Matrix]:
        weights, fitted = self._expand_coefficients(self._features.T @ targets)
        return weights, targets - self._block_inverse @ (targets - fitted)

    def compute_gram(self, rows: Indices) -> Matrix:
        features = self._features[rows] * self._scales
        gram: Matrix = features @ features.T
        return gram

    def expand_dual(self, dual: Sparse) -> tuple[Matrix, Matrix]:
        return self._expand_coefficients((dual @ self._features * self._scales**2).T)

    def _expand_coefficients(self, coefficients: Matrix) -> tuple[Matrix, Matrix]:
        """Return the landmark weights and the training values of linear functions of the features."""
        return self._landmark_projection @ coefficients, self._features @ coefficients


def _invert_group_blocks(features: Matrix, groups: Indices, transform: Callable[[Matrix], Matrix]) -> Sparse:
    """Return the sparse matrix whose block for each group g is ``transform(features_g @ features_g.T)⁻¹``."""
    sizes, order = np.bincount(groups), np.argsort(groups, kind="stable")
    diagonal = transform(np.einsum("ij,ij->i", features, features)[:, None, None]).ravel()
    singletons = np.flatnonzero(sizes[groups] == 1)
    entries: list[tuple[Matrix, Indices, Indices]] = [(1 / diagonal[singletons], singletons, singletons)]
    for end, size in zip(np.cumsum(sizes)[sizes > 1], sizes[sizes > 1], strict=True):
        members = order[end - size : end]
        group_features = features[members]
        block = np.linalg.inv(transform(group_features @ group_features.T))
        entries.append((block.ravel(), np.repeat(members, size), np.tile(members, size)))
    values, rows, columns = map(np.concatenate, zip(*entries, strict=True))
    return sparse.csr_array((values.astype(np.float32), (rows, columns)), (len(features), len(features)))
