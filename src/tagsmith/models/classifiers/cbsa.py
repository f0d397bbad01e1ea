"""Content-based soft annotation, with support vector machines or Bayes point machines."""

from typing import Literal

import numpy as np

from tagsmith.models.base.inputs import Matrix
from tagsmith.models.base.metrics import Mask
from tagsmith.models.base.parameters import Scale
from tagsmith.models.classifiers.base import KernelClassifier

_LOG_ODDS_PER_UNIT_MARGIN = 3.0
_PERCEPTRON_COUNT = 12
_MAX_UPDATES_PER_SAMPLE = 20


class SoftAnnotation(KernelClassifier):
    """One binary classifier per word, whose margin f gives the confidence ``expit(3 f)`` (Kang 2007, 3.2.4).

    Args:
        machine: ``svm`` maximises the margin. ``bpm`` estimates the Bayes point, the centre of the version space.
        bandwidth: The bandwidth of the kernel ``exp((cos - 1) / bandwidth)``.
        cost: The penalty for a margin violation.
    """

    def __init__(self, *, machine: Literal["svm", "bpm"] = "svm", bandwidth: Scale = 0.3, cost: Scale = 3.0) -> None:
        self.machine = machine
        self.bandwidth = bandwidth
        self.cost = cost

    def fit_binary(self, kernel: Matrix, targets: Mask, sample_weight: Matrix) -> tuple[Matrix, float]:
        fit_machine = fit_svm if self.machine == "svm" else fit_bayes_point
        dual_coef, intercept = fit_machine(kernel, targets, self.cost * sample_weight)
        return _LOG_ODDS_PER_UNIT_MARGIN * dual_coef, _LOG_ODDS_PER_UNIT_MARGIN * intercept


def fit_svm(kernel: Matrix, targets: Mask, costs: Matrix) -> tuple[Matrix, float]:
    """Return the dual coefficients and the intercept of a support vector machine with per-sample ``costs``."""
    from sklearn.svm import SVC

    svm, dual_coef = SVC(kernel="precomputed").fit(kernel, targets, costs), np.zeros(len(targets))
    dual_coef[svm.support_] = svm.dual_coef_[0]
    return dual_coef, svm.intercept_[0]


def fit_bayes_point(kernel: Matrix, targets: Mask, costs: Matrix) -> tuple[Matrix, float]:
    """Return the dual coefficients and the intercept of the mean of unit-length kernel perceptrons.

    Each perceptron visits the samples in a different random order. Adding ``1 / costs`` to the kernel's diagonal makes
    any data separable, and adding 1 to the kernel provides the intercept. The result is scaled so that its support
    vectors have a mean margin of 1, like those of an SVM.
    """
    signs = np.where(targets, 1, -1).astype(np.float32)
    gram = (kernel + 1) * signs * signs[:, None]
    gram[np.diag_indices_from(gram)] += 1 / costs
    priorities = 1 + np.random.default_rng(0).random((_PERCEPTRON_COUNT, len(targets)), np.float32)
    update_counts, margins = np.zeros((2, *priorities.shape), np.float32)
    for _ in range(_MAX_UPDATES_PER_SAMPLE * len(targets)):
        misclassified = (priorities * (margins <= 0)).argmax(axis=1)
        unconverged = np.flatnonzero(margins[np.arange(_PERCEPTRON_COUNT), misclassified] <= 0)
        if not len(unconverged):
            break
        update_counts[unconverged, misclassified[unconverged]] += 1
        margins[unconverged] += gram[misclassified[unconverged]]
    centre = (update_counts / np.sqrt((update_counts * margins).sum(axis=1, keepdims=True))).mean(axis=0)
    dual_coef = signs * centre * centre.sum() / (centre @ gram @ centre)
    return dual_coef, dual_coef.sum()
