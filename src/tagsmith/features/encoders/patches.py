"""PCA of the image encoder's 14 x 14 patch embeddings. ``scripts/fit_patch_axes.py`` fits the axes."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

AXES_PATH = Path(__file__).parent / "data" / "patch_axes.npy"  # the mean in row 0, then one principal axis per row


def reduce_patches(tokens: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the projections of the normalized patch embeddings on the principal axes, with shape (patches, axes)."""
    mean, axes = _load_mean_and_axes()
    # A matrix product would start BLAS threads, which busy-wait on the encoder's cores. einsum does not.
    projections: NDArray[np.float32] = np.einsum("pd,ad->pa", normalize_tokens(tokens) - mean, axes)
    return projections


def normalize_tokens(tokens: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return ``tokens`` with each row scaled to unit length."""
    normalized: NDArray[np.float32] = tokens / np.linalg.norm(tokens, axis=1, keepdims=True)
    return normalized


@cache
def _load_mean_and_axes() -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    rows = np.load(AXES_PATH).astype(np.float32)
    return rows[0], rows[1:]
