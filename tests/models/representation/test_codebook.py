import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tagsmith import TagsmithError
from tagsmith.models.base.estimator import TrainingData
from tagsmith.models.base.inputs import as_bags
from tagsmith.models.representation.codebook import Codebook, clear_codebook_cache
from tagsmith.models.translation.ibm_model1 import TranslationModel
from tagsmith.tagger.model_spec import ModelSpec


def test_regions_are_assigned_to_the_nearest_standardised_centre(bag_data):
    bags = bag_data.X[:100]
    codebook, regions = Codebook(12).fit(bags), np.vstack(bags)
    nearest = cdist((bags[0] - regions.mean(axis=0)) / regions.std(axis=0), codebook.centres_).argmin(axis=1)
    assert codebook.count_visual_words(bags).toarray()[0].tolist() == np.bincount(nearest, minlength=12).tolist()


def test_counts_are_invariant_to_feature_scale(bag_data):
    original = bag_data.X[:100]
    rescaled = as_bags(bag * [1024, 1, 1, 1, 1, 1] for bag in original)
    expected, actual = (Codebook(12).fit(bags).count_visual_words(bags).toarray() for bags in (original, rescaled))
    np.testing.assert_array_equal(actual, expected)


def test_codebook_is_deterministic_and_ignores_untagged_photos(bag_data):
    X, Y = bag_data
    expected = TranslationModel(codebook_size=12).fit(X[:100], Y[:100]).codebook_.centres_
    clear_codebook_cache()
    actual = TranslationModel(codebook_size=12).fit(X, Y * (np.arange(600) < 100)[:, None]).codebook_.centres_
    np.testing.assert_allclose(actual, expected, atol=1e-5)


def test_count_visual_words_rejects_mismatched_or_negative_input(bag_data):
    bags, counts = bag_data.X[:20], np.ones((20, 6))
    with pytest.raises(ValueError, match="expected bags of regions, got a matrix"):
        Codebook(4).fit(bags).count_visual_words(counts)
    with pytest.raises(ValueError, match="expected counts, got bags of regions"):
        Codebook(4).fit(counts).count_visual_words(bags)
    with pytest.raises(ValueError, match="non-negative visual word counts, got -1"):
        Codebook(4).fit(counts).count_visual_words(-counts)


def test_auto_selects_the_smallest_size_that_covers_all_prototypes(recording_reporter):
    rng, prototypes = np.random.default_rng(0), np.arange(240) % 80
    X = as_bags(rng.normal(size=(80, 1, 8))[prototypes] + 0.01 * rng.normal(size=(240, 2, 8)))
    Y = sum(np.eye(80)[rng.permutation(80)[prototypes]] for _ in range(5)) > 0
    model_spec = ModelSpec.from_options("cooccurrence", settings={"codebook_size": "Auto"})
    settings = model_spec.select_settings(TrainingData.from_arrays(X, Y), [], None, recording_reporter)
    assert settings["codebook_size"] == 100


def test_auto_is_rejected_for_a_setting_without_a_grid():
    with pytest.raises(TagsmithError, match="power has no standard values"):
        ModelSpec.from_options("tm", settings={"power": "auto"})
