"""Lookup of ``Fusion``'s training photos, whose in-sample scores would be optimistically biased."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from tagsmith.models.base.holdout import build_membership_matrix
from tagsmith.models.base.inputs import Hashes, Indices, Matrix
from tagsmith.models.base.metrics import Mask
from tagsmith.models.labels import Sparse


class TrainingScoreLookup(BaseEstimator):
    """Maps the hash of a training photo's embedding to its positive labels and its out-of-fold scores.

    Attributes:
        hashes_: The sorted unique hashes.
        positives_: The positive labels, with one row per hash.
        held_out_: The out-of-fold log-odds, with one row per keyworded photo.
        held_out_rows_: The row of ``held_out_`` for each hash, or -1.
    """

    def fit(self, hashes: Hashes, positives: Sparse, keyworded_rows: Indices, held_out: Matrix) -> Self:
        """Index the labelled photos. ``held_out`` has one row for each of ``keyworded_rows``."""
        self.hashes_, entries = np.unique(hashes, return_inverse=True)
        self.positives_ = build_membership_matrix(entries) @ positives
        self.held_out_, self.held_out_rows_ = held_out, np.full(len(self.hashes_), -1)
        self.held_out_rows_[entries[keyworded_rows]] = np.arange(len(keyworded_rows))
        return self

    def get_held_out_scores(self, hashes: Hashes) -> tuple[Matrix, Mask]:
        """Return the out-of-fold scores for ``hashes``, and a mask of the rows that have none and are uninitialised."""
        rows, entries = self._find_entries(hashes)
        held_out_rows = self.held_out_rows_[entries]
        rows, held_out_rows = rows[held_out_rows >= 0], held_out_rows[held_out_rows >= 0]
        scores, is_missing = np.empty((len(hashes), self.held_out_.shape[1]), np.float32), np.ones(len(hashes), bool)
        scores[rows], is_missing[rows] = self.held_out_[held_out_rows], False
        return scores, is_missing

    def find_positives(self, hashes: Hashes) -> tuple[Indices, Indices]:
        """Return the coordinates of the positive training labels, as indices into ``hashes`` and word columns."""
        rows, entries = self._find_entries(hashes)
        indices, columns = self.positives_[entries].nonzero()
        return rows[indices], columns

    def _find_entries(self, hashes: Hashes) -> tuple[Indices, Indices]:
        """Return the indices of the matches in ``hashes`` and in ``hashes_``."""
        starts, ends = np.searchsorted(self.hashes_, hashes, "left"), np.searchsorted(self.hashes_, hashes, "right")
        return np.flatnonzero(ends > starts), starts[ends > starts]
