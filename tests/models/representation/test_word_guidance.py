"""Tests of codebooks with a nonzero ``word_weight``."""

from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import adjusted_mutual_info_score, roc_auc_score

from tagsmith import Tagger
from tagsmith.models.base.inputs import as_bags
from tagsmith.models.representation.codebook import Codebook, clear_codebook_cache
from tagsmith.tagger.model_spec import ModelSpec

RELEASED_DIRECTORY = Path(__file__).parents[2] / "released"


def sample_photos(photo_count):
    """Return photos with one of 4 words. Two features encode the word, and ten form stronger, irrelevant clusters."""
    rng, words = np.random.default_rng(0), np.arange(photo_count) % 4
    signal = np.column_stack([np.cos(words * np.pi / 2), np.sin(words * np.pi / 2)])
    nuisance = rng.normal(size=(6, 10))[rng.integers(6, size=(photo_count, 5))]
    regions = np.dstack([signal[:, None].repeat(5, axis=1), nuisance]) + 0.2 * rng.normal(size=(photo_count, 5, 12))
    return as_bags(regions), np.eye(4)[words]


def build_model(method, **settings):
    settings = {"word_weight": 0.9, "similarity": "discrete"} | settings
    return ModelSpec.from_options(method, "regions").build_scorer(settings, [], None)


@pytest.mark.parametrize("unused_word_count", [0, 200])
def test_supervised_visual_words_predict_the_labels_of_unseen_photos(unused_word_count):
    X, Y = sample_photos(200)
    positives = sparse.csr_array(np.pad(Y[:100], [(0, 0), (unused_word_count, 0)]))
    regions, region_words = np.vstack(X[100:]), Y[100:].argmax(axis=1).repeat(5)
    unsupervised, supervised = (
        adjusted_mutual_info_score(region_words, Codebook(4, weight).fit(X[:100], positives).quantise_regions(regions))
        for weight in (0, 0.9)
    )
    assert unsupervised < 0.1
    assert supervised > 0.9


@pytest.mark.parametrize("method", ["cooccurrence", "tm", "rstm", "mmem", "plsa", "plsa-fusion", "cmrm", "clp"])
def test_word_weight_improves_each_method_deterministically(method):
    X, Y = sample_photos(200)
    settings = {"codebook_size": 4, "topics": 8, "visual_topics": 4, "agreement": 10}
    supervised = build_model(method, **settings).fit(X[:100], Y[:100])
    assert build_model(method, **settings, word_weight=0).fit(X[:100], Y[:100]).score(X[100:], Y[100:]) < 0.6
    assert supervised.score(X[100:], Y[100:]) > 0.9
    clear_codebook_cache()
    refitted = clone(supervised).fit(X[:100], Y[:100])
    np.testing.assert_allclose(refitted.decision_function(X), supervised.decision_function(X), atol=1e-5)


@pytest.mark.parametrize("method", ["tm", "cmrm", "clp"])
def test_codebook_does_not_leak_labels_into_held_out_scores(method):
    X, Y = as_bags(np.random.default_rng(0).normal(size=(120, 3, 100))), np.eye(4)[np.arange(120) % 4]
    rows, held_out = build_model(method, codebook_size=12).fit_held_out(X, Y)
    assert roc_auc_score(Y[rows], held_out) < 0.6


@pytest.mark.parametrize("method", ["tm", "cmrm"])
@pytest.mark.parametrize(("photo_count", "region_count", "word_count"), [(1, 5, 1), (2, 0, 2), (30, 5, 1), (30, 5, 30)])
def test_degenerate_training_data_gives_finite_scores(method, photo_count, region_count, word_count):
    X, Y = as_bags(np.ones((photo_count, region_count, 3))), np.eye(word_count)[np.arange(photo_count) % word_count]
    scores = build_model(method).fit(X, Y).decision_function([np.ones((2, 3)), np.ones((0, 3))])
    assert scores.shape == (2, word_count)
    assert np.isfinite(scores).all()


def test_word_weight_requires_labels():
    with pytest.raises(ValueError, match=r"word_weight=0\.5 requires positives"):
        Codebook(4, 0.5).fit(sample_photos(20)[0])


@pytest.mark.parametrize("method", ["tm", "cmrm", "clp"])
def test_saved_model_without_word_weight_keeps_its_scores_and_can_be_cloned(method):
    tagger = Tagger.load(RELEASED_DIRECTORY / f"regions-{method}.tagsmith")
    with np.load(RELEASED_DIRECTORY / "regions-probabilities.npz") as expected:
        np.testing.assert_allclose(tagger.predict_proba(as_bags(expected["photos"])), expected[method], atol=1e-5)
    assert clone(tagger.model).fit(*sample_photos(20)).predict(sample_photos(3)[0]).shape == (3, 4)
