from itertools import product

import numpy as np
import pytest

from tagsmith.features.descriptors.normalized_cuts import find_best_cut


def test_best_cut_matches_exhaustive_search():
    clusters = np.array([0, 1, 1, 0, 0, 1, 0, 0, 1])
    affinity = np.random.default_rng(0).random((9, 9)) * np.where(clusters[:, None] == clusters, 1, 0.1)
    affinity += affinity.T

    def compute_cost(mask):
        return affinity[mask][:, ~mask].sum() * (1 / affinity[mask].sum() + 1 / affinity[~mask].sum())

    partitions = np.array(list(product([False, True], repeat=9)))[1:-1]
    cut = find_best_cut(affinity, np.full(9, 1 / 9), np.arange(9))
    assert cut.cost == pytest.approx(min(map(compute_cost, partitions)))
    assert sorted([sorted(cut.first_nodes), sorted(cut.second_nodes)]) == [[0, 3, 4, 6, 7], [1, 2, 5, 8]]
