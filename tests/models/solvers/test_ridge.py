import numpy as np
import pytest
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from tagsmith.models.solvers.ridge import ExactRidge, LowRankRidge, apply_kernel

# On unit vectors, exp(2 (cos - 1)) is the RBF kernel with gamma = 1.
REFERENCE = KernelRidge(alpha=0.5, kernel="rbf", gamma=1)


@pytest.fixture(params=["exact", "low rank"])
def create_ridge(request):
    """With every vector as a landmark, the low-rank solver is exact."""
    return ExactRidge if request.param == "exact" else lambda X, groups: LowRankRidge(X, groups, np.arange(len(X)))


def test_predictions_match_scikit_learn(vector_data, create_ridge):
    X, Y, queries = vector_data.X[:90], vector_data.Y[:90], vector_data.X[90:]
    weights, _ = create_ridge(X, np.arange(90)).solve(Y)
    np.testing.assert_allclose(apply_kernel(queries @ X.T) @ weights, REFERENCE.fit(X, Y).predict(queries), atol=1e-4)


@pytest.mark.parametrize("groups", [np.arange(40), np.random.default_rng(0).integers(0, 20, 40)])
def test_held_out_predictions_match_leave_one_group_out(vector_data, groups, create_ridge):
    X, Y = vector_data.X[:40], vector_data.Y[:40]
    expected = cross_val_predict(REFERENCE, X, Y, groups=groups, cv=LeaveOneGroupOut())
    np.testing.assert_allclose(create_ridge(X, groups).solve(Y)[1], expected, atol=1e-4)


def test_dual_expansion_and_gram_match_the_dense_kernel(vector_data, create_ridge):
    X, dual = vector_data.X[:40], sparse.random_array((3, 40), density=0.3, rng=0, dtype=np.float32, format="csr")
    ridge, kernel = create_ridge(X, np.arange(40)), apply_kernel(X @ X.T)
    weights, fitted = ridge.expand_dual(dual)
    np.testing.assert_allclose(fitted, kernel @ dual.T, atol=1e-3)
    np.testing.assert_allclose(kernel @ weights, kernel @ dual.T, atol=1e-3)
    np.testing.assert_allclose(ridge.compute_gram(np.array([7, 2])), kernel[np.ix_([7, 2], [7, 2])], atol=1e-4)
