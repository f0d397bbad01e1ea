"""Top-k word selection, and per-word precision, recall and F-measure."""

import numpy as np
from numpy.typing import NDArray

from tagsmith.models.base.inputs import Indices, Matrix

type Mask = NDArray[np.bool_]
type Counts = Indices | Matrix


def select_top_words(scores: Matrix, count: int) -> Indices:
    """Return the columns of each row's ``count`` highest scores, in descending order. Ties go to the lower column."""
    return np.argsort(-scores, axis=1, kind="stable")[:, :count].copy()


def build_selection_mask(columns: Indices, word_count: int) -> Mask:
    """Return a mask of shape (photos, ``word_count``) that is true at each row's ``columns``."""
    mask = np.zeros((len(columns), word_count), bool)
    np.put_along_axis(mask, columns, True, axis=1)
    return mask


def compute_precision_recall_f(correct: Counts, predicted: Counts, relevant: Counts) -> tuple[Matrix, Matrix, Matrix]:
    """Return precision, recall and F-measure. Each is 0 where its denominator is 0.

    Args:
        correct: The number of true positives.
        predicted: The number of predicted positives.
        relevant: The number of actual positives.
    """
    precision, recall = correct / np.maximum(predicted, 1), correct / np.maximum(relevant, 1)
    return precision, recall, 2 * correct / (predicted + relevant).clip(1)


def compute_mean_f(truth: Mask, scores: Matrix, top_count: int = 5) -> float:
    """Return the mean F-measure (Kang 2007) of the words in ``truth``, predicting ``top_count`` words per photo."""
    predicted = build_selection_mask(select_top_words(scores, top_count), truth.shape[1])
    *_, f = compute_precision_recall_f((predicted & truth).sum(axis=0), predicted.sum(axis=0), truth.sum(axis=0))
    return float(f.sum() / np.maximum(truth.any(axis=0).sum(), 1))
