"""Kernels between a query photo and the training photos, computed as logarithms."""

from concurrent.futures import ThreadPoolExecutor
from typing import Self

import joblib
import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from threadpoolctl import threadpool_limits

from tagsmith.models.base.inputs import (
    Bags,
    Matrix,
    Photos,
    as_bags,
    as_region_bags,
    as_vectors,
    generate_slices,
    get_bag_sizes,
    get_feature_width,
    get_grid_side,
    normalize_rows,
    normalize_weights,
)
from tagsmith.models.base.parameters import CodebookSize, Proportion, Scale, WordWeight
from tagsmith.models.labels import Sparse
from tagsmith.models.representation.codebook import Codebook, Standardiser, sample_regions

_BACKGROUND_PSEUDOCOUNT = 0.01
_MAX_GRID_SIDE = 10
_REGION_PAIR_BATCH_SIZE = 200_000  # fits in the CPU cache
_MIN_EXPONENT = -80.0  # exp of a smaller value is a subnormal number, which is slow
_PADDING_EXPONENT = -1e9


class Similarity(BaseEstimator):
    """Base class of the kernels K."""

    # If it is above 0, the kernel was fitted on the labels, so zeroing a photo's kernel entry does not hold it out.
    word_weight = 0.0

    def fit(self, photos: Photos, positives: Sparse = None) -> Self:
        """Store the training photos. ``positives`` is required only if ``word_weight`` is above 0."""
        raise NotImplementedError

    def compute_log_kernel(self, photos: Photos) -> Matrix:
        """Return ``log K``, of shape (photos, training photos), up to an additive constant in each row."""
        raise NotImplementedError


class EmbeddingSimilarity(Similarity):
    """``K = exp(gamma cos)``.

    Args:
        gamma: The inverse temperature. A larger value concentrates the weight on the nearest photos.
        centre: Whether to subtract the mean of the training photos before computing cosines.
    """

    def __init__(self, *, gamma: Scale = 15.0, centre: bool = True) -> None:
        self.gamma = gamma
        self.centre = centre

    def fit(self, photos: Photos, positives: Sparse = None) -> Self:
        vectors = normalize_rows(as_vectors(photos))
        self.centre_ = vectors.sum(axis=0) * self.centre / max(len(vectors), 1)
        self.vectors_ = normalize_rows(vectors - self.centre_)
        return self

    def compute_log_kernel(self, photos: Photos) -> Matrix:
        return self.gamma * normalize_rows(normalize_rows(as_vectors(photos)) - self.centre_) @ self.vectors_.T


class DiscreteSimilarity(Similarity):
    """The likelihood of the query's visual word counts x under training photo i: ``K = Π_k p(k | i) ** x_k``.

    Args:
        smoothing: The weight of the collection's distribution in ``p(k | i)``. Photo i's own has the remainder.
        evidence: The maximum effective number of regions in a query. The cells of a grid are strongly correlated.
    """

    def __init__(
        self,
        *,
        smoothing: Proportion = 0.8,
        evidence: Scale = 10.0,
        codebook_size: CodebookSize = 500,
        word_weight: WordWeight = 0.0,
    ) -> None:
        self.smoothing = smoothing
        self.evidence = evidence
        self.codebook_size = codebook_size
        self.word_weight = word_weight

    def fit(self, photos: Photos, positives: Sparse = None) -> Self:
        self.codebook_ = Codebook(self.codebook_size, self.word_weight).fit(photos, positives)
        counts = self.codebook_.count_visual_words(photos)
        self.background_ = normalize_weights(counts.sum(axis=0) + _BACKGROUND_PSEUDOCOUNT)
        self.frequencies_ = sparse.csr_array(normalize_weights(counts))
        return self

    def compute_log_kernel(self, photos: Photos) -> Matrix:
        counts = self.codebook_.count_visual_words(photos)
        tempered = counts * _compute_tempering(counts.sum(axis=1), self.evidence)[:, None]
        return np.asarray(self.compute_log_ratios(self.frequencies_) @ tempered.toarray().T).T

    def compute_log_ratios(self, frequencies: Sparse) -> Sparse:
        """Return ``log p(k | i) - log(smoothing · background[k])``, which is as sparse as the rows ``frequencies``."""
        return sparse.csr_array(frequencies * ((1 - self.smoothing) / (self.smoothing * self.background_))).log1p()


