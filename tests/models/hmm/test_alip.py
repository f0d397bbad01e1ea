import numpy as np
from scipy.stats import hypergeom

from tagsmith.models.hmm.alip import LinguisticIndexing, compute_significance_table
from tests.models.hmm.sampling import sample_states


def test_significance_matches_hypergeometric_survival_function():
    described_counts, hits = np.array([1, 4, 19, 20]), np.arange(6)[:, None]
    expected = hypergeom.sf(hits - 1, 20, described_counts, 5)
    np.testing.assert_allclose(np.exp(-compute_significance_table(described_counts, 20, 5)), expected, atol=1e-9)


def test_concepts_that_differ_only_in_spatial_layout_are_separated():
    rng = np.random.default_rng(0)
    stripes = sample_states(rng, 60, 4)[0].transpose(2, 0, 1).repeat(2, axis=1).repeat(2, axis=2)
    X = rng.normal(np.concatenate([stripes, stripes.swapaxes(1, 2)]), 0.2).reshape(120, 64, 1)
    Y = np.eye(2).repeat(60, axis=0)
    model = LinguisticIndexing(concepts=2).fit(X[::2], Y[::2])
    assert (model.decision_function(X[1::2]).argmax(axis=1) == Y[1::2, 1]).mean() > 0.85


def test_word_of_every_concept_ranks_below_discriminative_word():
    rng = np.random.default_rng(0)
    Y = np.column_stack([np.eye(5).repeat(8, axis=0), np.ones(40)])
    X = rng.normal(3 * Y[:, None, :5], 1, (40, 25, 5))
    ranking = np.argsort(-LinguisticIndexing(concepts=5).fit(X, Y).decision_function(X), axis=1)
    assert ranking[:, :2].tolist() == [[word, 5] for word in Y.argmax(axis=1)]
