"""Kang's region features: a segmentation, with the colour, texture, position, shape and size of each region."""

import numpy as np
from numpy.typing import NDArray
from skimage.color import rgb2lab

from tagsmith.features.descriptors import colour, shape
from tagsmith.features.descriptors.gabor import compute_gabor_features
from tagsmith.features.descriptors.glcm import compute_glcm_features
from tagsmith.features.descriptors.label_maps import FloatArray, IndexArray, compute_label_means, make_coordinate_grid
from tagsmith.features.descriptors.normalized_cuts import segment_by_normalized_cuts
from tagsmith.features.descriptors.region_options import DEFAULT_REGION_OPTIONS, RegionOptions
from tagsmith.features.descriptors.tamura import compute_tamura_features

_COLOUR_DESCRIPTORS = {
    "mean": colour.compute_colour_moments,
    "histogram": colour.compute_colour_histogram,
    "layout": colour.compute_colour_layout,
}
_TEXTURE_DESCRIPTORS = {
    "gabor": compute_gabor_features,
    "glcm": compute_glcm_features,
    "tamura": compute_tamura_features,
}
_SHAPE_DESCRIPTORS = {
    "outline": shape.compute_outline_features,
    "moments": shape.compute_hu_moments,
    "fourier": shape.compute_fourier_descriptors,
}


def segment_image(image: NDArray[np.uint8], options: RegionOptions = DEFAULT_REGION_OPTIONS) -> IndexArray:
    """Return the label map of a square RGB image: each pixel's row in the result of ``extract_region_features``."""
    return _segment_lab_image(rgb2lab(image / np.float32(255)), options.segmenter)


def extract_region_features(
    image: NDArray[np.uint8], options: RegionOptions = DEFAULT_REGION_OPTIONS, regions: IndexArray | None = None
) -> NDArray[np.float32]:
    """Return one row per region of a square RGB image: its colour, texture, position, shape and size, in that order.

    Args:
        regions: The result of ``segment_image``, if it has been computed already.
    """
    rgb = image / np.float32(255)
    lab = rgb2lab(rgb)
    if regions is None:
        regions = _segment_lab_image(lab, options.segmenter)
    images_by_space = {
        name: lab if name == "lab" else colour.COLOUR_SPACES[name].from_rgb(rgb) for name in options.colour_spaces
    }
    columns = [
        *(_COLOUR_DESCRIPTORS[name](regions, images_by_space) for name in options.colour),
        *(_TEXTURE_DESCRIPTORS[name](regions, lab[..., 0]) for name in options.texture),
        compute_label_means(regions, make_coordinate_grid(len(regions))),
        *(_SHAPE_DESCRIPTORS[name](regions) for name in options.shape),
        shape.compute_region_sizes(regions),
    ]
    return np.hstack(columns, dtype=np.float32)


def _segment_lab_image(lab: FloatArray, segmenter: str) -> IndexArray:
    if segmenter == "ncut":
        return segment_by_normalized_cuts(lab)
    from tagsmith.features.descriptors.pixel_clustering import segment_by_clustering  # scikit-learn is slow to import

    return segment_by_clustering(lab, segmenter)
