from pathlib import Path

import numpy as np
import pytest

from tagsmith.features.descriptors.region_options import CHOICES, RegionOptions
from tagsmith.features.descriptors.regions import extract_region_features, segment_image
from tagsmith.features.specs import REGIONS
from tagsmith.photos.decode import decode_square
from tests.features.descriptors.inputs import ASTRONAUT_IMAGE, BLACK_IMAGE, COLUMNS, NOISE_IMAGE, ROWS, WHITE_IMAGE

RELEASED_FEATURES_PATH = Path(__file__).parents[2] / "released/regions-astronaut.npy"


def test_default_features_match_released_values():
    np.testing.assert_allclose(extract_region_features(ASTRONAUT_IMAGE), np.load(RELEASED_FEATURES_PATH), atol=1e-3)


def test_regions_match_objects_in_extent_colour_position_and_size():
    objects = np.where(np.hypot(ROWS - 40, COLUMNS - 90) < 20, 2, ROWS > 80)
    image = np.array([[90, 150, 250], [30, 120, 30], [250, 0, 0]], np.uint8)[objects]
    regions = segment_image(image)
    for label in np.unique(regions):
        assert np.bincount(objects[regions == label]).max() > 0.97 * (regions == label).sum()

    disc_features = extract_region_features(image)[regions[40, 90]]
    np.testing.assert_allclose(disc_features[3:6], [250 / 255, 0, 0], atol=0.02)
    np.testing.assert_allclose(disc_features[24:26], [40 / 128, 90 / 128], atol=0.01)
    assert disc_features[-1] ** 2 == pytest.approx((objects == 2).mean(), rel=0.05)


def test_images_have_one_to_ten_regions_with_finite_features(sample_paths):
    photos = [decode_square(str(path), REGIONS.image_size) for path in sample_paths.values()]
    for image in [NOISE_IMAGE, BLACK_IMAGE, WHITE_IMAGE, *photos]:
        features = extract_region_features(image)
        assert features.shape in [(region_count, REGIONS.width) for region_count in range(1, 11)]
        assert np.isfinite(features.astype(np.float16)).all()


def test_segmenters_are_deterministic_and_distinct():
    first_run, second_run = (
        [segment_image(ASTRONAUT_IMAGE, RegionOptions.from_string(name)).tobytes() for name in CHOICES["segmenter"]]
        for _ in range(2)
    )
    assert first_run == second_run
    assert len(set(first_run)) == 4
