"""Automatic Linguistic Indexing of Pictures (ALIP). It uses only the positive labels."""

import warnings
from typing import Annotated

import numpy as np
from scipy import sparse
from scipy.special import gammaln, softmax
from threadpoolctl import threadpool_limits

from tagsmith.models.base.estimator import TrainingData, WordScorer
from tagsmith.models.base.holdout import build_membership_matrix
from tagsmith.models.base.inputs import (
    MIN_GRID_SIDE,
    Bags,
    Indices,
    Matrix,
    Photos,
    as_region_bags,
    generate_slices,
    get_bag_sizes,
    get_grid_side,
    normalize_weights,
)
from tagsmith.models.base.parameters import Interval, IterationCount, Proportion, TopicCount
from tagsmith.models.hmm.mhmm import HmmParameters, Pyramid, compute_lower_bounds, fit_hmm
from tagsmith.models.labels import Sparse
from tagsmith.models.representation.codebook import Standardiser, sample_regions
from tagsmith.models.representation.pooling import compute_similarity_support

_MIN_MEAN_PHOTOS_PER_CONCEPT = 4
_MAX_PHOTOS_PER_CONCEPT = 100
_MIN_CONCEPTS_PER_SHORTLIST_ENTRY = 5
_KMEANS_ITERATIONS = 20
_PHOTO_BATCH_SIZE = 128  # fits in the CPU cache
_HALF_SCORE_NATS = 10.0  # the significance that maps to a score of 0.5
_TIE_BREAK_WEIGHT = 0.1


