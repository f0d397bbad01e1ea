"""Standardisation of regions, and their vector quantisation into visual words."""

import warnings
from typing import Self

import joblib
import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from tagsmith.models.base.inputs import (
    Bags,
    Indices,
    Matrix,
    Photos,
    generate_slices,
    get_bag_sizes,
    get_feature_width,
    is_bags,
)
from tagsmith.models.labels import Sparse
from tagsmith.models.representation.word_guidance import fit_supervised_metric

_MIN_STANDARD_DEVIATION = 1e-4
_REGION_SAMPLE_SIZE = 100_000
_MIN_REGIONS_PER_VISUAL_WORD = 4
_KMEANS_ITERATIONS = 25
_MAX_CACHED_CODEBOOKS = 16

# A comparison of methods or settings fits the same codebook repeatedly.
_centres_cache: dict[str, Matrix] = {}


class Standardiser(BaseEstimator):
    """Scales each feature to zero mean and unit variance. A constant feature is only centred."""

    def fit(self, regions: Matrix) -> Self:
        region_count = max(len(regions), 1)
        self.mean_ = regions.sum(axis=0) / region_count
        deviations = np.sqrt(np.square(regions - self.mean_).sum(axis=0) / region_count)
        self.scale_ = np.where(deviations > _MIN_STANDARD_DEVIATION, deviations, 1)
        return self

    def transform(self, regions: Matrix) -> Matrix:
        standardised: Matrix = (regions.astype(np.float32) - self.mean_) / self.scale_
        return standardised


class Codebook(BaseEstimator):
    """K-means over standardised regions. If it is fitted on a matrix, it treats its input as visual word counts.

    Args:
        size: The number of visual words. It is reduced if there are too few regions.
        word_weight: The weight of the labels in the clustering metric: w in ``word_guidance.fit_supervised_metric``.

    Attributes:
        centres_: The cluster centres, or None if it was fitted on counts.
        projection_: The linear map that is applied to standardised regions before quantisation, or None.
    """

    # Defaults for saved models that lack these fields.
    word_weight = 0.0
    projection_: Matrix | None = None

    def __init__(self, size: int = 500, word_weight: float = 0.0) -> None:
        self.size = size
        self.word_weight = word_weight

    def fit(self, photos: Photos, positives: Sparse = None) -> Self:
        self.centres_ = self.projection_ = None
        if not is_bags(photos):
            return self
        regions, photo_indices = _sample_regions_with_photos(photos)
        self.standardiser_ = Standardiser().fit(regions)
        points = self.standardiser_.transform(regions)
        size = min(self.size, len(regions) // _MIN_REGIONS_PER_VISUAL_WORD)
        if self.word_weight and size > 1:
            if positives is None:
                raise ValueError(f"a codebook with word_weight={self.word_weight} requires positives, got None")
            self.projection_, label_features = fit_supervised_metric(points, photo_indices, positives, self.word_weight)
            points = np.hstack([points @ self.projection_, label_features])
        self.centres_ = _fit_centres(points, size)[:, : regions.shape[1]]
        return self

    def quantise_regions(self, regions: Matrix) -> Indices:
        """Return the visual word of each region: the index of its nearest centre."""
        assert self.centres_ is not None
        half_norms = np.square(self.centres_).sum(axis=1) / 2
        centres = self.centres_.T if self.projection_ is None else self.projection_ @ self.centres_.T
        products = (self.standardiser_.transform(regions[rows]) @ centres for rows in generate_slices(len(regions)))
        return np.concatenate([np.argmax(np.subtract(batch, half_norms, out=batch), axis=1) for batch in products])

    def count_visual_words(self, photos: Photos) -> Sparse:
        """Return sparse counts of shape (photos, visual words)."""
        if is_bags(photos) == (self.centres_ is None):
            fitted, given = ("counts", "bags of regions") if is_bags(photos) else ("bags of regions", "a matrix")
            raise ValueError(f"X must have the form that the model was fitted on: expected {fitted}, got {given}")
        if self.centres_ is not None:
            visual_words = self.quantise_regions(np.concatenate(photos))
            return build_count_matrix(visual_words, get_bag_sizes(photos), len(self.centres_))
        counts = sparse.csr_array(photos)
        if (counts.data < 0).any():
            raise ValueError(f"X must hold bags of regions or non-negative visual word counts, got {counts.data.min()}")
        return counts


def clear_codebook_cache() -> None:
    """Discard the cached cluster centres, so that the next fit runs k-means and can be timed."""
    _centres_cache.clear()


def build_count_matrix(terms: Indices, bag_sizes: Indices, term_count: int) -> Sparse:
    """Return sparse counts of shape (photos, ``term_count``), from the concatenated term indices of all photos."""
    photo_indices = np.repeat(np.arange(len(bag_sizes), dtype=np.int32), bag_sizes)
    return sparse.csr_array((np.ones(len(terms), np.float32), (photo_indices, terms)), (len(bag_sizes), term_count))


def sample_regions(bags: Bags) -> Matrix:
    """Return all the regions as one matrix, or a uniform random sample of them if there are many."""
    return _sample_regions_with_photos(bags)[0]


def _sample_regions_with_photos(bags: Bags) -> tuple[Matrix, Indices]:
    """Return the sampled regions, and the index of each one's photo."""
    sampling_rate, rng = _REGION_SAMPLE_SIZE / max(int(get_bag_sizes(bags).sum()), 1), np.random.default_rng(0)
    samples = [bag[rng.random(len(bag)) < sampling_rate] for bag in bags]
    photo_indices = np.repeat(np.arange(len(bags)), [len(sample) for sample in samples])
    return np.concatenate(samples, dtype=np.float32).reshape(-1, get_feature_width(bags)), photo_indices


def _fit_centres(points: Matrix, size: int) -> Matrix:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    if size < 2:
        return np.zeros((1, points.shape[1]), np.float32)
    key = joblib.hash((points, size))
    if key not in _centres_cache:
        if len(_centres_cache) >= _MAX_CACHED_CODEBOOKS:
            clear_codebook_cache()
        kmeans = KMeans(size, init="random", n_init=1, max_iter=_KMEANS_ITERATIONS, random_state=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # uniform photos duplicate regions
            _centres_cache[key] = kmeans.fit(points).cluster_centers_
    return _centres_cache[key]
