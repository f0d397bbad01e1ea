import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.stats import kurtosis

from tagsmith.features.descriptors.tamura import compute_tamura_features
from tests.features.descriptors.inputs import COLUMNS, LEFT_RIGHT_REGIONS, ROWS, SINGLE_REGION

GAUSSIAN_NOISE = np.random.default_rng(0).normal(size=(128, 128))
FEATURE_NAMES = "coarseness", "contrast", "directionality", "line-likeness", "regularity", "roughness"


def compute_named_features(lightness):
    return dict(zip(FEATURE_NAMES, compute_tamura_features(SINGLE_REGION, lightness)[0], strict=True))


def make_checkerboard(square_size):
    return 30.0 + 40 * ((ROWS // square_size + COLUMNS // square_size) % 2)


def test_coarseness_increases_with_texture_scale():
    textures = [50 + 30 * gaussian_filter(GAUSSIAN_NOISE, sigma) for sigma in (0, 1, 2, 4)]
    assert (np.diff([compute_named_features(texture)["coarseness"] for texture in textures]) > 1).all()
    assert compute_named_features(make_checkerboard(1))["coarseness"] == pytest.approx(1, abs=0.1)


def test_contrast_and_roughness_match_their_definitions():
    lightness = 20 + 10 * np.abs(GAUSSIAN_NOISE) * (1 + LEFT_RIGHT_REGIONS)
    expected_contrast = [half.std() / kurtosis(half, None, fisher=False) ** 0.25 for half in np.hsplit(lightness, 2)]
    coarseness, contrast, *_, roughness = compute_tamura_features(LEFT_RIGHT_REGIONS, lightness).T
    np.testing.assert_allclose(contrast, expected_contrast)
    np.testing.assert_allclose(roughness, coarseness + expected_contrast)


@pytest.mark.parametrize("angle", [0, 0.6, np.pi / 2, 2.3])
def test_stripes_are_directional_and_line_like(angle):
    features = compute_named_features(50 + 30 * np.sin(0.7 * (ROWS * np.cos(angle) + COLUMNS * np.sin(angle))))
    assert features["directionality"] > 0.9
    assert features["line-likeness"] > 0.9


def test_rings_are_line_like_but_not_directional():
    features = compute_named_features(50 + 30 * np.sin(0.7 * np.hypot(ROWS - 64, COLUMNS - 64)))
    assert features["directionality"] < 0.1
    assert features["line-likeness"] > 0.9


def test_noise_is_neither_directional_nor_line_like():
    features = compute_named_features(50 + 10 * GAUSSIAN_NOISE)
    assert features["directionality"] < 0.1
    assert features["line-likeness"] < 0.1


def test_mixed_texture_is_less_regular_than_its_components():
    textures = make_checkerboard(4), 50 + 2 * GAUSSIAN_NOISE
    assert min(compute_named_features(texture)["regularity"] for texture in textures) > 0.9
    assert compute_named_features(np.where(LEFT_RIGHT_REGIONS, *textures))["regularity"] < 0.75
