from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.special import softmax
from sklearn.neighbors import KNeighborsRegressor

from tagsmith.models.propagation.clp import LABEL_KERNELS, CorrelatedLabelPropagation
from tagsmith.models.propagation.similarity import EmbeddingSimilarity


@pytest.mark.parametrize("label_kernel", LABEL_KERNELS)
@pytest.mark.parametrize("rare_first", [True, False])
def test_greedy_scores_solve_the_linear_program(vector_data, label_kernel, rare_first):
    X, Y, query = vector_data.X[:60], vector_data.Y[:60], vector_data.X[100]
    omega = LABEL_KERNELS[label_kernel]
    subsets = np.array(list(product([0.0, 1.0], repeat=8)))
    bounds = (omega(subsets @ Y.T, 0.6) - omega(np.zeros(1), 0.6)) @ softmax(5 * X @ query)
    ranks = np.argsort(np.argsort(Y.sum(axis=0) * (1 if rare_first else -1), kind="stable"))
    expected = linprog(ranks - 9.0, A_ub=subsets, b_ub=bounds).x

    similarity = EmbeddingSimilarity(gamma=5, centre=False)
    model = CorrelatedLabelPropagation(similarity=similarity, label_kernel=label_kernel, rare_first=rare_first)
    np.testing.assert_allclose(model.fit(X, Y).decision_function([query])[0], expected, atol=1e-5)


def test_count_kernel_matches_weighted_nearest_neighbours(vector_data):
    X, Y, queries = vector_data.X[:80], vector_data.Y[:80], vector_data.X[80:]
    model = CorrelatedLabelPropagation(similarity=EmbeddingSimilarity(centre=False), label_kernel="count").fit(X, Y)
    reference = KNeighborsRegressor(80, weights=lambda distances: np.exp(-15 * distances), metric="cosine").fit(X, Y)
    np.testing.assert_allclose(model.decision_function(queries), reference.predict(queries), atol=1e-4)
