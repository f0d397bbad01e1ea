"""Latent Dirichlet allocation over regions and words, fitted by mean-field variational EM."""

from typing import Annotated, Any

import numpy as np
from scipy.special import digamma, entr, gammaln

from tagsmith.models.base.inputs import Matrix, as_bags, normalize_weights
from tagsmith.models.base.parameters import Interval, IterationCount, Scale, TopicCount
from tagsmith.models.solvers.gaussians import compute_posterior, compute_scaled_likelihoods
from tagsmith.models.topic.base import Batch, EStepResult, JointTopicModel

_FOLD_IN_STEPS = 5
_EPSILON = 1e-6
_PADDING_LOG_LIKELIHOOD = np.float32(-1e9)


class DirichletTopicModel(JointTopicModel):
    """A photo draws proportions ``θ ~ Dirichlet(concentration)``, and each of its regions draws a topic from θ.

    The variational posterior of θ is ``Dirichlet(concentration + topic_counts)``. The other parameters are those of
    :class:`~tagsmith.models.topic.base.JointTopicModel`.
    """

    def __init__(
        self,
        *,
        topics: TopicCount = 800,
        concentration: Annotated[float, Interval(0.05, 100)] = 0.1,
        sharpness: Scale = 0.3,
        prior_regions: Scale = 0.3,
        prior_words: Scale = 0.05,
        iterations: IterationCount = 12,
    ) -> None:
        self.topics = topics
        self.concentration = concentration
        self.sharpness = sharpness
        self.prior_regions = prior_regions
        self.prior_words = prior_words
        self.iterations = iterations

    def infer_mixtures(self, batch: Batch) -> Matrix:
        mixtures: Matrix = normalize_weights(self._infer_region_topics(batch).sum(axis=1) + _EPSILON)
        return mixtures

    def _create_zero_counts(self, batch: Batch) -> Matrix:
        return np.zeros((len(batch.words), self.topics), np.float32)

    def _compute_log_proportions(self, topic_counts: Matrix) -> Matrix:
        """Return ``E[log θ]``."""
        posterior = topic_counts + self.concentration
        log_proportions: Matrix = digamma(posterior) - digamma(posterior.sum(axis=1, keepdims=True))
        return log_proportions

    def _compute_kl_divergence(self, topic_counts: Matrix, log_proportions: Matrix) -> float:
        """Return the KL divergence of the posterior of θ from its prior, summed over the photos."""
        prior, posterior = self.concentration, topic_counts.astype(float) + self.concentration
        normalisers = gammaln(posterior.sum(axis=1)) - gammaln(posterior).sum(axis=1)
        normalisers -= gammaln(self.topics * prior) - self.topics * gammaln(prior)
        return float(normalisers.sum() + (topic_counts * log_proportions).sum(dtype=float))

    def _infer_region_topics(self, batch: Batch) -> Matrix:
        """Return responsibilities of shape (photos, regions, topics), given only the regions."""
        likelihoods, _ = compute_scaled_likelihoods(self.compute_log_densities(batch))
        topic_counts = self._create_zero_counts(batch)
        for _ in range(_FOLD_IN_STEPS):
            proportions = np.exp(self._compute_log_proportions(topic_counts))
            ratios = batch.region_weights / (likelihoods @ proportions[..., None])[..., 0]
            topic_counts = proportions * (ratios[:, None] @ likelihoods)[:, 0]
        responsibilities: Matrix = likelihoods * proportions[:, None] * ratios[..., None]
        return responsibilities


class GaussianMultinomialLDA(DirichletTopicModel):
    """Regions r draw their topics z from θ, and words w independently draw theirs, v (Kang 2007, 3.2.2, model 2).

    The joint distribution is ``p(θ) Π_n p(z_n | θ) N(r_n | z_n) Π_m p(v_m | θ) p(w_m | v_m)``.
    """

    def run_e_step(self, batch: Batch, state: Any) -> EStepResult:
        """The state is the topic counts."""
        topic_counts = self._create_zero_counts(batch) if state is None else state
        log_proportions = self._compute_log_proportions(topic_counts)
        lower_bound, responsibilities = -self._compute_kl_divergence(topic_counts, log_proportions), []
        for log_likelihoods, weights in (
            (self.compute_log_densities(batch), batch.region_weights),
            (np.log(self.word_topics_[batch.words]), batch.word_weights),
        ):
            posterior, log_normalisers = compute_posterior(log_likelihoods + log_proportions[:, None])
            responsibilities.append(posterior * weights[..., None])
            lower_bound += (weights * log_normalisers).sum(dtype=float)
        regions, words = responsibilities
        return EStepResult(regions, words, lower_bound, regions.sum(axis=1) + words.sum(axis=1))


class CorrespondenceLDA(DirichletTopicModel):
    """Each word w selects one of the photo's N regions, y, and is drawn from its topic (Kang 2007, 3.2.2, model 3).

    The joint distribution is ``p(θ) Π_n p(z_n | θ) N(r_n | z_n) Π_m p(y_m | N) p(w_m | z_(y_m))``.
    """

    def run_e_step(self, batch: Batch, state: Any) -> EStepResult:
        """The state is the topic counts, and the alignments: the posterior of y, of shape (photos, words, regions)."""
        is_region, is_word = batch.region_weights, batch.word_weights
        if state is None:
            state = self._create_zero_counts(batch), is_word[..., None] * normalize_weights(is_region)[:, None]
        topic_counts, alignments = state
        log_proportions = self._compute_log_proportions(topic_counts)
        word_log_likelihoods = np.log(self.word_topics_[batch.words])
        responsibilities, log_normalisers = compute_posterior(
            self.compute_log_densities(batch)
            + log_proportions[:, None]
            + alignments.swapaxes(1, 2) @ word_log_likelihoods
        )
        responsibilities *= is_region[..., None]

        alignment_term = entr(alignments).sum(dtype=float) - is_word.sum(axis=1) @ np.log(is_region.sum(axis=1).clip(1))
        divergence = self._compute_kl_divergence(topic_counts, log_proportions)
        lower_bound = (is_region * log_normalisers).sum(dtype=float) + alignment_term - divergence

        log_alignments = word_log_likelihoods @ responsibilities.swapaxes(1, 2)
        log_alignments = np.where(is_region[:, None], log_alignments, _PADDING_LOG_LIKELIHOOD)
        alignments = compute_posterior(log_alignments)[0] * is_word[..., None] * is_region[:, None]
        new_state = responsibilities.sum(axis=1), alignments
        return EStepResult(responsibilities, alignments @ responsibilities, lower_bound, new_state)

    def predict_regions(self, regions: Matrix) -> Matrix:
        (batch,) = self.generate_batches(as_bags([regions]))
        probabilities: Matrix = self._infer_region_topics(batch)[0, : len(regions)] @ self.word_topics_.T
        return probabilities
