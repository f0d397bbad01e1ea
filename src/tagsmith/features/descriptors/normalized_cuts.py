"""Segmentation by recursive normalized cuts (Shi and Malik) of the superpixel graph."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from tagsmith.features.descriptors.label_maps import FloatArray, IndexArray, compute_area_fractions
from tagsmith.features.descriptors.superpixels import (
    MAX_REGION_COUNT,
    MIN_REGION_AREA_FRACTION,
    compute_affinity,
    compute_superpixels,
)

_MAX_CUT_COST = 0.2


class Cut(NamedTuple):
    """A partition of one region's superpixels into two sets. The cost is infinite if the region cannot be split."""

    cost: float
    first_nodes: IndexArray
    second_nodes: IndexArray


def segment_by_normalized_cuts(lab: FloatArray) -> IndexArray:
    """Return the region label map of a CIELAB image. Each step applies the lowest-cost cut of any region."""
    superpixels = compute_superpixels(lab)
    affinity, areas = compute_affinity(lab, superpixels), compute_area_fractions(superpixels)
    # Each region is represented by its best cut, which has not been applied yet.
    cuts = [find_best_cut(affinity, areas, np.arange(len(areas)))]
    while len(cuts) < MAX_REGION_COUNT and (best_cut := min(cuts, key=lambda cut: cut.cost)).cost < _MAX_CUT_COST:
        cuts = [cut for cut in cuts if cut is not best_cut]
        cuts += [find_best_cut(affinity, areas, nodes) for nodes in (best_cut.first_nodes, best_cut.second_nodes)]

    superpixel_regions = np.empty(len(areas), np.intp)
    for label, cut in enumerate(cuts):
        superpixel_regions[cut.first_nodes] = superpixel_regions[cut.second_nodes] = label
    regions: IndexArray = superpixel_regions[superpixels]
    return regions


def find_best_cut(affinity: FloatArray, areas: FloatArray, nodes: IndexArray) -> Cut:
    """Return the split of ``nodes`` along the second eigenvector that minimizes ``cut / assoc(A) + cut / assoc(B)``.

    Args:
        affinity: The affinity matrix of all superpixels.
        areas: Each superpixel's fraction of the image. Both sides must reach ``MIN_REGION_AREA_FRACTION``.
        nodes: The indices of the superpixels to split.
    """
    if len(nodes) < 2:
        return Cut(np.inf, nodes, nodes[:0])
    weights = affinity[np.ix_(nodes, nodes)]
    sqrt_degrees = np.sqrt(weights.sum(axis=1))
    _, eigenvectors = eigh(
        weights / np.outer(sqrt_degrees, sqrt_degrees), subset_by_index=[len(nodes) - 2] * 2, check_finite=False
    )
    order = np.argsort(eigenvectors[:, 0] / sqrt_degrees)
    nodes, weights = nodes[order], weights[np.ix_(order, order)]

    associations = weights.sum(axis=1).cumsum()
    cut_weights = (associations - weights.cumsum(axis=0).cumsum(axis=1).diagonal())[:-1]
    costs = cut_weights / associations[:-1] + cut_weights / (associations[-1] - associations[:-1])
    cumulative_areas = areas[nodes].cumsum()
    smaller_areas = np.minimum(cumulative_areas, cumulative_areas[-1] - cumulative_areas)[:-1]
    costs[smaller_areas < MIN_REGION_AREA_FRACTION] = np.inf
    best_index = costs.argmin()
    return Cut(costs[best_index], nodes[: best_index + 1], nodes[best_index + 1 :])
