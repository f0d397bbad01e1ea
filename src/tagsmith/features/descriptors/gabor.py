"""Gabor energy at 3 scales and 4 orientations."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from tagsmith.features.descriptors.label_maps import FloatArray, IndexArray, compute_label_means

_FREQUENCIES_CYCLES_PER_PIXEL = (0.36, 0.18, 0.09)
_ORIENTATIONS_RADIANS = np.arange(4) * np.pi / 4
_RELATIVE_BANDWIDTH = 0.3  # a filter's standard deviation over its frequency, which makes it one octave wide
_MAX_EXPONENT = 30
_PADDING_PIXELS = 16
_LOG_OFFSET = 0.3


def compute_gabor_energy(lightness: FloatArray) -> NDArray[np.float32]:
    """Return the magnitude of each filter's response to a square image, with shape (rows, columns, filters)."""
    # The FFT convolves circularly, so without padding opposite edges would affect each other.
    padded = np.pad(lightness - lightness.mean(), _PADDING_PIXELS, "reflect")
    responses = fft.ifft2(fft.fft2(padded) * _build_filter_bank(len(padded)), overwrite_x=True)
    interior = slice(_PADDING_PIXELS, -_PADDING_PIXELS)
    energy: NDArray[np.float32] = np.abs(responses[:, interior, interior]).transpose(1, 2, 0)
    return energy


def compress_energy(mean_energy: FloatArray) -> FloatArray:
    """Return the logarithm of ``mean_energy``, with an offset that keeps it finite in areas without texture."""
    log_energy: FloatArray = np.log(mean_energy + _LOG_OFFSET)
    return log_energy


def compute_gabor_features(regions: IndexArray, lightness: FloatArray) -> FloatArray:
    """Return the logarithm of each filter's mean energy in each region."""
    return compress_energy(compute_label_means(regions, compute_gabor_energy(lightness)))


@cache
def _build_filter_bank(image_size: int) -> NDArray[np.float32]:
    """Return each filter's spectrum, a Gaussian centred on its frequency and orientation."""
    vertical, horizontal = np.meshgrid(fft.fftfreq(image_size), fft.fftfreq(image_size), indexing="ij")
    squared_distances = [
        (horizontal / frequency - np.cos(angle)) ** 2 + (vertical / frequency - np.sin(angle)) ** 2
        for frequency in _FREQUENCIES_CYCLES_PER_PIXEL
        for angle in _ORIENTATIONS_RADIANS
    ]
    exponents = np.array(squared_distances, np.float32) / (2 * _RELATIVE_BANDWIDTH**2)
    spectra: NDArray[np.float32] = np.exp(-np.minimum(exponents, _MAX_EXPONENT))
    return spectra
