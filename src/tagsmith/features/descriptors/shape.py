"""Shape descriptors of regions (Kang 2007, section 2.1.3). Each takes a label map and returns one row per region."""

# mypy: allow-untyped-calls

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import find_objects, morphological_gradient
from skimage.measure import find_contours, moments_central, moments_hu, moments_normalized

from tagsmith.features.descriptors.label_maps import (
    FloatArray,
    IndexArray,
    compute_area_fractions,
    compute_label_means,
    compute_label_means_and_stds,
    make_coordinate_grid,
)

type Contour = NDArray[np.complex128]

FOURIER_HARMONICS = [-4, -3, -2, -1, 2, 3, 4, 5]

_HU_POLYNOMIAL_DEGREES = np.array([1, 2, 2, 2, 4, 3, 4])
_CONTOUR_SAMPLE_COUNT = 128


def compute_region_sizes(regions: IndexArray) -> FloatArray:
    """Return the square root of the region's fraction of the image."""
    return np.sqrt(compute_area_fractions(regions))[:, None]


def compute_outline_features(regions: IndexArray) -> FloatArray:
    """Return the standard deviations of the row and column coordinates, and the border length relative to the size."""
    _, coordinate_stds = compute_label_means_and_stds(regions, make_coordinate_grid(len(regions)))
    is_border = morphological_gradient(regions, 3) > 0
    border_fractions = compute_label_means(regions, is_border.astype(np.float32))
    return np.hstack([coordinate_stds, border_fractions * compute_region_sizes(regions)])


def compute_hu_moments(regions: IndexArray) -> FloatArray:
    """Return Hu's seven invariants. One that is a polynomial of degree n in the moments is reduced to its n-th root."""
    invariants = np.array([moments_hu(moments_normalized(moments_central(mask))) for mask in _crop_masks(regions)])
    signed_roots: FloatArray = np.sign(invariants) * np.abs(invariants) ** (1 / _HU_POLYNOMIAL_DEGREES)
    return signed_roots


def compute_fourier_descriptors(regions: IndexArray) -> FloatArray:
    """Return the amplitudes of the outer contour's ``FOURIER_HARMONICS``, relative to harmonic 1 (a circle)."""
    spectra = np.abs(np.fft.fft([_resample_contour(_find_outer_contour(mask)) for mask in _crop_masks(regions)]))
    amplitudes: FloatArray = spectra[:, FOURIER_HARMONICS] / spectra[:, [1]]
    return amplitudes


def _crop_masks(regions: IndexArray) -> list[FloatArray]:
    """Return each region's mask within its bounding box, padded by one pixel so that its contours are closed."""
    return [np.pad(regions[box] == label, 1).astype(float) for label, box in enumerate(find_objects(regions + 1))]


def _find_outer_contour(mask: FloatArray) -> Contour:
    """Return the contour that encloses the largest area, as complex points in anticlockwise order."""
    contours = [points[:, 0] + 1j * points[:, 1] for points in find_contours(mask, 0.5)]
    signed_areas = np.array([np.vdot(contour[:-1], contour[1:]).imag for contour in contours])
    largest_index = np.abs(signed_areas).argmax()
    outer_contour: Contour = contours[largest_index][:: 1 if signed_areas[largest_index] > 0 else -1]
    return outer_contour


def _resample_contour(contour: Contour) -> Contour:
    """Return points that are evenly spaced by arc length."""
    arc_lengths = np.abs(np.diff(contour, prepend=contour[0])).cumsum()
    sample_lengths = np.linspace(0, arc_lengths[-1], _CONTOUR_SAMPLE_COUNT, endpoint=False)
    points: Contour = np.interp(sample_lengths, arc_lengths, contour)
    return points
