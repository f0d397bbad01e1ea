"""Segmentation by clustering of pixel colours and coordinates (Kang 2007, sections 2.2.1 and 2.2.3)."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import KMeans, MeanShift, kmeans_plusplus
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from tagsmith.features.descriptors.label_maps import (
    FloatArray,
    IndexArray,
    compute_area_fractions,
    compute_label_means,
    make_coordinate_grid,
)
from tagsmith.features.descriptors.superpixels import (
    MAX_REGION_COUNT,
    MIN_REGION_AREA_FRACTION,
    compute_affinity,
    compute_superpixels,
)

_CELL_SIZE_PIXELS = 4  # each square of this side is averaged into one training sample
_COORDINATE_SCALE_LAB = 40.0  # the colour distance that is equivalent to the side of the image
_KMEANS_CLUSTER_COUNT = 8
_EM_COMPONENT_COUNT = 12
_EM_COVARIANCE_REGULARIZATION = 4
_EM_TOLERANCE = 0.01
_MEAN_SHIFT_BANDWIDTH_LAB = 9.0
_MEAN_SHIFT_SEED_COUNT = 16
_MEAN_SHIFT_MAX_ITERATIONS = 5


def _fit_kmeans(samples: FloatArray) -> Any:
    return KMeans(_KMEANS_CLUSTER_COUNT, n_init=1, random_state=0).fit(samples)


def _fit_gaussian_mixture(samples: FloatArray) -> Any:
    return GaussianMixture(
        _EM_COMPONENT_COUNT, reg_covar=_EM_COVARIANCE_REGULARIZATION, tol=_EM_TOLERANCE, random_state=0
    ).fit(samples)


def _fit_mean_shift(samples: FloatArray) -> Any:
    # MeanShift iterates each seed separately, which is slow, so it gets a few seeds that k-means++ has spread out.
    seeds, _ = kmeans_plusplus(samples, _MEAN_SHIFT_SEED_COUNT, random_state=0)
    return MeanShift(bandwidth=_MEAN_SHIFT_BANDWIDTH_LAB, seeds=seeds, max_iter=_MEAN_SHIFT_MAX_ITERATIONS).fit(samples)


_FIT_FUNCTIONS: dict[str, Callable[[FloatArray], Any]] = {
    "kmeans": _fit_kmeans,
    "em": _fit_gaussian_mixture,
    "meanshift": _fit_mean_shift,
}


def segment_by_clustering(lab: FloatArray, segmenter: str) -> IndexArray:
    """Return the region label map of a square CIELAB image.

    Each superpixel is assigned to the cluster of its mean, and each connected component of a cluster is a region.

    Args:
        segmenter: ``kmeans``, ``em`` or ``meanshift``.
    """
    pixel_features = np.dstack([lab, make_coordinate_grid(len(lab)) * _COORDINATE_SCALE_LAB]).astype(float)
    grid_size = len(lab) // _CELL_SIZE_PIXELS
    cells = pixel_features.reshape(grid_size, _CELL_SIZE_PIXELS, grid_size, _CELL_SIZE_PIXELS, -1)
    samples = cells.mean(axis=(1, 3)).reshape(grid_size * grid_size, -1)
    superpixels = compute_superpixels(lab)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        clusters = _FIT_FUNCTIONS[segmenter](samples).predict(compute_label_means(superpixels, pixel_features))

    affinity = compute_affinity(lab, superpixels)
    _, components = connected_components((affinity > 0) & (clusters[:, None] == clusters), directed=False)
    return _merge_small_regions(components, affinity, compute_area_fractions(superpixels))[superpixels]


def _merge_small_regions(labels: IndexArray, affinity: FloatArray, areas: FloatArray) -> IndexArray:
    """Merge the smallest region into its highest-affinity neighbour until the limits on count and area hold.

    ``labels`` and the result give the region of each superpixel.
    """
    while True:
        _, labels = np.unique(labels, return_inverse=True)
        region_areas = np.bincount(labels, areas)
        if len(region_areas) <= MAX_REGION_COUNT and region_areas.min() >= MIN_REGION_AREA_FRACTION:
            return labels
        in_smallest = labels == region_areas.argmin()
        labels[in_smallest] = np.bincount(labels, affinity[in_smallest].sum(axis=0) * ~in_smallest).argmax()
