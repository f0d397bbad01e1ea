from dataclasses import replace

import numpy as np
import pytest

from tagsmith.features.descriptors.region_options import RegionOptions
from tagsmith.features.descriptors.regions import extract_region_features
from tagsmith.features.specs import get_feature_spec
from tagsmith.tagger.model_spec import ModelSpec
from tests.features.descriptors.inputs import ASTRONAUT_IMAGE, DESCRIPTOR_OPTIONS, LEFT_RIGHT_REGIONS


@pytest.mark.parametrize("option", DESCRIPTOR_OPTIONS)
def test_features_have_declared_width_with_colour_columns_first(option):
    options = RegionOptions.from_string(option)
    features = extract_region_features(ASTRONAUT_IMAGE, options, LEFT_RIGHT_REGIONS)
    assert features.shape == (2, get_feature_spec(f"regions:{option}").width)
    without_colour = extract_region_features(ASTRONAUT_IMAGE, replace(options, colour=()), LEFT_RIGHT_REGIONS)
    np.testing.assert_array_equal(features[:, options.colour_width :], without_colour)


@pytest.mark.parametrize(("features", "expected_width"), [("regions:luv,histogram", 27), ("regions:layout,glcm", 30)])
def test_cotraining_receives_colour_width(features, expected_width):
    assert ModelSpec.from_options("cotraining", features).build_scorer({}, [], None).colour_values == expected_width
