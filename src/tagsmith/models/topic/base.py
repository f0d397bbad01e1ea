"""EM for the topic models in which each topic emits Gaussian regions and multinomial words. They use only positives."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from tagsmith.models.base.estimator import TrainingData, WordScorer
from tagsmith.models.base.inputs import (
    Bags,
    Indices,
    Matrix,
    Photos,
    as_bags,
    as_region_bags,
    generate_slices,
    get_bag_sizes,
    normalize_weights,
)
from tagsmith.models.base.metrics import Mask
from tagsmith.models.labels import Sparse
from tagsmith.models.representation.codebook import Standardiser, sample_regions
from tagsmith.models.representation.pooling import compute_similarity_support
from tagsmith.models.solvers.gaussians import compute_moments, fit_gaussians, flatten_leading_axes, get_standard_moments

_PHOTO_BATCH_SIZE = 32  # fits in the CPU cache
_MAX_TRAINING_REGIONS = 24
_WORD_PSEUDOCOUNT = 1e-3


class Batch(NamedTuple):
    """Photos padded to a common number of regions and of words. Padding has a weight of 0."""

    moments: Matrix  # (photos, regions, moments)
    region_weights: Matrix  # (photos, regions)
    words: Indices  # (photos, words of one photo); the values are columns of Y
    word_weights: Matrix  # the same shape as `words`


class EStepResult(NamedTuple):
    region_responsibilities: Matrix  # (photos, regions, topics)
    word_responsibilities: Matrix  # (photos, words of one photo, topics)
    objective: float
    state: Any  # initialises the batch's next E step


class JointTopicModel(WordScorer):
    """Scores a word by ``Σ_z p(z | regions) p(word | z)``. A subclass defines how a photo selects its topics z.

    Args:
        prior_regions: The number of pseudo-regions in each topic's prior, distributed like the collection's regions.
        prior_words: The number of pseudo-words in each topic's prior, distributed like the collection's words.
        sharpness: The exponent of a region's density, which compensates for the correlation between its features.

    Attributes:
        gaussians_: The natural parameters of each topic's Gaussian, times ``sharpness``.
        word_topics_: ``p(word | z)``, of shape (words, topics).
        objectives_: The EM objective, including the log prior, at each iteration.
    """

    topics: int
    iterations: int
    prior_regions: float
    prior_words: float
    sharpness: float = 1.0

    def fit_training_data(self, training_data: TrainingData) -> None:
        bags, positives = as_region_bags(training_data.photos), sparse.csr_array(training_data.labels.positives)
        self.standardiser_ = Standardiser().fit(sample_regions(bags))
        batches = list(self.generate_batches(self.subsample_regions(bags), positives))
        region_prior = self.prior_regions * get_standard_moments(len(self.standardiser_.mean_))
        word_prior = self.prior_words * normalize_weights(positives.sum(axis=0) + _WORD_PSEUDOCOUNT)[:, None]

        moments, word_counts = self.initialise_statistics(batches, positives)
        states, objectives = [None] * len(batches), []
        for _ in range(self.iterations):
            self._update_topics(moments + region_prior, word_counts + word_prior)
            moments, word_counts = np.zeros(moments.shape), np.zeros(word_counts.shape, np.float32)
            objective = (self.gaussians_ @ region_prior).sum(dtype=float)
            objective += (word_prior * np.log(self.word_topics_)).sum(dtype=float)
            for index, batch in enumerate(batches):
                result = self.run_e_step(batch, states[index])
                _accumulate_statistics(batch, result, moments, word_counts)
                objective, states[index] = objective + result.objective, result.state
            self.update_mixing_weights(states)
            objectives.append(objective)
        self._update_topics(moments + region_prior, word_counts + word_prior)
        self.objectives_ = np.array(objectives)

    def score_batch(self, photos: Photos) -> Matrix:
        batches = self.generate_batches(as_region_bags(photos))
        mixtures = np.concatenate([self.infer_mixtures(batch) for batch in batches])
        scores: Matrix = (mixtures @ self.word_topics_.T).clip(0, 1)
        return scores

    def compute_support(self, photo: Photos, training_data: TrainingData) -> Sparse:
        return compute_similarity_support(photo, training_data)

    def subsample_regions(self, bags: Bags) -> Bags:
        """Return the training regions: a random sample of each large bag, because adjacent grid cells are redundant."""
        rng = np.random.default_rng(0)
        return as_bags(bag[rng.permutation(len(bag))[:_MAX_TRAINING_REGIONS]] for bag in bags)

    def generate_batches(self, bags: Bags, positives: Sparse = None) -> Iterator[Batch]:
        """Yield padded batches of standardised regions, with the words of ``positives`` if it is given."""
        for rows in generate_slices(len(bags), _PHOTO_BATCH_SIZE):
            is_region = _build_length_mask(get_bag_sizes(bags[rows]))
            regions = np.zeros((*is_region.shape, len(self.standardiser_.mean_)), np.float32)
            regions[is_region] = self.standardiser_.transform(np.concatenate(bags[rows]))
            batch_positives = sparse.csr_array((len(regions), 1)) if positives is None else positives[rows]
            is_word = _build_length_mask(np.diff(batch_positives.indptr))
            words = np.zeros(is_word.shape, np.intp)
            words[is_word] = batch_positives.indices
            yield self.reweight_batch(
                Batch(compute_moments(regions), is_region.astype(np.float32), words, is_word.astype(np.float32))
            )

    def reweight_batch(self, batch: Batch) -> Batch:
        """Return ``batch`` with the model's region weights. By default each region has a weight of 1."""
        return batch

    def compute_log_densities(self, batch: Batch) -> Matrix:
        """Return tempered log densities of shape (photos, regions, topics)."""
        log_densities: Matrix = flatten_leading_axes(batch.moments) @ self.gaussians_.T
        return log_densities.reshape(*batch.region_weights.shape, -1)

    def initialise_statistics(self, batches: list[Batch], positives: Sparse) -> tuple[Matrix, Matrix]:
        """Return initial moments of shape (topics, moments), and word counts of shape (words, topics).

        By default, each topic is seeded with one random region and the words of that region's photo.
        """
        rng, samples = np.random.default_rng(0), []
        for batch in batches:
            region_indices = rng.integers((batch.region_weights > 0).sum(axis=1).clip(1))
            samples.append(batch.moments[np.arange(len(batch.words)), region_indices])
        moments = np.concatenate(samples)
        seed_rows = np.resize(rng.permutation(len(moments)), self.topics)
        return self.prior_regions * moments[seed_rows], self.prior_words * positives[seed_rows].toarray().T

    def run_e_step(self, batch: Batch, state: Any) -> EStepResult:
        """Return the responsibilities for ``batch``. ``state`` is that of its previous E step, or None."""
        raise NotImplementedError

    def update_mixing_weights(self, states: list[Any]) -> None:
        """Run the M step of any parameters other than the topics, given the state of each batch."""

    def infer_mixtures(self, batch: Batch) -> Matrix:
        """Return the distribution of a word's topic given only the regions, of shape (photos, topics)."""
        raise NotImplementedError

    def _update_topics(self, moments: Matrix, word_counts: Matrix) -> None:
        self.gaussians_ = self.sharpness * fit_gaussians(moments)
        self.word_topics_ = normalize_weights(word_counts, axis=0).astype(np.float32)


def compute_mean_moments(batch: Batch) -> Matrix:
    """Return the mean moments of each photo's regions, of shape (photos, moments)."""
    means: Matrix = (normalize_weights(batch.region_weights)[:, None] @ batch.moments)[:, 0]
    return means


def _accumulate_statistics(batch: Batch, result: EStepResult, moments: Matrix, word_counts: Matrix) -> None:
    """Add the expected sufficient statistics of ``batch`` to ``moments`` and ``word_counts`` in place."""
    moments += flatten_leading_axes(result.region_responsibilities).T @ flatten_leading_axes(batch.moments)
    words, inverse = np.unique(batch.words.ravel(), return_inverse=True)
    one_hot = np.eye(len(words), dtype=np.float32)[inverse]
    word_counts[words] += one_hot.T @ flatten_leading_axes(result.word_responsibilities)


def _build_length_mask(lengths: Indices) -> Mask:
    """Return a mask whose row i starts with ``lengths[i]`` true values."""
    mask: Mask = np.arange(lengths.max(initial=1)) < lengths[:, None]
    return mask
