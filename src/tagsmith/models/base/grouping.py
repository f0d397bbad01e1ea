"""Grouping of photos that are not independent samples: near-duplicates, and the photos of one event."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tagsmith.models.base.estimator import TrainingData
from tagsmith.models.base.inputs import Indices, Matrix, normalize_rows
from tagsmith.models.base.metrics import Mask
from tagsmith.models.base.neighbours import NeighbourIndex
from tagsmith.models.labels import Sparse

_EVENT_GAP_SECONDS = 3600
_MAX_GROUP_SIZE = 1000
_RUNS_PER_LIBRARY = 6  # an oversized event is split into runs of about a sixth of all the photos
_MIN_DUPLICATE_COSINE = 0.9
_MIN_DUPLICATE_CENTRED_COSINE = 0.8  # needed in libraries in which all photos are similar
_DUPLICATE_CANDIDATE_COUNT = 6
_MAX_EXACT_SEARCH_PHOTOS = 10_000
_MEAN_SHRINKAGE_PHOTOS = 5
_MAX_HASH_COEFFICIENT = 2**40


def assign_groups(seconds: Matrix, embeddings: Matrix | None = None) -> Indices:
    """Return a group index for each photo. The photos of one event, and near-duplicates, share an index.

    Args:
        seconds: The capture time of each photo, or NaN.
        embeddings: The embedding of each photo, or None to group by capture time only.
    """
    time_order, photo_count = np.argsort(seconds, kind="stable"), len(seconds)
    linked = np.flatnonzero(np.diff(seconds[time_order]) < _EVENT_GAP_SECONDS)
    events = _label_components(_build_graph(time_order[linked], time_order[linked + 1], photo_count))
    # Holding out one long session, or one batch of scans, would otherwise leave no training data.
    max_event_size = min(photo_count // 2, _MAX_GROUP_SIZE)
    run_length = min(1 + photo_count // _RUNS_PER_LIBRARY, _MAX_GROUP_SIZE)
    events = _split_large_groups(events, time_order, max_event_size, run_length)
    if embeddings is None:
        return events
    event_graph = _build_graph(np.arange(photo_count), np.unique(events, return_index=True)[1][events], photo_count)
    groups = _label_components(event_graph + _build_duplicate_graph(embeddings))
    return _split_large_groups(groups, time_order, _MAX_GROUP_SIZE, _MAX_GROUP_SIZE)


def assign_bursts(training_data: TrainingData, vectors: Matrix) -> Indices:
    """Return a burst index for each photo. A burst is a set of near-duplicates with the same group and labels.

    Args:
        vectors: The unit-length embeddings of ``training_data.photos``.
    """
    labels = training_data.labels
    coefficients = np.random.default_rng(0).integers(1, _MAX_HASH_COEFFICIENT, labels.positives.shape[1])
    label_hashes = (labels.positives + 2 * labels.known_overrides).astype(np.int64) @ coefficients
    keys = np.column_stack([training_data.groups, label_hashes])
    _, buckets, bucket_sizes = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
    centred, edges = _centre_vectors(vectors), [np.empty((2, 0), np.intp)]
    for members in np.split(np.argsort(buckets, kind="stable"), np.cumsum(bucket_sizes)):
        if 1 < len(members) <= _MAX_GROUP_SIZE:
            cosines = (matrix[members] @ matrix[members].T for matrix in (vectors, centred))
            edges.append(members[np.array(np.nonzero(_are_near_duplicates(*cosines)))])
    sources, targets = np.hstack(edges)
    return _label_components(_build_graph(sources, targets, len(vectors)))


def _split_large_groups(groups: Indices, order: Indices, max_size: int, run_length: int) -> Indices:
    """Split each group of more than ``max_size`` photos into runs of ``run_length``, consecutive in ``order``."""
    order = order[np.argsort(groups[order], kind="stable")]
    ranks_in_group = np.empty_like(order)
    ranks_in_group[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    runs = ranks_in_group // run_length * (np.bincount(groups)[groups] > max_size)
    split_groups: Indices = np.unique(groups + len(groups) * runs, return_inverse=True)[1]
    return split_groups


def _build_duplicate_graph(embeddings: Matrix) -> Sparse:
    """Link each photo to the near-duplicates among its nearest neighbours, which avoids comparing all pairs."""
    vectors = normalize_rows(embeddings)
    centred = _centre_vectors(vectors)
    index = NeighbourIndex(approximate=len(vectors) > _MAX_EXACT_SEARCH_PHOTOS).fit(centred)
    neighbours = index.find_neighbours(centred, _DUPLICATE_CANDIDATE_COUNT)
    sources, columns = np.nonzero(neighbours.cosines > _MIN_DUPLICATE_CENTRED_COSINE)
    targets = neighbours.rows[sources, columns]
    cosines = np.array([vectors[source] @ vectors[target] for source, target in zip(sources, targets, strict=True)])
    is_duplicate = _are_near_duplicates(cosines, neighbours.cosines[sources, columns])
    return _build_graph(sources[is_duplicate], targets[is_duplicate], len(vectors))


def _are_near_duplicates(cosines: Matrix, centred_cosines: Matrix) -> Mask:
    return (cosines > _MIN_DUPLICATE_COSINE) & (centred_cosines > _MIN_DUPLICATE_CENTRED_COSINE)


def _centre_vectors(vectors: Matrix) -> Matrix:
    """The mean is shrunk towards 0, because subtracting the exact mean of a few duplicates would decorrelate them."""
    return normalize_rows(vectors - vectors.sum(axis=0) / (len(vectors) + _MEAN_SHRINKAGE_PHOTOS))


def _build_graph(sources: Indices, targets: Indices, node_count: int) -> Sparse:
    return sparse.csr_array((np.ones(len(sources), bool), (sources, targets)), (node_count, node_count))


def _label_components(graph: Sparse) -> Indices:
    components: Indices = connected_components(graph, directed=False)[1].astype(np.intp)
    return components
