import numpy as np
import pytest
from skimage import data
from skimage.feature import graycomatrix, graycoprops

from tagsmith.features.descriptors.glcm import GLCM_PROPERTIES, compute_glcm_features
from tests.features.descriptors.inputs import L_SHAPE_VERTICES, draw_polygon


@pytest.mark.parametrize("label", [0, 1])
@pytest.mark.parametrize(("distance_index", "distance"), [(0, 1), (1, 3)])
def test_features_match_scikit_image_on_masked_region(label, distance_index, distance):
    grey_levels = data.camera()[100:228, 200:328] // 16
    regions = draw_polygon(64 + 50j + 30 * L_SHAPE_VERTICES)
    features = compute_glcm_features(regions, (grey_levels + 0.5) * 100 / 16).reshape(2, len(GLCM_PROPERTIES), -1)

    masked = np.where(regions == label, grey_levels, 16)  # level 16 marks the other region, and is dropped below
    axial = graycomatrix(masked, [distance], [0, np.pi / 2], 17, symmetric=True)
    diagonal = graycomatrix(masked, [distance * np.sqrt(2)], [np.pi / 4, 3 * np.pi / 4], 17, symmetric=True)
    matrix = (axial + diagonal)[:16, :16].sum(axis=3, keepdims=True)
    contrast, *other_properties = (graycoprops(matrix, name).item() for name in GLCM_PROPERTIES)
    np.testing.assert_allclose(features[label, :, distance_index], [np.log1p(contrast), *other_properties])
