import numpy as np
import pytest
from skimage.measure import regionprops

from tagsmith.features.descriptors.shape import FOURIER_HARMONICS, compute_fourier_descriptors, compute_hu_moments
from tests.features.descriptors.inputs import L_SHAPE_VERTICES, draw_polygon

L_SHAPE_REGIONS = draw_polygon(60 + 40j + 30 * L_SHAPE_VERTICES)


@pytest.mark.parametrize("compute_descriptor", [compute_hu_moments, compute_fourier_descriptors])
def test_descriptor_is_invariant_to_translation_scale_and_rotation(compute_descriptor):
    expected = compute_descriptor(L_SHAPE_REGIONS)[1]
    for centre, scale, angle in [(40 + 70j, 20, 0), (64 + 64j, 25, 0.7), (64 + 64j, 22, 4)]:
        regions = draw_polygon(centre + scale * np.exp(1j * angle) * L_SHAPE_VERTICES)
        np.testing.assert_allclose(compute_descriptor(regions)[1], expected, atol=0.015)

    quadrilateral = draw_polygon(60 + 40j + 30 * L_SHAPE_VERTICES[[0, 1, 2, 5]])
    assert np.abs(compute_descriptor(quadrilateral)[1] - expected).max() > 0.04


def test_hu_moments_match_scikit_image():
    roots = compute_hu_moments(L_SHAPE_REGIONS)
    invariants = np.sign(roots) * np.abs(roots) ** [1, 2, 2, 2, 4, 3, 4]
    expected = [region.moments_hu for region in regionprops(L_SHAPE_REGIONS + 1)]
    np.testing.assert_allclose(invariants, expected, atol=1e-12)


def test_reflection_negates_only_last_hu_moment():
    expected = compute_hu_moments(L_SHAPE_REGIONS) * [1, 1, 1, 1, 1, 1, -1]
    np.testing.assert_allclose(compute_hu_moments(L_SHAPE_REGIONS[::-1]), expected, atol=1e-6)


@pytest.mark.parametrize("side_count", [3, 4, 60])
def test_fourier_descriptors_of_regular_polygon_with_hole_match_analytic_series(side_count):
    regions = draw_polygon(64 + 64j + 55 * np.exp(2j * np.pi * (np.arange(side_count) + 0.1) / side_count))
    regions[60:70, 60:70] = 2
    expected = [((harmonic - 1) % side_count == 0) / harmonic**2 for harmonic in FOURIER_HARMONICS]
    np.testing.assert_allclose(compute_fourier_descriptors(regions)[1], expected, atol=0.015)
