"""Grouped cross-validation folds, for scoring training photos as unseen data."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tagsmith.models.base.inputs import Indices, Matrix
from tagsmith.models.labels import Sparse

HOLDOUT_SIZE = 500  # the size of the validation set in Kang (2007)

_MIN_FOLD_COUNT = 5
_MIN_HOLDOUT_FRACTION = 0.9  # of HOLDOUT_SIZE


class HeldOutScores(NamedTuple):
    """Out-of-fold scores of shape (len(rows), words). ``rows`` indexes the labelled photos."""

    rows: Indices
    scores: Matrix


def generate_folds(groups: Indices, fold_count: int, seed: int = 0) -> Iterator[tuple[Indices, Indices]]:
    """Yield the training rows and test rows of up to ``fold_count`` random folds. No group is split between folds."""
    unique_groups, groups = np.unique(groups, return_inverse=True)
    folds = np.random.default_rng(seed).permutation(len(unique_groups))[groups] % fold_count
    for fold in range(min(fold_count, len(unique_groups)) if len(unique_groups) > 1 else 0):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def generate_holdout_folds(groups: Indices) -> Iterator[tuple[Indices, Indices]]:
    """Yield folds until their test rows total about ``HOLDOUT_SIZE``: 1 for a large set, up to 5 for a small one."""
    test_row_count = 0
    for train_rows, test_rows in generate_folds(groups, max(_MIN_FOLD_COUNT, len(groups) // HOLDOUT_SIZE)):
        yield train_rows, test_rows
        test_row_count += len(test_rows)
        if test_row_count >= _MIN_HOLDOUT_FRACTION * HOLDOUT_SIZE:
            return


def build_membership_matrix(groups: Indices) -> Sparse:
    """Return the indicator matrix of shape (groups, photos)."""
    shape = groups.max(initial=-1) + 1, len(groups)
    return sparse.csr_array((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))), shape)
