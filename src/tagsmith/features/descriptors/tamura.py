"""Tamura's six perceptual texture descriptors (Kang 2007, section 2.1.2)."""

import numpy as np
from scipy.ndimage import prewitt, uniform_filter

from tagsmith.features.descriptors.label_maps import (
    FloatArray,
    IndexArray,
    compute_label_means,
    compute_label_means_and_stds,
)

_WINDOW_SIZES_PIXELS = np.array([1, 2, 4, 8, 16])
_MIN_EDGE_MAGNITUDE = 2.0  # in units of lightness
_CONTINUITY_DISTANCE_PIXELS = 4
_TILE_SIZE_PIXELS = 32


def compute_tamura_features(regions: IndexArray, lightness: FloatArray) -> FloatArray:
    """Return each region's coarseness, contrast, directionality, line-likeness, regularity and roughness.

    Directionality is the length of the mean edge direction vector, instead of Tamura's sharpness of histogram peaks.
    Regularity is 1 minus the mean relative standard deviation of the first four descriptors across the region's tiles.
    Roughness is coarseness plus contrast.

    Args:
        lightness: CIELAB lightness, from 0 to 100.
    """
    lightness = lightness.astype(float)
    pixel_features = np.dstack([_compute_pixel_coarseness(lightness), *_compute_edge_features(lightness)])
    primary_features = _compute_primary_features(regions, lightness, pixel_features)

    tile_rows, tile_columns = np.indices(regions.shape) // _TILE_SIZE_PIXELS
    _, tiles = np.unique((regions * len(regions) + tile_rows) * len(regions) + tile_columns, return_inverse=True)
    tile_features = _compute_primary_features(tiles, lightness, pixel_features)
    means, stds = compute_label_means_and_stds(regions, tile_features[tiles])
    # Directionality and line-likeness are not divided by their means, which may be 0: they are at most 1 already.
    scales = np.column_stack([means[:, :2] + 1e-3, np.ones((len(means), 2))])
    regularity = 1 - (stds / scales).mean(axis=1)
    roughness = primary_features[:, 0] + primary_features[:, 1]
    return np.column_stack([primary_features, regularity, roughness])


def _compute_primary_features(labels: IndexArray, lightness: FloatArray, pixel_features: FloatArray) -> FloatArray:
    """Return each label's coarseness, contrast, directionality and line-likeness."""
    coarseness, edge_fraction, cosine, sine, continuity = compute_label_means(labels, pixel_features).T
    squares = np.square(lightness - compute_label_means(labels, lightness)[labels, 0])
    variance, fourth_moment = compute_label_means(labels, np.dstack([squares, squares * squares])).T
    contrast = variance / fourth_moment.clip(1e-12) ** 0.25  # standard deviation / kurtosis ** 0.25
    edge_fraction = edge_fraction.clip(1e-9)
    return np.column_stack([coarseness, contrast, np.hypot(cosine, sine) / edge_fraction, continuity / edge_fraction])


def _compute_pixel_coarseness(lightness: FloatArray) -> FloatArray:
    """Return the window size that maximizes the difference between the means on opposite sides of each pixel."""
    differences = []
    for window_size in _WINDOW_SIZES_PIXELS:
        means = np.pad(uniform_filter(lightness, window_size), window_size, "edge")
        starts = window_size // 2, window_size, window_size // 2 + window_size
        before, centre, after = (slice(start, start + len(lightness)) for start in starts)
        vertical = np.abs(means[after, centre] - means[before, centre])
        horizontal = np.abs(means[centre, after] - means[centre, before])
        differences.append(np.maximum(vertical, horizontal) + 1e-6 * window_size)  # the larger window wins a tie
    best_sizes: FloatArray = _WINDOW_SIZES_PIXELS[np.argmax(differences, axis=0)].astype(float)
    return best_sizes


def _compute_edge_features(lightness: FloatArray) -> list[FloatArray]:
    """Return four channels: the edge mask, the cosine and sine of twice the edge's angle, and its continuity.

    Continuity is the cosine between the doubled angles at a pixel and at a pixel further along its edge.
    """
    row_gradient, column_gradient = (prewitt(lightness, axis) / 3 for axis in (0, 1))
    magnitude = np.hypot(row_gradient, column_gradient).clip(1e-9)
    is_edge = magnitude >= _MIN_EDGE_MAGNITUDE
    # Squaring doubles the angle, so the opposite gradients on the two sides of a line get the same direction.
    direction = np.square((column_gradient + 1j * row_gradient) / magnitude) * is_edge
    offsets = _CONTINUITY_DISTANCE_PIXELS * np.array([column_gradient, -row_gradient]) / magnitude
    rows, columns = np.rint(np.indices(lightness.shape) + offsets).astype(np.intp).clip(0, len(lightness) - 1)
    continuity = (direction * direction[rows, columns].conj()).real
    return [is_edge.astype(float), direction.real, direction.imag, continuity]
