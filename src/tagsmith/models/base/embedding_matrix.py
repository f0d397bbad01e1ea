"""A float16 matrix of embeddings with a fast matrix-vector product. It imports neither SciPy nor scikit-learn."""

from typing import Any

import numpy as np
import simsimd
from numpy.typing import NDArray

_MAX_SINGLE_THREAD_ROWS = 50_000
_ALL_CORES = 0  # SimSIMD's value of `threads` for one thread per core


class EmbeddingMatrix:
    """Stores rows as float16 and returns them as float32. A row is zero, and not ``is_filled``, until assigned."""

    def __init__(self, row_count: int, width: int) -> None:
        self._rows = np.zeros((row_count, width), np.float16)
        self.is_filled = np.zeros(row_count, bool)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, rows: NDArray[np.intp] | slice) -> NDArray[np.float32]:
        return self._rows[rows].astype(np.float32)

    def __setitem__(self, rows: NDArray[np.intp] | slice, vectors: NDArray[np.floating[Any]]) -> None:
        self._rows[rows] = vectors
        self.is_filled[rows] = True

    def dot(self, vector: NDArray[np.floating[Any]]) -> NDArray[np.float32]:
        """Return the dot product of each row with ``vector``.

        NumPy would convert the rows to float32 first, which takes ten times as long as SimSIMD's float16 kernel.
        """
        products = np.zeros((len(self), 1), np.float32)
        if len(self):
            thread_count = _ALL_CORES if len(self) > _MAX_SINGLE_THREAD_ROWS else 1
            simsimd.cdist(self._rows, vector.astype(np.float16)[None], "dot", threads=thread_count, out=products)
        return products[:, 0]
