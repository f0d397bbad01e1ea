"""The hierarchical aspect models."""

from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from scipy import sparse

from tagsmith.models.base.inputs import Indices, Matrix, normalize_rows, normalize_weights
from tagsmith.models.base.parameters import Interval, IterationCount, Scale
from tagsmith.models.labels import Sparse
from tagsmith.models.solvers.gaussians import compute_posterior, compute_scaled_likelihoods
from tagsmith.models.topic.base import Batch, EStepResult, JointTopicModel, compute_mean_moments

_FOLD_IN_STEPS = 3
_EPSILON = np.float32(1e-6)
_MAX_INITIALISATION_WORDS = 200
_POWER_ITERATIONS = 5


class _PathPosterior(NamedTuple):
    """The posterior of each photo's cluster, and of the levels of its items, which are its regions and words."""

    clusters: Matrix  # (photos, clusters)
    items: Matrix  # (photos, items, levels, clusters): an item's weight times p(level | item, cluster)
    log_likelihood: float


class HierarchicalAspectModel(JointTopicModel):
    """Topics are the nodes of a tree, and a photo belongs to the path to one leaf c (Kang 2007, 3.2.1). EM is exact.

    Each region or word i is emitted at a level l of that path: ``p(d) = Σ_c p(c) Π_i Σ_l p(i | l, c) p(l | ·)``. Many
    photos share the nodes near the root, so those nodes model general content.

    The other parameters are those of :class:`~tagsmith.models.topic.base.JointTopicModel`.

    Args:
        variant: What ``p(l | ·)`` is conditioned on: the photo in ``i-0``, the photo and the cluster in ``i-1``, and
            the cluster in ``i-2``.
        levels: The maximum depth of the tree.
        branches: The number of children of each internal node.
        evidence: The effective number of regions in a photo, regardless of its actual number.

    Attributes:
        leaf_counts_: The number of leaves under each node, in breadth-first order.
        proportions_: ``p(c)``.
        level_weights_: ``p(l | c)``, of shape (1, levels, clusters). It is uniform except in ``i-2``.
    """

    def __init__(
        self,
        *,
        variant: Literal["i-0", "i-1", "i-2"] = "i-2",
        levels: Annotated[int, Interval(2, 4)] = 3,
        branches: Annotated[int, Interval(2, 20)] = 16,
        evidence: Scale = 6.0,
        sharpness: Scale = 0.25,
        prior_regions: Scale = 1.0,
        prior_words: Scale = 0.1,
        iterations: IterationCount = 10,
    ) -> None:
        self.variant = variant
        self.levels = levels
        self.branches = branches
        self.evidence = evidence
        self.sharpness = sharpness
        self.prior_regions = prior_regions
        self.prior_words = prior_words
        self.iterations = iterations

    def reweight_batch(self, batch: Batch) -> Batch:
        return batch._replace(region_weights=self.evidence * normalize_weights(batch.region_weights))

    def initialise_statistics(self, batches: list[Batch], positives: Sparse) -> tuple[Matrix, Matrix]:
        """Partition the photos recursively by their mean features and their words, and seed each node with its part."""
        moments = np.concatenate([compute_mean_moments(batch) for batch in batches])
        frequent_words = np.argsort(-positives.sum(axis=0), kind="stable")[:_MAX_INITIALISATION_WORDS]
        mean_features = moments[:, : moments.shape[1] // 2]
        points = np.hstack([normalize_rows(mean_features), normalize_rows(positives[:, frequent_words].toarray())])
        leaves = nodes = [np.arange(len(points))]  # the rows of each node's photos
        for _ in range(self.levels - 1):
            if len(leaves) * self.branches > len(points) and len(leaves) > 1:  # avoid more leaves than photos
                break
            leaves = [child for rows in leaves for child in _partition_rows(points, rows, self.branches)]
            nodes = nodes + leaves
        depth = round(np.log(len(leaves)) / np.log(self.branches)) + 1
        level_sizes = self.branches ** np.arange(depth)
        self.leaf_counts_ = np.repeat(len(leaves) // level_sizes, level_sizes)
        self.proportions_ = np.full(len(leaves), 1 / len(leaves), np.float32)
        self.level_weights_: Matrix = np.full((1, depth, len(leaves)), 1 / depth, np.float32)
        membership = sparse.csr_array(
            (np.ones(depth * len(points), np.float32), np.concatenate(nodes), np.cumsum([0, *map(len, nodes)]))
        )
        return membership @ moments, (membership @ positives).toarray().T

    def run_e_step(self, batch: Batch, state: Any) -> EStepResult:
        """The state is the batch's expected cluster counts, and the result of ``_compute_level_statistics``."""
        region_likelihoods, log_scales = compute_scaled_likelihoods(self.compute_log_densities(batch))
        likelihoods = np.concatenate([region_likelihoods, self.word_topics_[batch.words]], axis=1)
        item_weights = np.hstack([batch.region_weights, batch.word_weights])
        level_weights = self.level_weights_ if state is None or self.variant == "i-2" else state[1]
        posterior = self._infer_paths(likelihoods, item_weights, level_weights)
        responsibilities = self._sum_by_node(posterior.items * posterior.clusters[:, None, None])
        regions, words = np.split(responsibilities, [log_scales.shape[1]], axis=1)
        objective = posterior.log_likelihood + (batch.region_weights * log_scales).sum(dtype=float)
        new_state = posterior.clusters.sum(axis=0), self._compute_level_statistics(posterior)
        return EStepResult(regions, words, objective, new_state)

    def update_mixing_weights(self, states: list[Any]) -> None:
        cluster_counts, level_counts = zip(*states, strict=True)
        self.proportions_ = normalize_weights(sum(cluster_counts) + _EPSILON)
        if self.variant == "i-2":
            self.level_weights_ = normalize_weights(sum(level_counts) + _EPSILON, axis=1)

    def infer_mixtures(self, batch: Batch) -> Matrix:
        likelihoods, _ = compute_scaled_likelihoods(self.compute_log_densities(batch))
        level_weights = self.level_weights_
        posterior = self._infer_paths(likelihoods, batch.region_weights, level_weights)
        for _ in range(0 if self.variant == "i-2" else _FOLD_IN_STEPS):
            level_weights = self._compute_level_statistics(posterior)
            posterior = self._infer_paths(likelihoods, batch.region_weights, level_weights)
        return self._sum_by_node(level_weights * posterior.clusters[:, None])

    def _infer_paths(self, likelihoods: Matrix, item_weights: Matrix, level_weights: Matrix) -> _PathPosterior:
        items = likelihoods.repeat(self.leaf_counts_, axis=2).reshape(*item_weights.shape, -1, len(self.proportions_))
        items *= level_weights[:, None]
        totals = items.sum(axis=2)
        log_joint = np.log(self.proportions_) + (item_weights[:, None] @ np.log(totals))[:, 0]
        clusters, log_likelihoods = compute_posterior(log_joint)
        items *= (item_weights[..., None] / totals)[:, :, None]
        return _PathPosterior(clusters * (clusters > _EPSILON), items, log_likelihoods.sum(dtype=float))

    def _compute_level_statistics(self, posterior: _PathPosterior) -> Matrix:
        """Return each photo's updated ``p(l | ·)``, or in ``i-2`` the batch's expected counts for ``p(l | c)``."""
        counts = posterior.items.sum(axis=1)
        if self.variant == "i-2":
            totals: Matrix = (counts * posterior.clusters[:, None]).sum(axis=0, keepdims=True)
            return totals
        if self.variant == "i-0":
            counts = counts @ posterior.clusters[..., None]
        level_weights: Matrix = normalize_weights(counts + _EPSILON, axis=1)
        return level_weights

    def _sum_by_node(self, weights: Matrix) -> Matrix:
        """Replace the last two axes, (levels, clusters), by one of nodes, summing over the paths through each node."""
        starts = self.leaf_counts_.cumsum() - self.leaf_counts_
        return np.add.reduceat(weights.reshape(*weights.shape[:-2], -1), starts, axis=-1)


def _partition_rows(points: Matrix, rows: Indices, part_count: int) -> list[Indices]:
    """Split ``rows`` into parts of equal size, by recursive bisection along the first principal component."""
    if part_count == 1 or len(rows) < 2:
        return np.array_split(rows, part_count)
    centred = points[rows] - points[rows].mean(axis=0)
    projections = centred @ centred[np.square(centred).sum(axis=1).argmax()]
    for _ in range(_POWER_ITERATIONS):
        projections = centred @ normalize_rows((projections @ centred)[None])[0]
    left_count = part_count // 2
    left, right = np.split(rows[np.argsort(projections, kind="stable")], [len(rows) * left_count // part_count])
    return _partition_rows(points, left, left_count) + _partition_rows(points, right, part_count - left_count)
