"""A data set as in-memory embeddings and labels, for benchmarks that fit many models."""

from dataclasses import dataclass, replace

import numpy as np

from benchmarks.common.dataset import TaggedDataset, compute_ranking_metrics
from tagsmith.evaluation.metrics import WordCounts
from tagsmith.models.base.grouping import assign_groups
from tagsmith.models.calibration import ThresholdClassifier
from tagsmith.models.fusion.estimator import Fusion

DRAW_COUNT = 5
VALIDATION_STRIDE = 9
CALIBRATION_THRESHOLDS = 0.5, 0.8
METRIC_NAMES = "mAP", "top-5 F1", "default F1", "micro-F1", *(f"gap above {p}" for p in CALIBRATION_THRESHOLDS)


@dataclass(frozen=True)
class EmbeddedDataset:
    """The arrays of a ``TaggedDataset``.

    Attributes:
        W: The text embedding of each word.
        X: The image embedding of each training photo.
        Y: The training labels, of shape (photos, words). A photo without a positive label is untagged.
        paths: The path of each training photo.
    """

    name: str
    words: list[str]
    W: np.ndarray
    X: np.ndarray
    Y: np.ndarray
    test_X: np.ndarray
    test_Y: np.ndarray
    paths: np.ndarray

    @classmethod
    def from_directory(cls, path, *, validate=False):
        """Load a data set, and encode it if necessary.

        Args:
            validate: Whether a held-out ninth of the training photos replaces the test split. Use it to tune settings.
        """
        dataset = TaggedDataset.from_directory(path)
        X, Y, W = dataset.load_training_arrays()
        paths = np.array([dataset.directory / file for file in dataset.tagged_train])
        if validate:
            is_held_out = np.random.default_rng(0).permutation(len(X)) % VALIDATION_STRIDE == 0
            test_X, test_Y = X[is_held_out], Y[is_held_out]
            X, Y, paths = X[~is_held_out], Y[~is_held_out], paths[~is_held_out]
        else:
            test_X, test_Y = dataset.extract_features(dataset.test), dataset.build_label_matrix(dataset.test)
        return cls(dataset.name, dataset.words, W, X, Y, test_X, test_Y, paths)

    @property
    def is_tagged(self):
        return self.Y.any(axis=1)

    def list_curve_sizes(self, sizes):
        """Return the ``sizes`` that are below the number of training photos, followed by that number."""
        return [*(size for size in sizes if size < len(self.Y)), len(self.Y)]

    def sample_labels(self, tagged_count, seed=0):
        """Return a copy in which ``tagged_count`` random training photos keep their labels. The rest are untagged."""
        is_sampled = np.random.default_rng(seed).permutation(len(self.Y)) < tagged_count
        return replace(self, Y=self.Y & is_sampled[:, None])

    def draw_label_samples(self, tagged_count):
        """Return ``sample_labels`` for ``DRAW_COUNT`` seeds, or for one if the result does not depend on the seed."""
        draw_count = DRAW_COUNT if 0 < tagged_count < len(self.Y) else 1
        return [self.sample_labels(tagged_count, seed) for seed in range(draw_count)]

    def fit_classifier(self, *, group_duplicates=True, **parameters):
        """Fit ``Fusion`` and its thresholds as `tag` does, except that the test photos are not in the library.

        Args:
            group_duplicates: Whether cross-validation holds out near-duplicates together.
            parameters: Arguments of ``Fusion``.
        """
        is_tagged, groups = self.is_tagged, np.arange(len(self.Y)) + len(self.Y)
        if group_duplicates:
            groups[is_tagged] = assign_groups(np.full(is_tagged.sum(), np.nan), self.X[is_tagged])
        return ThresholdClassifier(Fusion(word_vectors=self.W, **parameters)).fit(self.X, self.Y, groups)

    def score_test_split(self, **options):
        """Return the test photos' probabilities under ``fit_classifier(**options)``."""
        return self.fit_classifier(**options).predict_proba(self.test_X)

    def compute_map(self, scores, word_mask=None):
        """Return the mean average precision of test ``scores`` over the words of ``word_mask``, or over all."""
        return compute_ranking_metrics(self.test_Y, scores, word_mask)["map"]

    def evaluate_classifier(self, classifier):
        """Return the values of ``METRIC_NAMES`` on the test split. "Default" means at the classifier's thresholds."""
        probabilities, labels = classifier.predict_proba(self.test_X), self.test_Y
        predicted, ranking = probabilities >= classifier.thresholds_, compute_ranking_metrics(labels, probabilities)
        micro_f1 = 2 * (predicted & labels).sum() / (predicted.sum() + labels.sum())
        macro_f1 = WordCounts.from_masks(labels, predicted).compute_metrics(labels.any(axis=0))["f1"]
        return ranking["map"], ranking["f1"], macro_f1, micro_f1, *compute_calibration_gaps(probabilities, labels)


def compute_calibration_gaps(probabilities, labels):
    """Return the precision minus the mean probability of the pairs above each of ``CALIBRATION_THRESHOLDS``."""
    residual_sets = [(labels - probabilities)[probabilities > threshold] for threshold in CALIBRATION_THRESHOLDS]
    return [residuals.mean() if residuals.size else np.nan for residuals in residual_sets]
