import numpy as np
import pytest

from tagsmith.models.base.inputs import normalize_rows
from tagsmith.models.fusion.prior import load_default_prior
from tagsmith.tagger import builtin_vocabulary


@pytest.fixture
def word_vectors():
    return builtin_vocabulary.load_vectors()[::100]


@pytest.fixture
def siglip_data(word_vectors):
    """400 embeddings with one word each, displaced slightly towards that word's text embedding, like real ones."""
    rng = np.random.default_rng(0)
    Y = np.eye(len(word_vectors), dtype=np.int8)[rng.integers(len(word_vectors), size=400)]
    directions = Y @ normalize_rows(word_vectors - word_vectors.mean(axis=0))
    X = load_default_prior().mean_image_embedding + 0.2 * directions + 0.015 * rng.normal(size=directions.shape)
    return normalize_rows(X), Y
