"""Exact and approximate nearest-neighbour search by cosine similarity."""

from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from tagsmith.models.base.inputs import Indices, Matrix, generate_slices
from tagsmith.models.base.parallel import map_slices
from tagsmith.models.labels import Sparse

MISSING_COSINE = -2.0  # marks an absent neighbour; it is below every real cosine

_VECTORS_PER_CELL = 128
_PROBED_CELL_COUNT = 8
_KMEANS_ITERATIONS = 6
_MAX_KMEANS_POINTS_PER_CELL = 48
_INDEXING_BATCH_SIZE = 8192


class Neighbours(NamedTuple):
    """The reference rows nearest to each query, and their cosines: unsorted, and of shape (queries, neighbours)."""

    rows: Indices
    cosines: Matrix

    @classmethod
    def from_cosines(cls, cosines: Matrix, count: int) -> Self:
        """Select the ``count`` largest entries in each row of ``cosines``, which has shape (queries, references)."""
        count = min(count, cosines.shape[1])
        rows = np.argpartition(cosines, -count, axis=1)[:, -count:] if count else np.empty(cosines.shape, np.intp)
        return cls(rows, np.take_along_axis(cosines, rows, axis=1))

    def build_weight_matrix(self, weights: Matrix, reference_count: int) -> Sparse:
        """Return a sparse matrix of shape (queries, ``reference_count``) that has ``weights`` at the neighbours."""
        row_pointers = np.arange(len(weights) + 1) * weights.shape[1]
        return sparse.csr_array((weights.ravel(), self.rows.ravel(), row_pointers), (len(weights), reference_count))


class NeighbourIndex(BaseEstimator):
    """Nearest-neighbour search over a fixed set of unit vectors.

    Args:
        approximate: Whether to search only the nearest cells of a Faiss inverted-file index, and not all vectors.
    """

    def __init__(self, *, approximate: bool = False) -> None:
        self.approximate = approximate

    def fit(self, vectors: Matrix) -> Self:
        self.vectors_, self.centroids_ = vectors, None
        if self.approximate:
            import faiss

            cell_count = max(1, len(vectors) // _VECTORS_PER_CELL)
            kmeans = faiss.Kmeans(vectors.shape[1], cell_count, niter=_KMEANS_ITERATIONS, spherical=True)
            kmeans.cp.min_points_per_centroid, kmeans.cp.max_points_per_centroid = 1, _MAX_KMEANS_POINTS_PER_CELL
            kmeans.train(vectors)
            self.vectors_, self.centroids_ = vectors.astype(np.float16), kmeans.centroids
        return self

    def find_neighbours(self, queries: Matrix, count: int) -> Neighbours:
        """Return up to ``count`` neighbours of each unit vector in ``queries``."""
        if self.centroids_ is None:
            batches = map_slices(
                lambda rows: Neighbours.from_cosines(queries[rows] @ self.vectors_.T, count), len(queries)
            )
            return Neighbours(*map(np.concatenate, zip(*batches, strict=True)))
        cosines, rows = self._faiss_index.search(queries, int(count))
        return Neighbours(rows.clip(0), np.where(rows < 0, np.float32(MISSING_COSINE), cosines))

    @cached_property
    def _faiss_index(self) -> Any:
        import faiss

        assert self.centroids_ is not None
        cell_count, width = self.centroids_.shape
        quantizer = faiss.IndexFlatIP(width)
        quantizer.add(self.centroids_)
        float16 = faiss.ScalarQuantizer.QT_fp16
        index = faiss.IndexIVFScalarQuantizer(quantizer, width, cell_count, float16, faiss.METRIC_INNER_PRODUCT, False)
        index.train(self.centroids_)
        for rows in generate_slices(len(self.vectors_), _INDEXING_BATCH_SIZE):
            index.add(self.vectors_[rows].astype(np.float32))
        index.nprobe = _PROBED_CELL_COUNT
        return index
