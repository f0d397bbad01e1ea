"""Weighted subsampling of training rows."""

import numpy as np

from tagsmith.models.base.inputs import Indices, Matrix


def draw_priority_sample(importance: Matrix, max_count: int, uniforms: Matrix) -> tuple[Indices, Matrix]:
    """Return up to ``max_count`` rows of nonzero ``importance``, and sample weights that make sums over them unbiased.

    This is priority sampling (Duffield, Lund and Thorup 2007).

    Args:
        uniforms: One uniform random number in (0, 1] per row.
    """
    rows = np.flatnonzero(importance)
    if len(rows) <= max_count:
        return rows, np.ones(len(rows), np.float32)
    priorities = importance[rows] / uniforms[rows]
    order = np.argpartition(-priorities, max_count)
    rows = rows[order[:max_count]]
    return rows, np.maximum(1, priorities[order[max_count]] / importance[rows]).astype(np.float32)
