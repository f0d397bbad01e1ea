"""Colour descriptors of regions, in RGB, CIELAB or CIELUV (Kang 2007, section 2.1.1).

Each descriptor takes a label map and the image in one or more colour spaces, and returns one row per region.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from skimage.color import rgb2lab, rgb2luv  # type: ignore[attr-defined]

from tagsmith.features.descriptors.label_maps import (
    FloatArray,
    IndexArray,
    compute_label_means,
    compute_label_means_and_stds,
    shift_image,
)

type ImagesBySpace = Mapping[str, FloatArray]

_BINS_PER_CHANNEL = 3
_STRIP_WIDTH_PIXELS = 8
_STRIP_DIRECTIONS = (-1, 0), (1, 0), (0, -1), (0, 1)


class ColourSpace(NamedTuple):
    """A conversion from RGB in [0, 1], and the centres of each channel's first and last histogram bins."""

    from_rgb: Callable[[FloatArray], FloatArray]
    first_bin_centres: tuple[float, float, float]
    last_bin_centres: tuple[float, float, float]


# The bins span the colours that are common in photographs, which is a small part of each space.
COLOUR_SPACES = {
    "lab": ColourSpace(rgb2lab, (10, -25, -30), (90, 25, 30)),
    "rgb": ColourSpace(np.asarray, (0.1, 0.1, 0.1), (0.9, 0.9, 0.9)),
    "luv": ColourSpace(rgb2luv, (10, -30, -40), (90, 30, 40)),
}


def compute_colour_moments(regions: IndexArray, images: ImagesBySpace) -> FloatArray:
    """Return the mean of each channel, followed by the standard deviation of each channel."""
    return np.hstack(compute_label_means_and_stds(regions, np.dstack(list(images.values()))))


def compute_colour_histogram(regions: IndexArray, images: ImagesBySpace) -> FloatArray:
    """Return the square root of the normalized 3 x 3 x 3 histogram in each colour space.

    A pixel is distributed over the nearest bins by trilinear interpolation, so the result is continuous in its colour.
    """
    bin_indices = np.arange(_BINS_PER_CHANNEL, dtype=np.float32)[:, None]
    histograms = []
    for name, image in images.items():
        space = COLOUR_SPACES[name]
        first, last = np.array([space.first_bin_centres, space.last_bin_centres], np.float32)
        bin_coordinates = ((image.reshape(-1, 3) - first) / (last - first)).clip(0, 1).T * (_BINS_PER_CHANNEL - 1)
        channel_weights = np.maximum(1 - np.abs(bin_coordinates[:, None] - bin_indices), 0)
        bin_weights = channel_weights[0][:, None, None] * channel_weights[1][:, None] * channel_weights[2]
        histograms.append(compute_label_means(regions, bin_weights.reshape(_BINS_PER_CHANNEL**3, -1).T))
    sqrt_histograms: FloatArray = np.sqrt(np.hstack(histograms))
    return sqrt_histograms


def compute_colour_layout(regions: IndexArray, images: ImagesBySpace) -> FloatArray:
    """Return the mean colour of the region, and of the strips above, below, left and right of it.

    A strip that lies entirely outside the image takes the region's own mean.
    """
    channels = np.dstack(list(images.values()))
    region_means = compute_label_means(regions, channels)
    strip_means = []
    for row_step, column_step in _STRIP_DIRECTIONS:
        offset = row_step * _STRIP_WIDTH_PIXELS, column_step * _STRIP_WIDTH_PIXELS
        shifted_regions = shift_image(regions, *offset, fill_value=-1)
        in_strip = ((shifted_regions != regions) & (shifted_regions >= 0))[..., None].astype(np.float32)
        strip_fractions = compute_label_means(regions, in_strip)
        masked_means = compute_label_means(regions, in_strip * shift_image(channels, *offset, fill_value=0))
        strip_means.append(np.where(strip_fractions > 0, masked_means / strip_fractions.clip(1e-9), region_means))
    return np.hstack([region_means, *strip_means])
