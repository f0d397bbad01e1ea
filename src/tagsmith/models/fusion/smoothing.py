"""Step 1 of ``Fusion``: centring, and smoothing of embeddings over their nearest neighbours in the library.

Similar photos share words, and averaging their embeddings cancels noise. For a unit embedding x and its nearest
reference photos x_i, with cos_i the cosine between the two after centring, the shift of x is

    d = Σ_i a_i (x_i - x),    a_i = exp(25 cos_i) / (exp(25 · 0.4) + Σ_j exp(25 cos_j)).

The constant term in the denominator makes d vanish for a photo that has no neighbour with a cosine near or above 0.4.
"""

from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator

from tagsmith.models.base.inputs import Matrix, hash_rows, normalize_rows
from tagsmith.models.base.neighbours import MISSING_COSINE, Neighbours
from tagsmith.models.base.parallel import map_slices

MAX_REFERENCE_PHOTOS = 4096

_CENTRE_PRIOR_PHOTOS = 20  # the prior centre has the weight of this many photos
_NEIGHBOUR_COUNT = 10
_INVERSE_TEMPERATURE = 25.0
_NULL_NEIGHBOUR_COSINE = 0.4
_SAME_PHOTO_COSINE = 0.999  # a closer reference is the query itself, and is excluded


class NeighbourSmoother(BaseEstimator):
    """Computes shifts towards similar photos, from a sample of the library's tagged and untagged photos.

    Attributes:
        references_: The unit embeddings of the sample.
        centre_: Their mean, shrunk towards the prior centre.
    """

    def fit(self, vectors: Matrix, prior_centre: Matrix | float) -> Self:
        """Sample the vectors with the lowest hashes, so that the sample is independent of row order and of labels."""
        rows = np.unique(hash_rows(vectors), return_index=True)[1][:MAX_REFERENCE_PHOTOS]
        self.references_ = normalize_rows(vectors[rows])
        total = self.references_.sum(axis=0) + _CENTRE_PRIOR_PHOTOS * prior_centre
        self.centre_ = (total / (len(self.references_) + _CENTRE_PRIOR_PHOTOS)).astype(np.float32)
        return self

    def centre_vectors(self, vectors: Matrix) -> Matrix:
        """Return ``vectors - centre_``, scaled to unit length."""
        return normalize_rows(vectors - self.centre_)

    def compute_shifts(self, vectors: Matrix) -> Matrix:
        """Return d for each unit vector."""
        return np.concatenate(list(map_slices(lambda rows: self._compute_batch_shifts(vectors[rows]), len(vectors))))

    def _compute_batch_shifts(self, vectors: Matrix) -> Matrix:
        all_cosines = self.centre_vectors(vectors) @ self._centred_references.T
        neighbours = Neighbours.from_cosines(all_cosines, _NEIGHBOUR_COUNT + 1)
        cosines = np.where(neighbours.cosines > _SAME_PHOTO_COSINE, MISSING_COSINE, neighbours.cosines)
        cosines = np.pad(cosines, ((0, 0), (0, 1)), constant_values=_NULL_NEIGHBOUR_COSINE)
        weights = softmax(_INVERSE_TEMPERATURE * cosines, axis=1)[:, :-1]
        shifts: Matrix = neighbours.build_weight_matrix(weights, len(self.references_)) @ self.references_
        shifts -= weights.sum(axis=1, keepdims=True) * vectors
        return shifts

    @cached_property
    def _centred_references(self) -> Matrix:
        return self.centre_vectors(self.references_)
