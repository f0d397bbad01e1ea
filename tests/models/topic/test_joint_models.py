"""Tests of the subclasses of ``JointTopicModel``, on photos sampled from each one's generative process."""

from functools import partial
from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.special import beta

from tagsmith.models.base.inputs import as_bags
from tagsmith.models.topic.hierarchical import HierarchicalAspectModel
from tagsmith.models.topic.lda import CorrespondenceLDA, GaussianMultinomialLDA
from tagsmith.models.topic.mixture import GaussianMultinomialMixture

TOPIC_MEANS = 5 * np.eye(6)
TREE_PATHS = np.array([[0, 1], [0, 2], [0, 3]])
UNTEMPERED = {"sharpness": 1, "iterations": 30}


def sample_mixture_topics(rng):
    topic = rng.integers(6)
    return np.full(rng.integers(5, 9), topic), [topic]


def sample_lda_topics(rng):
    proportions = rng.dirichlet(np.full(6, 0.1))
    return rng.choice(6, rng.integers(8, 13), p=proportions), rng.choice(6, 3, p=proportions)


def sample_correspondence_topics(rng):
    region_topics, _ = sample_lda_topics(rng)
    return region_topics, rng.choice(region_topics, 3)


def sample_tree_topics(variant, rng):
    cluster = rng.integers(3)
    p_root = {"i-0": rng.beta(4, 4), "i-1": rng.beta(3 + cluster, 4), "i-2": 0.3 + 0.2 * cluster}[variant]
    return tuple(rng.choice(TREE_PATHS[cluster], count, p=[p_root, 1 - p_root]) for count in (12, 2))


def sample_photos(sample_topics, noise=1.0):
    """Return X, Y and each region's topic. Topic z emits regions around ``TOPIC_MEANS[z]``, and word 2z or 2z + 1.

    Args:
        sample_topics: Returns the topics of one photo's regions and of its words.
    """
    rng = np.random.default_rng(0)
    region_topics, word_topics = zip(*(sample_topics(rng) for _ in range(240)), strict=True)
    Y = np.zeros((240, 12))
    for row, topics in zip(Y, word_topics, strict=True):
        row[2 * np.array(topics) + rng.integers(2, size=len(topics))] = 1
    return as_bags(rng.normal(TOPIC_MEANS[topics], noise) for topics in region_topics), Y, region_topics


def compute_fitted_means(model):
    linear, quadratic = np.split(model.gaussians_[:, :-1], 2, axis=1)
    return -linear / (2 * quadratic) * model.standardiser_.scale_ + model.standardiser_.mean_


FLAT_CASES = {
    "gm-mixture": (GaussianMultinomialMixture(topics=18, evidence=6, iterations=30), sample_mixture_topics),
    "gm-lda": (GaussianMultinomialLDA(topics=18, **UNTEMPERED), sample_lda_topics),
    "corr-lda": (CorrespondenceLDA(topics=18, **UNTEMPERED), sample_correspondence_topics),
}
TREE_CASES = {
    variant: (
        HierarchicalAspectModel(variant=variant, levels=2, branches=3, evidence=12, **UNTEMPERED),
        partial(sample_tree_topics, variant),
    )
    for variant in ("i-0", "i-1", "i-2")
}


@pytest.mark.parametrize("name", [*FLAT_CASES, *TREE_CASES])
def test_objective_increases_monotonically(name):
    model, sample_topics = (FLAT_CASES | TREE_CASES)[name]
    X, Y, _ = sample_photos(sample_topics, noise=3)
    X[0], Y[1] = X[0][:0], 0
    objectives = model.fit(X, Y).objectives_
    assert np.diff(objectives).min() > -0.02
    assert objectives[-1] > objectives[0] + 20


@pytest.mark.parametrize("name", FLAT_CASES)
def test_fit_recovers_generating_topics(name):
    model, sample_topics = FLAT_CASES[name]
    distances = cdist(TOPIC_MEANS, compute_fitted_means(model.fit(*sample_photos(sample_topics)[:2])))
    true_topics, fitted_topics = linear_sum_assignment(distances)
    assert distances[true_topics, fitted_topics].max() < 1.2
    assert model.word_topics_.reshape(6, 2, -1).sum(axis=1)[true_topics, fitted_topics].min() > 0.7


@pytest.mark.parametrize("variant", TREE_CASES)
def test_shared_topic_is_fitted_at_the_root(variant):
    model, sample_topics = TREE_CASES[variant]
    distances = cdist(compute_fitted_means(model.fit(*sample_photos(sample_topics)[:2])), TOPIC_MEANS)
    root_topic, *leaf_topics = node_topics = distances.argmin(axis=1)
    assert root_topic == 0
    assert sorted(leaf_topics) == [1, 2, 3]
    assert distances.min(axis=1).max() < 0.5
    assert model.word_topics_.reshape(6, 2, -1).sum(axis=1)[node_topics, range(4)].min() > 0.8
    if variant == "i-2":
        np.testing.assert_allclose(model.level_weights_[0, 0], 0.1 + 0.2 * np.array(leaf_topics), atol=0.06)


@pytest.mark.parametrize(("variant", "expected_difference"), [("i-0", 8 / 12), ("i-1", 8 / 12), ("i-2", 0)])
def test_level_weights_adapt_to_the_photo_except_in_i2(variant, expected_difference):
    model, sample_topics = TREE_CASES[variant]
    photos = [TOPIC_MEANS[[0] * root_count + [2] * (12 - root_count)] for root_count in (2, 10)]
    root_word_scores = model.fit(*sample_photos(sample_topics)[:2]).decision_function(photos)[:, :2].sum(axis=1)
    assert root_word_scores[1] - root_word_scores[0] == pytest.approx(expected_difference, abs=0.1)


def test_correspondence_lda_labels_regions_from_photo_level_labels():
    model, sample_topics = FLAT_CASES["corr-lda"]
    X, Y, region_topics = sample_photos(sample_topics)
    probabilities = np.vstack([*map(model.fit(X, Y).predict_regions, X[:50])])
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-4)
    assert (probabilities.argmax(axis=1) // 2 == np.concatenate(region_topics[:50])).mean() > 0.95


@pytest.mark.parametrize("model_class", [GaussianMultinomialLDA, CorrespondenceLDA])
def test_lower_bound_is_close_below_exact_log_likelihood(model_class):
    X, Y, _ = sample_photos(sample_lda_topics, noise=3)
    model = model_class(topics=2, concentration=1, sharpness=1).fit(X, Y)
    (batch,) = model.generate_batches(as_bags([X[0][:3]]), sparse.csr_array(np.eye(12)[[4]]))
    state = None
    for _ in range(30):
        *_, lower_bound, state = model.run_e_step(batch, state)

    densities, word_probabilities = np.exp(model.compute_log_densities(batch)[0].astype(float)), model.word_topics_[4]
    likelihood = 0
    for topics in map(list, product(range(2), repeat=3)):
        count = sum(topics)  # of the regions in topic 1
        if model_class is CorrespondenceLDA:
            word_likelihood = word_probabilities[topics].mean()
        else:
            word_likelihood = word_probabilities @ [4 - count, 1 + count] / 5
        likelihood += beta(1 + count, 4 - count) * densities[range(3), topics].prod() * word_likelihood
    assert 0 < np.log(likelihood) - lower_bound < 0.7
