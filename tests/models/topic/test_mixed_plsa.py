import numpy as np
from scipy.optimize import linear_sum_assignment

from tagsmith.models.topic.mixed_plsa import MixedPLSA


def test_fit_recovers_generating_topics():
    rng = np.random.default_rng(0)
    visual_topics, word_topics = np.eye(4).repeat(5, axis=1) / 5, np.eye(4).repeat(2, axis=1) / 2
    mixtures = rng.dirichlet(np.full(4, 0.1), 400)
    X, Y = rng.multinomial(40, mixtures @ visual_topics), rng.multinomial(4, mixtures @ word_topics) > 0
    model = MixedPLSA(topics=4, word_share=0.3, iterations=80).fit(X, Y)
    _, order = linear_sum_assignment(visual_topics @ model.visual_topics_, maximize=True)
    np.testing.assert_allclose(model.visual_topics_.T[order], 0.7 * visual_topics, atol=0.03)
    np.testing.assert_allclose(model.word_topics_.T[order], 0.3 * word_topics, atol=0.03)
    assert (model.decision_function(visual_topics).argmax(axis=1) // 2).tolist() == [0, 1, 2, 3]


def test_objective_increases_monotonically(count_data):
    objectives = [MixedPLSA(topics=8, iterations=count).fit(*count_data).objective_ for count in range(1, 20)]
    assert np.diff(objectives).min() > -1e-3
    assert objectives[-1] > objectives[0] + 50
