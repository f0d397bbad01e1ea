import numpy as np

from tagsmith.models.base.inputs import as_bags
from tagsmith.models.propagation.similarity import ContinuousSimilarity


def test_large_grids_are_downsampled_by_two():
    coarse = np.random.default_rng(0).normal(size=(9, 7, 7, 3))
    fine = coarse.repeat(2, axis=1).repeat(2, axis=2)
    datasets = (as_bags(grids.reshape(len(grids), -1, 3)) for grids in (coarse, fine))
    expected, actual = (ContinuousSimilarity().fit(bags).compute_log_kernel(bags) for bags in datasets)
    np.testing.assert_allclose(actual, expected, atol=1e-3)
