"""Texture descriptors from grey-level co-occurrence matrices (Kang 2007, section 2.1.2)."""

import math

import numpy as np
from skimage.feature import graycoprops

from tagsmith.features.descriptors.label_maps import FloatArray, IndexArray, shift_image

GLCM_PROPERTIES = "contrast", "homogeneity", "energy", "correlation", "entropy"

_GREY_LEVEL_COUNT = 16
_DISTANCES_PIXELS = 1, 3
_DIRECTIONS = (0, 1), (1, 1), (1, 0), (1, -1)


def compute_glcm_features(regions: IndexArray, lightness: FloatArray) -> FloatArray:
    """Return each of ``GLCM_PROPERTIES`` at each distance, over the pixel pairs that lie within each region.

    Contrast is returned as ``log(1 + contrast)``.

    Args:
        lightness: CIELAB lightness, from 0 to 100.
    """
    grey_levels = (lightness * (_GREY_LEVEL_COUNT / 100)).astype(np.intp).clip(0, _GREY_LEVEL_COUNT - 1)
    matrices = np.stack([_count_pairs(regions, grey_levels, distance) for distance in _DISTANCES_PIXELS], axis=-1)
    contrast, *other_properties = (
        graycoprops(matrices, name)  # type: ignore[no-untyped-call]
        for name in GLCM_PROPERTIES
    )
    return np.hstack([np.log1p(contrast), *other_properties])


def _count_pairs(regions: IndexArray, grey_levels: IndexArray, distance: int) -> IndexArray:
    """Return the co-occurrence counts over all eight directions, with shape (levels, levels, regions).

    scikit-image's ``graycomatrix`` would need one pass per region.
    """
    region_count = int(regions.max()) + 1
    shape = _GREY_LEVEL_COUNT, _GREY_LEVEL_COUNT, region_count
    flat_indices = []
    for row_step, column_step in _DIRECTIONS:
        offset = row_step * distance, column_step * distance
        in_same_region = shift_image(regions, *offset, fill_value=-1) == regions
        pair_codes = grey_levels * _GREY_LEVEL_COUNT + shift_image(grey_levels, *offset, fill_value=0)
        flat_indices.append((pair_codes * region_count + regions)[in_same_region])
    counts = np.bincount(np.concatenate(flat_indices), minlength=math.prod(shape)).reshape(shape)
    return counts + counts.transpose(1, 0, 2)
