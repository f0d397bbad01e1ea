"""Array types and per-label statistics that the segmenters and the region descriptors share.

A label map is a 2-D array that gives each pixel the index of its region or superpixel, numbered from 0.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

type FloatArray = NDArray[np.floating[Any]]
type IndexArray = NDArray[np.intp]


def compute_label_means(labels: IndexArray, channels: FloatArray) -> FloatArray:
    """Return the mean of each channel over each label's pixels, with shape (labels, channels)."""
    flat_labels = labels.ravel()
    pixel_count = len(flat_labels)
    indicator = sparse.csc_array((np.ones(pixel_count, np.float32), flat_labels, np.arange(pixel_count + 1)))
    means: FloatArray = indicator @ channels.reshape(pixel_count, -1) / np.bincount(flat_labels)[:, None]
    return means


def compute_label_means_and_stds(labels: IndexArray, channels: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the mean and the standard deviation of each channel over each label's pixels."""
    means = compute_label_means(labels, channels)
    return means, np.sqrt(np.maximum(compute_label_means(labels, channels * channels) - means * means, 0))


def compute_area_fractions(labels: IndexArray) -> FloatArray:
    """Return the fraction of the pixels that has each label."""
    return np.bincount(labels.ravel()) / labels.size


def make_coordinate_grid(image_size: int) -> FloatArray:
    """Return each pixel's (row, column) in a square image, divided by ``image_size``."""
    return np.indices((image_size, image_size), np.float32).transpose(1, 2, 0) / image_size


def shift_image(image: NDArray[Any], row_offset: int, column_offset: int, fill_value: float) -> NDArray[Any]:
    """Return ``image[row + row_offset, column + column_offset]`` for each pixel, or ``fill_value`` if out of bounds."""
    margin = max(abs(row_offset), abs(column_offset))
    padded = np.pad(image, [(margin, margin)] * 2 + [(0, 0)] * (image.ndim - 2), constant_values=fill_value)
    return padded[margin + row_offset :, margin + column_offset :][: image.shape[0], : image.shape[1]]
