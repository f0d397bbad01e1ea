"""Synthetic data sets with 8 words, one for each form of features."""

from typing import NamedTuple

import numpy as np
import pytest
from scipy import sparse

from tagsmith.models.base.inputs import as_bags, normalize_rows


class Dataset(NamedTuple):
    X: np.ndarray
    Y: np.ndarray


def sample_labels(rng, photo_count):
    """Return labels whose frequency increases with the column. Every photo has at least one."""
    Y = rng.random((photo_count, 8)) < np.linspace(0.05, 0.4, 8)
    Y[~Y.any(axis=1), -1] = True
    return Y.astype(np.int8)


@pytest.fixture
def vector_data():
    """600 unit vectors, each a noisy sum of its words' directions."""
    rng = np.random.default_rng(0)
    Y = sample_labels(rng, 600)
    X = Y @ rng.normal(size=(8, 24)) + 1.5 * rng.normal(size=(600, 24))
    return Dataset(normalize_rows(X).astype(np.float32), Y)


@pytest.fixture
def bag_data():
    """600 bags of 4 to 9 regions. Each region is a noisy copy of the prototype of one of the photo's words."""
    rng = np.random.default_rng(0)
    Y, prototypes = sample_labels(rng, 600), rng.normal(size=(8, 6))
    region_words = (rng.choice(np.flatnonzero(row), rng.integers(4, 10)) for row in Y)
    return Dataset(as_bags(prototypes[words] + 0.7 * rng.normal(size=(len(words), 6)) for words in region_words), Y)


@pytest.fixture
def count_data():
    """300 rows of counts of 24 visual words. Word j emits visual words 3j to 3j + 2, over background noise."""
    rng = np.random.default_rng(0)
    Y = sample_labels(rng, 300)
    counts = rng.poisson(np.repeat(Y, 3, axis=1) + 0.1)
    counts[counts.sum(axis=1) == 0, -1] = 1
    return Dataset(sparse.csr_array(counts.astype(np.float32)), Y)
