"""A metric for clustering regions that is supervised by the photos' labels, left as future work in Kang (2007, 6.2)."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from tagsmith.models.base.inputs import Indices, Matrix, normalize_weights
from tagsmith.models.labels import Sparse

_MAX_LABEL_DIMENSIONS = 64
_RIDGE_ALPHA = 0.03
# Relative to the predicted labels. With a larger weight, clusters differ in ways that an unlabelled photo cannot show.
_TRUE_LABEL_WEIGHT = 0.3
_MIN_VARIANCE = 1e-9


class SupervisedMetric(NamedTuple):
    projection: Matrix  # square; Euclidean distances between regions are computed after applying it
    label_features: Matrix  # extra columns for each training region, used only for clustering


def fit_supervised_metric(
    regions: Matrix, photo_indices: Indices, positives: Sparse, weight: float
) -> SupervisedMetric:
    """Return features in which the squared distance between regions is ``(1 - w) |Δx|² + w |Δŷ|² + 0.3 w |Δy|²``.

    x is a standardised region, y the label vector of its photo, and ŷ a ridge regression's prediction of y from x.
    All three are scaled to the same total variance. The first two terms need no labels, so they apply to new photos.

    Args:
        photo_indices: The row of ``positives`` for each region.
        weight: w.
    """
    region_count, width = regions.shape
    label_vectors = _embed_labels(positives)[photo_indices]
    label_vectors -= label_vectors.mean(axis=0)
    label_vectors *= _compute_variance_scale(label_vectors, width)
    covariance = (regions.T @ regions).astype(float) / region_count
    coefficients = np.linalg.solve(covariance + _RIDGE_ALPHA * np.eye(width), regions.T @ label_vectors / region_count)
    coefficients *= _compute_variance_scale(regions @ coefficients, width)
    eigenvalues, eigenvectors = np.linalg.eigh((1 - weight) * np.eye(width) + weight * coefficients @ coefficients.T)
    projection = eigenvectors * np.sqrt(eigenvalues.clip(0))
    label_features = label_vectors * np.float32(np.sqrt(_TRUE_LABEL_WEIGHT * weight))
    return SupervisedMetric(projection.astype(np.float32), label_features)


def _embed_labels(positives: Sparse) -> Matrix:
    """Return each photo's labels as a unit vector, reduced by SVD for a large vocabulary to bound time and memory."""
    from sklearn.utils.extmath import randomized_svd

    unit_vectors = sparse.csr_array(normalize_weights(positives), dtype=np.float32).sqrt()
    if positives.shape[1] <= _MAX_LABEL_DIMENSIONS:
        return np.asarray(unit_vectors.toarray())
    *_, components = randomized_svd(unit_vectors, _MAX_LABEL_DIMENSIONS, random_state=0)
    return np.asarray(unit_vectors @ components.T)


def _compute_variance_scale(matrix: Matrix, total_variance: float) -> float:
    """Return the factor that scales the columns to ``total_variance``, or 0 if they vary only by rounding error."""
    variance = float(matrix.var(axis=0).sum())
    return float(np.sqrt(total_variance / variance)) if variance > _MIN_VARIANCE else 0.0
