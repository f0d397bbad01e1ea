"""The Gaussian-multinomial mixture."""

from typing import Any

import numpy as np

from tagsmith.models.base.inputs import Bags, Matrix, normalize_weights
from tagsmith.models.base.parameters import IterationCount, Scale, TopicCount
from tagsmith.models.labels import Sparse
from tagsmith.models.solvers.gaussians import compute_posterior
from tagsmith.models.topic.base import Batch, EStepResult, JointTopicModel, compute_mean_moments

_EPSILON = 1e-6


class GaussianMultinomialMixture(JointTopicModel):
    """One topic z emits all of a photo's regions r and words w (Kang 2007, 3.2.2, model 1). EM is exact.

    The joint distribution is ``p(z) Π_n N(r_n | z) Π_m p(w_m | z)``. The other parameters are those of
    :class:`~tagsmith.models.topic.base.JointTopicModel`.

    Args:
        evidence: The effective number of regions in a photo.
    """

    def __init__(
        self,
        *,
        topics: TopicCount = 800,
        evidence: Scale = 1.0,
        prior_regions: Scale = 0.1,
        prior_words: Scale = 0.1,
        iterations: IterationCount = 10,
    ) -> None:
        self.topics = topics
        self.evidence = evidence
        self.prior_regions = prior_regions
        self.prior_words = prior_words
        self.iterations = iterations

    def subsample_regions(self, bags: Bags) -> Bags:
        return bags

    def reweight_batch(self, batch: Batch) -> Batch:
        """Replace each photo's regions by their mean moments, which are sufficient because they share one topic."""
        weights = self.evidence * batch.region_weights.max(axis=1, keepdims=True)
        return batch._replace(moments=compute_mean_moments(batch)[:, None], region_weights=weights)

    def initialise_statistics(self, batches: list[Batch], positives: Sparse) -> tuple[Matrix, Matrix]:
        self.proportions_ = np.full(self.topics, 1 / self.topics, np.float32)
        return super().initialise_statistics(batches, positives)

    def run_e_step(self, batch: Batch, state: Any) -> EStepResult:
        """The state is the batch's expected number of photos in each topic."""
        word_log_likelihoods = (batch.word_weights[:, None] @ np.log(self.word_topics_[batch.words]))[:, 0]
        posterior, log_likelihoods = compute_posterior(self._compute_region_log_joint(batch) + word_log_likelihoods)
        regions = batch.region_weights[..., None] * posterior[:, None]
        words = batch.word_weights[..., None] * posterior[:, None]
        return EStepResult(regions, words, log_likelihoods.sum(dtype=float), posterior.sum(axis=0))

    def update_mixing_weights(self, states: list[Any]) -> None:
        self.proportions_ = normalize_weights(sum(states) + _EPSILON)

    def infer_mixtures(self, batch: Batch) -> Matrix:
        return compute_posterior(self._compute_region_log_joint(batch))[0]

    def _compute_region_log_joint(self, batch: Batch) -> Matrix:
        log_joint: Matrix = np.log(self.proportions_) + batch.region_weights * self.compute_log_densities(batch)[:, 0]
        return log_joint
