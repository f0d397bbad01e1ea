"""Tian's block features: a grid of blocks, each with 24 colour values and 12 texture values."""

from itertools import product

import numpy as np
from numpy.typing import NDArray
from skimage.color import rgb2lab

from tagsmith.features.descriptors.gabor import compress_energy, compute_gabor_energy

_BLOCK_SIZE_PIXELS = 16
_CORRELOGRAM_DISTANCES_PIXELS = (1, 3, 5)

# The corners of a box in CIELAB that contains most of a photograph's pixels.
_PALETTE_LAB = np.array(list(product((25, 75), (-10, 10), (-10, 20))), np.float32)
_MEMBERSHIP_BANDWIDTHS_LAB = np.array([30, 12, 18], np.float32)


def extract_block_features(image: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Return the colour autocorrelogram and the Gabor energies of each block of a square RGB image, row by row."""
    lab = rgb2lab(image / np.float32(255))
    texture = compress_energy(_compute_block_means(compute_gabor_energy(lab[..., 0])))
    return np.hstack([compute_autocorrelogram(_compute_memberships(lab)), texture], dtype=np.float32)


def compute_autocorrelogram(memberships: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the colour autocorrelogram of each block, with shape (blocks, distances * colours).

    An entry is the probability that a pixel at that Manhattan distance from a pixel of the colour has the same colour.

    Args:
        memberships: Each pixel's membership in each colour, with shape (rows, columns, colours).
    """
    image_size, margin = len(memberships), max(_CORRELOGRAM_DISTANCES_PIXELS)
    padded = np.pad(memberships, ((margin, margin), (margin, margin), (0, 0)), "reflect")
    joint_probabilities = []
    for distance in _CORRELOGRAM_DISTANCES_PIXELS:
        neighbour_sums = np.zeros_like(memberships)
        for top, left in product(range(2 * margin + 1), repeat=2):
            if abs(top - margin) + abs(left - margin) == distance:
                neighbour_sums += padded[top : top + image_size, left : left + image_size]
        joint_probabilities.append(_compute_block_means(memberships * neighbour_sums) / (4 * distance))
    colour_probabilities = _compute_block_means(memberships) + 1e-6
    return np.hstack([joint / colour_probabilities for joint in joint_probabilities], dtype=np.float32)


def _compute_memberships(lab: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return each pixel's soft assignment to the palette. A hard assignment to 8 colours would lose most of its hue."""
    centres = _PALETTE_LAB / _MEMBERSHIP_BANDWIDTHS_LAB
    weights = np.exp((lab / _MEMBERSHIP_BANDWIDTHS_LAB) @ centres.T - np.square(centres).sum(axis=1) / 2)
    memberships: NDArray[np.float32] = weights / (weights @ np.ones((len(centres), 1), np.float32))
    return memberships


def _compute_block_means(channels: NDArray[np.float32]) -> NDArray[np.float32]:
    grid_size = len(channels) // _BLOCK_SIZE_PIXELS
    column_means = channels.reshape(grid_size, _BLOCK_SIZE_PIXELS, grid_size, _BLOCK_SIZE_PIXELS, -1).mean(axis=1)
    means: NDArray[np.float32] = column_means.mean(axis=2).reshape(grid_size * grid_size, -1)
    return means
