import numpy as np
import pytest

from tagsmith.features.descriptors.colour import COLOUR_SPACES, compute_colour_histogram, compute_colour_layout
from tagsmith.features.descriptors.region_options import RegionOptions
from tagsmith.features.descriptors.regions import extract_region_features
from tests.features.descriptors.inputs import COLUMNS, LEFT_RIGHT_REGIONS, ROWS, SINGLE_REGION


@pytest.mark.parametrize(
    ("space", "expected"), [("rgb", [1, 0, 0]), ("lab", [53.24, 80.09, 67.20]), ("luv", [53.24, 175.01, 37.76])]
)
def test_mean_of_red_region_has_standard_coordinates(space, expected):
    image = np.array([[255, 0, 0], [0, 0, 0]], np.uint8)[LEFT_RIGHT_REGIONS]
    features = extract_region_features(image, RegionOptions.from_string(space), LEFT_RIGHT_REGIONS)
    np.testing.assert_allclose(features[0, :3], expected, atol=0.05)


@pytest.mark.parametrize("space", COLOUR_SPACES)
def test_histogram_of_bin_centres_matches_numpy(space):
    first, last = np.array([COLOUR_SPACES[space].first_bin_centres, COLOUR_SPACES[space].last_bin_centres])
    bin_indices = np.random.default_rng(0).choice(3, (128, 128, 3), p=[0.6, 0.3, 0.1]) * [1, 1, 0] + [0, 0, 2]
    bin_indices[ROWS < 20, 1:] = 1
    histograms = compute_colour_histogram(LEFT_RIGHT_REGIONS, {space: first + (last - first) * bin_indices / 2}) ** 2
    for label in (0, 1):
        counts, _ = np.histogramdd(bin_indices[label == LEFT_RIGHT_REGIONS], 3, [(0, 2)] * 3)
        np.testing.assert_allclose(histograms[label], counts.ravel() / counts.sum(), atol=1e-5)


def test_histogram_interpolates_between_bins_and_clips_outside_them():
    image = np.full((128, 128, 3), [0.2, 0, 1])
    histogram = compute_colour_histogram(SINGLE_REGION, {"rgb": image}).reshape(3, 3, 3) ** 2
    np.testing.assert_allclose(histogram[:, 0, 2], [0.75, 0.25, 0], atol=1e-5)


def test_layout_has_colours_of_adjacent_regions():
    regions = np.select([ROWS < 40, ROWS >= 90, COLUMNS < 40, COLUMNS >= 90], [1, 2, 3, 4])
    colours = np.random.default_rng(0).random((5, 3))
    layouts = compute_colour_layout(regions, {"rgb": colours[regions]}).reshape(5, 5, 3)
    np.testing.assert_allclose(layouts[0], colours, atol=1e-5)
    np.testing.assert_allclose(layouts[3], colours[[3, 1, 2, 3, 0]], atol=1e-5)
