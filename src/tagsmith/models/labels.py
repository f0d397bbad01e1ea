"""The values of the label matrix ``Y``, and its parsed form: positive, negative or unknown for each photo and word."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

type Sparse = Any  # a SciPy sparse array

_UNKNOWN_WEIGHT_HALVING_PHOTOS = 10


class Label(IntEnum):
    """An entry of ``Y``, which has one row per photo and one column per word.

    A 0 is a noisy negative in a row that contains a ``KEYWORD``, and unknown in any other row. A plain 0/1 matrix is
    therefore valid, and its all-zero rows are untagged photos.
    """

    KEYWORD = 1  # positive, on a photo that a person keyworded
    CONFIRMED = 2  # positive; implies nothing about the photo's other words
    REJECTED = -1  # negative; implies nothing about the photo's other words
    UNKNOWN = -2  # unknown, even in a keyworded row


@dataclass(frozen=True)
class LabelMatrix:
    """The rows of ``Y`` that have at least one positive or negative label.

    Attributes:
        rows: The index of each row in ``Y``.
        positives: 1 for each ``KEYWORD`` or ``CONFIRMED`` label.
        is_keyworded: Whether each row contains a ``KEYWORD``, which makes all its labels known by default.
        known_overrides: +1 for a known label in a row that is not keyworded, -1 for an unknown one in a row that is.
        decisions: +1 for each ``CONFIRMED`` label, -1 for each ``REJECTED`` one.
    """

    rows: NDArray[np.intp]
    positives: Sparse
    is_keyworded: NDArray[np.bool_]
    known_overrides: Sparse
    decisions: Sparse

    @classmethod
    def from_labels(cls, Y: Any) -> Self:
        """Parse a sparse or dense matrix of :class:`Label` values."""
        labels = sparse.csr_array(Y)
        if labels.ndim != 2:
            raise ValueError(f"Y must be a matrix of photos by words, got shape {labels.shape}")
        if not (is_valid := np.isin(labels.data, [0, *Label])).all():
            raise ValueError(f"Y must contain only 0 and Label values, got {labels.data[~is_valid][0]}")
        labels = labels.astype(np.int8)
        is_explicit = (labels > 0) + (labels == Label.REJECTED)
        rows = np.flatnonzero(is_explicit.sum(axis=1))
        labels, is_explicit = labels[rows], is_explicit[rows].astype(np.float32)
        is_keyworded = (labels == Label.KEYWORD).sum(axis=1) > 0
        is_unknown = (labels == Label.UNKNOWN).astype(np.float32)
        known_overrides = sparse.csr_array(is_explicit * ~is_keyworded[:, None] - is_unknown * is_keyworded[:, None])
        known_overrides.eliminate_zeros()
        decisions = (labels == Label.CONFIRMED).astype(np.int8) - (labels == Label.REJECTED).astype(np.int8)
        return cls(rows, (labels > 0).astype(np.float32), is_keyworded, known_overrides, decisions)

    def get_known_mask(self) -> NDArray[np.bool_]:
        """Return a dense mask that is true where the label is positive or negative."""
        known: NDArray[np.bool_] = self.known_overrides.astype(np.int8).toarray() + self.is_keyworded[:, None] > 0
        return known

    @property
    def unknown_weight(self) -> float:
        """The weight, from 0 to 1, of an unknown label as a negative. It decreases with the number of keyworded rows.

        Users review only suggested words, and often only confirm. Such labels alone overestimate word frequencies.
        """
        return _UNKNOWN_WEIGHT_HALVING_PHOTOS / (_UNKNOWN_WEIGHT_HALVING_PHOTOS + int(self.is_keyworded.sum()))

    def select_rows(self, rows: NDArray[np.intp]) -> Self:
        return type(self)(*(array[rows] for array in vars(self).values()))

    def select_columns(self, columns: NDArray[np.intp]) -> Self:
        return replace(
            self,
            positives=self.positives[:, columns],
            known_overrides=self.known_overrides[:, columns],
            decisions=self.decisions[:, columns],
        )
