import numpy as np

from tagsmith.models.active_learning import select_queries


def test_select_queries_takes_one_of_correlated_photos_and_skips_a_certain_one():
    correlated, independent = [0, 1, 2, 3], 4
    covariance = 6 * np.eye(6)
    covariance[np.ix_(correlated, correlated)] = 6
    queries, utilities = select_queries(np.array([0, 0, 0, 0, 0, 9.0]), covariance, expected_positives=3, count=2)
    assert queries[0] in correlated
    assert queries[1:].tolist() == [independent]
    assert utilities[0] > utilities[1]
