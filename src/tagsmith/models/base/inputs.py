"""Validation and conversion of ``X``, which holds vectors, visual word counts or bags of regions."""

from collections.abc import Iterable, Iterator
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

type Matrix = NDArray[np.floating[Any]]
type Indices = NDArray[np.intp]
type Hashes = NDArray[np.uint64]
type Bags = NDArray[np.object_]  # one matrix of shape (regions, features) per photo
type Photos = Any  # a dense or sparse matrix, or Bags

MIN_GRID_SIDE = 4

_DEFAULT_BATCH_SIZE = 512


def validate_features(X: Any) -> Photos:
    """Return ``X`` as a float32 CSR array, a float32 matrix or ``Bags``.

    Raises:
        ValueError: If ``X`` has none of these forms, or contains NaN or infinity.
    """
    if sparse.issparse(X):
        photos = sparse.csr_array(X, dtype=np.float32)
        arrays = [photos.data]
    elif (len(X) and np.ndim(X[0]) == 2) or getattr(X, "dtype", None) == np.object_:
        arrays = [np.asarray(bag) for bag in X]
        photos = as_bags(arrays)
    else:
        photos = np.asarray(X, np.float32)
        arrays = [photos]
    if is_bags(photos):
        if len(region_shapes := {bag.shape[1:] for bag in arrays}) > 1:
            raise ValueError(f"the regions in X must all have the same shape, got {sorted(region_shapes)}")
    elif photos.ndim != 2:
        raise ValueError(f"X must have one vector, or one bag of vectors, for each photo, got shape {photos.shape}")
    if not all(np.isfinite(array).all() for array in arrays):
        raise ValueError("X must be finite, but it contains NaN or infinity")
    return photos


def as_bags(bags: Iterable[Matrix]) -> Bags:
    """Return a one-dimensional object array of the matrices, even if they all have the same shape."""
    return np.fromiter(bags, object)


def is_bags(photos: Photos) -> bool:
    return bool(photos.dtype == np.object_)


def get_feature_width(photos: Photos) -> int:
    return int(photos[0].shape[1] if is_bags(photos) else photos.shape[1])


def get_bag_sizes(bags: Bags) -> Indices:
    return np.fromiter(map(len, bags), np.intp)


def as_vectors(photos: Photos) -> Matrix:
    """Return one dense vector per photo. A bag of regions is replaced by its mean."""
    if is_bags(photos):
        return np.array([bag.sum(axis=0, dtype=np.float32) / max(len(bag), 1) for bag in photos])
    vectors: Matrix = photos.toarray() if sparse.issparse(photos) else photos
    return vectors


def as_region_bags(photos: Photos) -> Bags:
    """Return one bag per photo. A vector becomes a bag of one region."""
    return photos if is_bags(photos) else as_bags(as_vectors(photos)[:, None])


def get_grid_side(region_count: int) -> int | None:
    """Return the side of the square grid that has ``region_count`` cells, or None if the bag is not a grid.

    A bag of 16, 25, 36... regions is a grid in row-major order. Segmentations have fewer regions.
    """
    side = isqrt(region_count)
    return side if side >= MIN_GRID_SIDE and side * side == region_count else None


def generate_slices(length: int, batch_size: int = _DEFAULT_BATCH_SIZE) -> Iterator[slice]:
    """Yield consecutive slices that cover ``length`` rows. There is at least one, so results can be concatenated."""
    return (slice(start, start + batch_size) for start in range(0, max(length, 1), batch_size))


def normalize_rows(vectors: Matrix) -> Matrix:
    """Return the rows scaled to unit length. A zero row stays zero."""
    normalized: Matrix = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    return normalized


def hash_rows(vectors: Matrix) -> Hashes:
    """Return a pseudo-random 64-bit hash of each row's float32 bits. Saved models contain these hashes."""
    bits = np.ascontiguousarray(vectors, np.float32).view(np.uint32)
    multipliers = np.random.default_rng(0).integers(2**64, size=bits.shape[1], dtype=np.uint64) | 1
    return np.concatenate([bits[rows] @ multipliers for rows in generate_slices(len(bits))])


def normalize_weights(weights: Any, axis: int = -1) -> Any:
    """Return dense or sparse ``weights`` scaled to sum to 1 along ``axis``. An all-zero slice stays zero."""
    return weights * np.expand_dims(1 / weights.sum(axis=axis).clip(1e-30), axis)
