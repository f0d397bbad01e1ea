import numpy as np
from scipy.optimize import approx_fprime


def assert_gradient_matches_finite_differences(objective, point, *arguments):
    expected = approx_fprime(point, lambda parameters: objective(parameters, *arguments)[0], 1e-6)
    assert np.abs(expected).max() > 1
    np.testing.assert_allclose(objective(point, *arguments)[1], expected, atol=2e-3, rtol=1e-3)
