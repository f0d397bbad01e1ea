import numpy as np
import pytest
from sklearn.decomposition import non_negative_factorization

from tagsmith.models.solvers.aspect_em import AspectSolver


def test_fit_mixtures_matches_kl_nmf_with_fixed_components(count_data):
    _, topics = AspectSolver(count_data.X[:200]).fit(6, 30)
    queries = count_data.X[200:]
    options = {"update_H": False, "solver": "mu", "beta_loss": "kullback-leibler", "max_iter": 20, "tol": 0}
    weights, *_ = non_negative_factorization(queries, H=topics.T, n_components=6, **options)
    expected = weights / weights.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(AspectSolver(queries).fit_mixtures(topics, 20), expected, atol=1e-4)


@pytest.mark.parametrize("method", ["fit", "fit_topics", "fit_mixtures"])
def test_log_likelihood_increases_monotonically(count_data, method):
    solver = AspectSolver(count_data.X)
    mixtures, topics = solver.fit(6, 20, seed=1)
    run_em = {
        "fit": lambda iterations: solver.fit(6, iterations),
        "fit_topics": lambda iterations: (mixtures, solver.fit_topics(mixtures, iterations)),
        "fit_mixtures": lambda iterations: (solver.fit_mixtures(topics, iterations), topics),
    }[method]
    log_likelihoods = [solver.compute_log_likelihood(*run_em(iterations)) for iterations in range(25)]
    assert np.diff(log_likelihoods).min() > -1e-3
    assert log_likelihoods[-1] > log_likelihoods[0] + 100
