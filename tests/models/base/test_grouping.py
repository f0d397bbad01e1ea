import numpy as np

from tagsmith.models.base.grouping import assign_groups
from tagsmith.models.base.inputs import normalize_rows

SECONDS_PER_HOUR = 3600.0


def list_members(groups):
    return sorted(np.flatnonzero(groups == group).tolist() for group in set(groups))


def test_events_are_split_at_gaps_of_an_hour():
    seconds = np.array([0, 50, 0.9, np.nan, 1.7, np.nan, 50.1, 9]) * SECONDS_PER_HOUR
    assert list_members(assign_groups(seconds)) == [[0, 2, 4], [1, 6], [3], [5], [7]]


def test_oversized_event_is_split_into_chronological_runs():
    assert list_members(assign_groups(np.arange(60.0)[::-1]))[-1] == list(range(49, 60))


def test_near_duplicates_merge_their_events(vector_data):
    X = vector_data.X[:40].copy()
    X[1] = X[30] + 0.02 * X[5]
    seconds = np.arange(40) * 9 * SECONDS_PER_HOUR
    seconds[2] = seconds[1]
    assert [members for members in list_members(assign_groups(seconds, X)) if len(members) > 1] == [[1, 2, 30]]


def test_homogeneous_library_is_not_grouped_as_duplicates(vector_data):
    assert len(set(assign_groups(np.full(600, np.nan), normalize_rows(3 + vector_data.X)))) > 550
