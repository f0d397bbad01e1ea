"""The Flickr distance between words."""

from typing import Annotated, Self

import numpy as np
from scipy import sparse

from tagsmith.models.base.estimator import TrainingData
from tagsmith.models.base.inputs import (
    Indices,
    Matrix,
    Photos,
    as_region_bags,
    generate_slices,
    get_bag_sizes,
    get_grid_side,
)
from tagsmith.models.base.parameters import Interval
from tagsmith.models.crf.distances import WordDistance
from tagsmith.models.labels import Sparse
from tagsmith.models.representation.codebook import Codebook, build_count_matrix
from tagsmith.models.solvers.aspect_em import AspectSolver, compute_background

_EM_ITERATIONS = 15
_MAX_PHOTOS_PER_WORD = 200
_BACKGROUND_PRIOR_PHOTOS = 0.5
_PAIR_BATCH_SIZE = 32


class FlickrDistance(WordDistance):
    """The divergence between two words' visual language models: a reconstruction of the distance in Tian (2015, 2.1).

    A word's model is a PLSA over the trigrams (left, above, current) of a small codebook in that word's photos. The
    distance is the weighted mean, over pairs of the two words' topics, of the square root of their Jensen-Shannon
    divergence. Photos that are not grids use unigrams of a codebook with ``alphabet ** 3`` entries.

    Args:
        looks: The number of topics per word.
        alphabet: The size of the small codebook.

    Attributes:
        topics_: The n-gram distributions, of shape (words, topics, n-grams).
        topic_weights_: The mean topic proportions, of shape (words, topics).
    """

    def __init__(
        self, *, looks: Annotated[int, Interval(1, 16)] = 3, alphabet: Annotated[int, Interval(2, 16)] = 8
    ) -> None:
        self.looks = looks
        self.alphabet = alphabet

    def fit(self, training_data: TrainingData) -> Self:
        counts = self._count_ngrams(training_data.photos)
        background = compute_background(counts)
        examples = sparse.csr_array(training_data.labels.positives.T)
        self.topics_ = np.tile(background, (examples.shape[0], self.looks, 1))
        self.topic_weights_ = np.full((examples.shape[0], self.looks), 1 / self.looks, np.float32)
        for word, rows in enumerate(np.split(examples.indices, examples.indptr[1:-1])):
            if len(rows):
                sampled_rows = rows[:: 1 + len(rows) // _MAX_PHOTOS_PER_WORD]
                mixtures, topics = AspectSolver(counts[sampled_rows]).fit(self.looks, _EM_ITERATIONS)
                data_weight = len(rows) / (len(rows) + _BACKGROUND_PRIOR_PHOTOS)
                self.topics_[word] = data_weight * topics.T + (1 - data_weight) * background
                self.topic_weights_[word] = mixtures.mean(axis=0)
        return self

    def compute_distances(self, first: Indices, second: Indices) -> Matrix:
        batches = generate_slices(len(first), _PAIR_BATCH_SIZE)
        return np.concatenate([self._compute_batch_distances(first[pairs], second[pairs]) for pairs in batches])

    def _compute_batch_distances(self, first: Indices, second: Indices) -> Matrix:
        p, q = self.topics_[first][:, :, None], self.topics_[second][:, None]
        divergences = _compute_entropy_bits((p + q) / 2) - (_compute_entropy_bits(p) + _compute_entropy_bits(q)) / 2
        roots = np.sqrt(divergences.clip(0))
        distances: Matrix = np.einsum("pi,pij,pj->p", self.topic_weights_[first], roots, self.topic_weights_[second])
        return distances

    def _count_ngrams(self, photos: Photos) -> Sparse:
        if sparse.issparse(photos) or not len(photos):
            return sparse.csr_array(photos)
        bags = as_region_bags(photos)
        if len(set(get_bag_sizes(bags))) > 1 or not (side := get_grid_side(len(bags[0]))):
            return Codebook(self.alphabet**3).fit(bags).count_visual_words(bags)
        grids = Codebook(self.alphabet).fit(bags).quantise_regions(np.concatenate(bags)).reshape(-1, side, side)
        trigrams = (grids[:, 1:, :-1] * self.alphabet + grids[:, :-1, 1:]) * self.alphabet + grids[:, 1:, 1:]
        return build_count_matrix(trigrams.ravel(), np.full(len(bags), (side - 1) ** 2), self.alphabet**3)


def _compute_entropy_bits(distributions: Matrix) -> Matrix:
    entropies: Matrix = -np.sum(distributions * np.log2(distributions), axis=-1)
    return entropies