class LinguisticIndexing(WordScorer):
    """One multiresolution HMM per concept; words are ranked by significance in the top concepts (Kang 2007, 3.2.6).

    A concept is a cluster of photos with similar keywords. A word that describes m of the n concepts, and j of the k
    most likely ones, has the significance ``-log P(j or more)`` under the hypergeometric distribution. Ties are broken
    by the word's frequency in the concepts, weighted by their likelihoods.

    Args:
        concepts: The maximum value of n.
        states: The number of states of each HMM, at each resolution.
        shortlist: k. It is limited to a fifth of the concepts.
        description_share: The minimum fraction of a concept's photos that have a word that describes the concept.
    """

    def __init__(
        self,
        *,
        concepts: TopicCount = 300,
        states: Annotated[int, Interval(1, 8)] = 4,
        shortlist: Annotated[int, Interval(1, 50)] = 5,
        description_share: Proportion = 0.3,
        iterations: IterationCount = 5,
    ) -> None:
        self.concepts = concepts
        self.states = states
        self.shortlist = shortlist
        self.description_share = description_share
        self.iterations = iterations

    def fit_training_data(self, training_data: TrainingData) -> None:
        has_positive = training_data.labels.positives.sum(axis=1) > 0
        bags, positives = (
            as_region_bags(training_data.photos)[has_positive],
            training_data.labels.positives[has_positive],
        )
        self.standardiser_ = Standardiser().fit(sample_regions(bags))
        self.grid_side_ = (get_grid_side(int(get_bag_sizes(bags).max())) or MIN_GRID_SIDE) // 2 * 2
        concepts = _assign_concepts(positives, min(self.concepts, len(bags) // _MIN_MEAN_PHOTOS_PER_CONCEPT))
        self.frequencies_ = sparse.csr_array(normalize_weights(build_membership_matrix(concepts)) @ positives)

        hmms, rng = [], np.random.default_rng(0)
        with threadpool_limits(1):  # the matrices are too small for multithreaded BLAS
            for concept in range(concepts.max() + 1):
                rows = rng.permutation(np.flatnonzero(concepts == concept))[:_MAX_PHOTOS_PER_CONCEPT]
                hmms.append(fit_hmm(self._build_pyramid(bags[rows]), self.states, self.iterations)[0])
        self.coarse_gaussians_, self.fine_gaussians_, self.coarse_transitions_, self.fine_transitions_ = map(
            np.array, zip(*hmms, strict=True)
        )

    def score_batch(self, photos: Photos) -> Matrix:
        log_likelihoods, frequencies = self._score_concepts(as_region_bags(photos)), self.frequencies_.toarray()
        describes, concept_count = frequencies >= self.description_share, len(frequencies)
        shortlist_size = max(1, min(self.shortlist, concept_count // _MIN_CONCEPTS_PER_SHORTLIST_ENTRY))
        hit_counts = describes[np.argsort(-log_likelihoods, axis=1, kind="stable")[:, :shortlist_size]].sum(axis=1)
        table = compute_significance_table(describes.sum(axis=0), concept_count, shortlist_size)
        significances = np.take_along_axis(table, hit_counts, axis=0)
        significances += _TIE_BREAK_WEIGHT * softmax(log_likelihoods / self.grid_side_**2, axis=1) @ frequencies
        scores: Matrix = significances / (significances + _HALF_SCORE_NATS)
        return scores

    def compute_support(self, photo: Photos, training_data: TrainingData) -> Sparse:
        return compute_similarity_support(photo, training_data)

    def _score_concepts(self, bags: Bags) -> Matrix:
        """Return lower bounds on the log-likelihoods, of shape (photos, concepts)."""
        arrays = self.coarse_gaussians_, self.fine_gaussians_, self.coarse_transitions_, self.fine_transitions_
        hmms = list(map(HmmParameters, *arrays, strict=True))
        pyramids = (self._build_pyramid(bags[rows]) for rows in generate_slices(len(bags), _PHOTO_BATCH_SIZE))
        with threadpool_limits(1):
            return np.vstack(
                [np.column_stack([compute_lower_bounds(hmm, pyramid) for hmm in hmms]) for pyramid in pyramids]
            )

    def _build_pyramid(self, bags: Bags) -> Pyramid:
        """Resample each bag to the model's grid by nearest neighbour. An empty bag becomes a grid of mean blocks."""
        side = self.grid_side_
        grids = np.zeros((len(bags), side, side, len(self.standardiser_.mean_)), np.float32)
        cells = np.arange(side**2).reshape(side, -1)
        for grid, bag in zip(grids, bags, strict=True):
            if bag_side := get_grid_side(len(bag)):
                indices = cells[0] * bag_side // side
                grid[:] = self.standardiser_.transform(bag[indices[:, None] * bag_side + indices])
            elif len(bag):
                grid[:] = self.standardiser_.transform(bag[cells * len(bag) // cells.size])
        return Pyramid.from_grids(grids)


def compute_significance_table(described_counts: Indices, concept_count: int, draw_count: int) -> Matrix:
    """Return ``-log P(j or more hits)`` for each j from 0 to ``draw_count``, with one column per word.

    ``draw_count`` of the ``concept_count`` concepts are drawn at random. A hit is one that the word describes.

    Args:
        described_counts: The number of concepts that each word describes.
    """
    hits = np.arange(draw_count + 1)[:, None]
    probabilities = np.exp(
        _compute_log_binomial(described_counts, hits)
        + _compute_log_binomial(concept_count - described_counts, draw_count - hits)
        - _compute_log_binomial(concept_count, draw_count)
    )
    significances: Matrix = -np.log(probabilities[::-1].cumsum(axis=0)[::-1].clip(1e-300, 1))
    significances[0] = 0  # exactly, despite rounding error
    return significances


def _compute_log_binomial(n: Indices | int, k: Indices | int) -> Matrix:
    log_coefficients: Matrix = gammaln(n + 1) - gammaln(k + 1) - gammaln(np.maximum(n - k + 1, 0))
    return log_coefficients


def _assign_concepts(positives: Sparse, concept_count: int) -> Indices:
    """Return each photo's cluster index, by k-means on the tf-idf weights of its keywords."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.feature_extraction.text import TfidfTransformer

    tfidf = sparse.csr_array(TfidfTransformer().fit_transform(positives))
    tfidf.indices, tfidf.indptr = tfidf.indices.astype(np.int32), tfidf.indptr.astype(np.int32)
    kmeans = KMeans(max(concept_count, 1), n_init=1, max_iter=_KMEANS_ITERATIONS, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # photos can have identical keywords
        clusters = kmeans.fit_predict(tfidf)
    concepts: Indices = np.unique(clusters, return_inverse=True)[1]
    return concepts
