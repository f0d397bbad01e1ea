"""Distances between words, for the pairwise potentials of the CRF."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from tagsmith.models.base.estimator import TrainingData
from tagsmith.models.base.inputs import Indices, Matrix
from tagsmith.models.labels import Sparse

_CONSTANT_DISTANCE = 0.5
_WORD_PSEUDOCOUNT = 1
_PAIR_PSEUDOCOUNT = 0.01
_PHOTO_PSEUDOCOUNT = 2


class WordDistance(BaseEstimator):
    """Base class of the distances. They are computed on demand, so a large vocabulary needs no dense square matrix."""

    def fit(self, training_data: TrainingData) -> Self:
        return self

    def compute_distances(self, first: Indices, second: Indices) -> Matrix:
        """Return the distance between the columns ``first[i]`` and ``second[i]`` of ``Y``, for each i."""
        raise NotImplementedError


class ConstantDistance(WordDistance):
    """The same distance for all pairs: a control that measures the CRF's gain without information about the words."""

    def compute_distances(self, first: Indices, second: Indices) -> Matrix:
        return np.full(len(first), _CONSTANT_DISTANCE)


class GoogleDistance(WordDistance):
    """The normalised Google distance, with the training photos as the documents.

    It is ``(max(log f_x, log f_y) - log f_xy) / (log N - min(log f_x, log f_y))``, where f_x of the N photos have the
    word x, and f_xy have both words. Each count is smoothed.
    """

    def fit(self, training_data: TrainingData) -> Self:
        positives = training_data.labels.positives
        self.cooccurrences_, self.photo_count_ = (positives.T @ positives).tocsr(), positives.shape[0]
        return self

    def compute_distances(self, first: Indices, second: Indices) -> Matrix:
        log_counts = np.log(self.cooccurrences_.diagonal() + _WORD_PSEUDOCOUNT)[[first, second]]
        log_pair_counts = np.log(self.cooccurrences_[first, second] + _PAIR_PSEUDOCOUNT)
        log_total = np.log(self.photo_count_ + _PHOTO_PSEUDOCOUNT)
        distances: Matrix = (log_counts.max(axis=0) - log_pair_counts) / (log_total - log_counts.min(axis=0))
        return distances


class WordNetDistance(WordDistance):
    """1 minus Lin's similarity, ``2 IC(common ancestor) / (IC(x) + IC(y))``, for the words' most similar senses.

    Args:
        ancestry: A sparse matrix of shape (words, concepts). For each ancestor of one of a word's senses, it holds the
            ancestor's information content IC divided by the sense's. A word with no entry is at distance 1 from all.
    """

    def __init__(self, *, ancestry: Sparse = None) -> None:
        self.ancestry = ancestry

    def compute_distances(self, first: Indices, second: Indices) -> Matrix:
        # The similarity at one ancestor is the harmonic mean of the two ratios.
        first_ratios, second_ratios = self.ancestry[first], self.ancestry[second]
        inverse_means = first_ratios + second_ratios
        inverse_means.data = 2 / inverse_means.data
        distances: Matrix = 1 - (first_ratios * second_ratios * inverse_means).max(axis=1).toarray()
        return distances
