"""The built-in vocabulary, a model-written list of common photo keywords, and its text embeddings.

The embeddings are package data, because computing them takes up to a minute. ``scripts/encode_builtin_vocabulary.py``
generates them.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tagsmith.keywords.paths import SEPARATOR

VECTORS_FILE = Path(__file__).parent / "data" / "builtin_vocabulary.npy"
_WORDS_FILE = VECTORS_FILE.with_suffix(".txt")  # one line per parent keyword: "parent: name, name, ..."


@cache
def load_words() -> tuple[str, ...]:
    """Return the built-in words as hierarchical keywords."""
    branches = (line.split(": ") for line in _WORDS_FILE.read_text("utf-8").splitlines())
    return tuple(f"{parent}{SEPARATOR}{name}" for parent, names in branches for name in names.split(", "))


@cache
def load_vectors() -> NDArray[np.float32]:
    """Return the L2-normalized text embedding of each word of ``load_words()``, in the same order."""
    vectors = np.load(VECTORS_FILE).astype(np.float32)
    normalized: NDArray[np.float32] = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return normalized
