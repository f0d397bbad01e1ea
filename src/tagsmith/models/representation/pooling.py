"""Pooling of a photo's regions into one unit vector, and a Gaussian kernel between such vectors."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from tagsmith.models.base.estimator import TrainingData
from tagsmith.models.base.inputs import Matrix, Photos, as_bags, as_vectors, is_bags, normalize_rows
from tagsmith.models.labels import Sparse
from tagsmith.models.representation.codebook import Standardiser

_SUPPORT_BANDWIDTH = 0.1


class RegionPooler(BaseEstimator):
    """Maps a bag to the mean and standard deviation of its regions, standardised and scaled to unit length.

    A vector is only standardised and scaled.
    """

    def fit(self, photos: Photos) -> Self:
        self.standardiser_ = Standardiser().fit(_compute_statistics(photos))
        return self

    def transform(self, photos: Photos) -> Matrix:
        return normalize_rows(self.standardiser_.transform(_compute_statistics(photos)))


def compute_gaussian_kernel(queries: Matrix, references: Matrix, bandwidth: float) -> Matrix:
    """Return ``exp((cos - 1) / bandwidth)`` between two sets of unit vectors."""
    kernel = queries @ references.T
    kernel -= 1
    kernel /= bandwidth
    np.exp(kernel, out=kernel)
    return kernel


def compute_similarity_support(photo: Photos, training_data: TrainingData) -> Sparse:
    """Return ``WordScorer.compute_support`` for a model with no per-photo weights, from a kernel on pooled features."""
    pooler = RegionPooler().fit(training_data.photos)
    kernel = compute_gaussian_kernel(
        pooler.transform(training_data.photos), pooler.transform(photo), _SUPPORT_BANDWIDTH
    )
    return training_data.labels.positives * kernel


def _compute_statistics(photos: Photos) -> Matrix:
    means = as_vectors(photos)
    if not is_bags(photos):
        return means
    variances = as_vectors(as_bags(np.square(bag - mean) for bag, mean in zip(photos, means, strict=True)))
    return np.hstack([means, np.sqrt(variances)])
