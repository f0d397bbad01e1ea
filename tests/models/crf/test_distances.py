import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import jensenshannon

from tagsmith.models.base.estimator import TrainingData
from tagsmith.models.base.inputs import validate_features
from tagsmith.models.crf.distances import GoogleDistance
from tagsmith.models.crf.flickr import FlickrDistance


def compute_distance(model, first, second):
    return model.compute_distances(np.array([first]), np.array([second]))[0]


def test_google_distance_is_symmetric_and_matches_its_formula():
    Y = np.zeros((10_000, 3), int)
    Y[:2000, 0], Y[1500:2500, 1], Y[:, 2] = 1, 1, 1
    model = GoogleDistance().fit(TrainingData.from_arrays(np.zeros((10_000, 1)), Y))
    assert compute_distance(model, 0, 1) == compute_distance(model, 1, 0)
    assert compute_distance(model, 0, 1) == pytest.approx(np.log(2000 / 500) / np.log(10), abs=0.002)


def test_flickr_distance_with_one_topic_is_the_jensen_shannon_distance(count_data):
    X, Y = sparse.csr_array(count_data.X[:150]), count_data.Y[:150]
    model = FlickrDistance(looks=1).fit(TrainingData.from_arrays(X, Y))
    assert compute_distance(model, 5, 6) == pytest.approx(jensenshannon(Y[:, 5] @ X, Y[:, 6] @ X, base=2), abs=0.01)


def test_flickr_trigrams_distinguish_spatial_layouts():
    """All three words have the same unigram counts. Two have horizontal stripes, and one has vertical stripes."""
    stripes = np.indices((6, 6))[0] % 2
    X, Y = np.array([stripes, stripes, stripes.T] * 10).reshape(30, 36, 1), np.tile(np.eye(3), (10, 1))
    model = FlickrDistance(alphabet=2).fit(TrainingData.from_arrays(validate_features(X), Y))
    assert compute_distance(model, 0, 1) < 0.15
    assert compute_distance(model, 0, 2) > 0.8