class ContinuousSimilarity(Similarity):
    """The density of the query's regions x under training photo i's regions g: ``K = Π_a mean_r N(x_a; g_r, Σ)``.

    Args:
        bandwidth: Σ is diagonal, with each feature's variance times ``bandwidth · sqrt(number of features)``.
        evidence: The maximum effective number of regions in a query. The cells of a grid are strongly correlated.
    """

    def __init__(self, *, bandwidth: Scale = 0.1, evidence: Scale = 1.5) -> None:
        self.bandwidth = bandwidth
        self.evidence = evidence

    def fit(self, photos: Photos, positives: Sparse = None) -> Self:
        bags = _downsample_grids(as_region_bags(photos))
        self.standardiser_ = Standardiser().fit(sample_regions(bags))
        self.bag_sizes_ = get_bag_sizes(bags)
        shape = len(bags), int(self.bag_sizes_.max(initial=1)), get_feature_width(bags) + 2
        self.augmented_regions_ = np.zeros(shape, np.float32)
        self.augmented_regions_[..., -2] = _PADDING_EXPONENT
        for padded, bag in zip(self.augmented_regions_, bags, strict=True):
            padded[: len(bag)] = self._augment_regions(bag)
        return self

    def compute_log_kernel(self, photos: Photos) -> Matrix:
        with threadpool_limits(1), ThreadPoolExecutor(joblib.cpu_count()) as executor:
            rows = list(executor.map(self._compute_log_densities, _downsample_grids(as_region_bags(photos))))
        return np.array(rows).reshape(-1, len(self.bag_sizes_))

    def _augment_regions(self, bag: Matrix) -> Matrix:
        """Return ``[g, -|g|²/2, 1]`` for each whitened g. Its product with ``[x, 1, -|x|²/2]`` is ``-|x-g|²/2``."""
        scaled = self.standardiser_.transform(bag) / np.float32(np.sqrt(self.bandwidth * np.sqrt(bag.shape[1])))
        return np.column_stack([scaled, -np.square(scaled).sum(axis=1) / 2, np.ones(len(bag), np.float32)])

    def _compute_log_densities(self, bag: Matrix) -> Matrix:
        """Return the tempered log density of one query under each training photo."""
        photo_count, max_regions, width = self.augmented_regions_.shape
        query = np.ascontiguousarray(self._augment_regions(bag)[:, [*range(width - 2), -1, -2]].T)
        sums, ones = np.empty((photo_count, len(bag)), np.float32), np.ones(max_regions, np.float32)
        for rows in generate_slices(photo_count, max(1, _REGION_PAIR_BATCH_SIZE // (max_regions * max(len(bag), 1)))):
            regions = self.augmented_regions_[rows]
            exponents = regions.reshape(-1, width) @ query
            np.exp(np.maximum(exponents, _MIN_EXPONENT, out=exponents), out=exponents)
            sums[rows] = ones @ exponents.reshape(len(regions), max_regions, len(bag))
        log_densities = np.log(sums).sum(axis=1) - len(bag) * np.log(self.bag_sizes_.clip(1), dtype=np.float32)
        tempered: Matrix = log_densities * _compute_tempering(np.float32(len(bag)), self.evidence)
        return tempered


def _downsample_grids(bags: Bags) -> Bags:
    """Average each 2-by-2 block of a large grid, because the cost of a kernel entry is the product of two bag sizes."""

    def downsample_grid(bag: Matrix) -> Matrix:
        side = get_grid_side(len(bag)) or 0
        if side <= _MAX_GRID_SIDE or side % 2:
            return bag
        pooled: Matrix = bag.reshape(side // 2, 2, side // 2, 2, -1).mean(axis=(1, 3), dtype=np.float32)
        return pooled.reshape(len(bag) // 4, -1)

    return as_bags(map(downsample_grid, bags))


def _compute_tempering(region_counts: Matrix | np.float32, evidence: float) -> Matrix:
    """Return the exponent that reduces ``region_counts`` regions to at most ``evidence`` effective ones."""
    factors: Matrix = evidence / np.maximum(region_counts, evidence)
    return factors
