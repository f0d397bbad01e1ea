"""The superpixel graph from which every segmenter builds its regions, and the limits on those regions."""

import numpy as np
from skimage.segmentation import slic

from tagsmith.features.descriptors.label_maps import FloatArray, IndexArray, compute_label_means

MAX_REGION_COUNT = 10
MIN_REGION_AREA_FRACTION = 0.025

_SUPERPIXEL_COUNT = 120
_SLIC_COMPACTNESS_LAB = 12
_SLIC_ITERATIONS = 4
_COLOUR_BANDWIDTH_LAB = 14.0
_SIMILARITY_OFFSET = 1e-3  # keeps adjacent superpixels connected, however much their colours differ


def compute_superpixels(lab: FloatArray) -> IndexArray:
    """Return the label map of the SLIC superpixels of a CIELAB image."""
    compactness = _SLIC_COMPACTNESS_LAB / max(float(np.ptp(lab)), 1)  # slic rescales the colours to [0, 1]
    superpixels: IndexArray = slic(
        lab, _SUPERPIXEL_COUNT, compactness, max_num_iter=_SLIC_ITERATIONS, convert2lab=False, start_label=0
    )
    return superpixels


def compute_affinity(lab: FloatArray, superpixels: IndexArray) -> FloatArray:
    """Return the symmetric affinity matrix of the superpixels, with 1 on the diagonal.

    The affinity of two superpixels is the length of their common border times a Gaussian kernel of their mean colours.
    """
    colours = compute_label_means(superpixels, lab)
    count = len(colours)
    vertical_pairs = superpixels[1:] * count + superpixels[:-1]
    horizontal_pairs = superpixels[:, 1:] * count + superpixels[:, :-1]
    pair_codes = np.concatenate([vertical_pairs, horizontal_pairs], axis=None)
    border_lengths = np.bincount(pair_codes, minlength=count * count).reshape(count, count)
    similarity = np.exp(-np.square(colours[:, None] - colours).sum(axis=2) / _COLOUR_BANDWIDTH_LAB**2)
    affinity: FloatArray = (border_lengths + border_lengths.T) * (similarity + _SIMILARITY_OFFSET)
    np.fill_diagonal(affinity, 1)
    return affinity
