import numpy as np
import pytest
from skimage import measure

from tagsmith.features.descriptors.region_options import RegionOptions
from tagsmith.features.descriptors.regions import extract_region_features, segment_image
from tests.features.descriptors.inputs import (
    ASTRONAUT_IMAGE,
    BLACK_IMAGE,
    COLUMNS,
    DESCRIPTOR_OPTIONS,
    NOISE_IMAGE,
    ROWS,
    WHITE_IMAGE,
)

pytestmark = pytest.mark.parametrize("segmenter", ["kmeans", "em", "meanshift"])


def test_recovers_objects_and_separates_disconnected_objects_of_one_colour(segmenter):
    disc_distances = [np.hypot(ROWS - 40, COLUMNS - centre_column) for centre_column in (30, 96)]
    objects = np.select([disc_distances[0] < 18, disc_distances[1] < 18, ROWS > 84], [2, 3, 1])
    colours = np.array([[90, 150, 240], [30, 120, 30], [240, 10, 10], [240, 10, 10]])
    image = np.uint8(colours[objects] + np.random.default_rng(0).integers(-9, 9, (128, 128, 3)))

    regions = segment_image(image, RegionOptions.from_string(segmenter))

    majority_objects = np.array([np.bincount(objects[regions == label]).argmax() for label in np.unique(regions)])
    assert (majority_objects[regions] == objects).mean() > 0.98
    assert [len(np.unique(regions[distances < 14])) for distances in disc_distances] == [1, 1]


def test_regions_are_connected_within_limits_and_have_finite_features(segmenter):
    options = RegionOptions.from_string(",".join([segmenter, *DESCRIPTOR_OPTIONS]))
    checkerboard = np.uint8(np.dstack([(ROWS + COLUMNS) % 2 * 255] * 3))
    for image in (ASTRONAUT_IMAGE, NOISE_IMAGE, checkerboard, BLACK_IMAGE, WHITE_IMAGE):
        regions = segment_image(image, options)
        assert measure.label(regions + 1).max() == regions.max() + 1 <= 10
        assert np.bincount(regions.ravel()).min() >= 0.025 * regions.size
        assert np.isfinite(extract_region_features(image, options, regions).astype(np.float16)).all()
