"""Co-training: semi-supervised learning from two views of a photo's features."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from scipy import sparse

from tagsmith.errors import TagsmithError
from tagsmith.models.base.estimator import TrainingData, WordScorer
from tagsmith.models.base.inputs import (
    Bags,
    Matrix,
    Photos,
    as_bags,
    as_region_bags,
    get_feature_width,
    normalize_weights,
)
from tagsmith.models.base.metrics import build_selection_mask, select_top_words
from tagsmith.models.base.parameters import Interval, Scale
from tagsmith.models.classifiers.cbsa import SoftAnnotation
from tagsmith.models.labels import Label, LabelMatrix, Sparse
from tagsmith.models.representation.pooling import compute_similarity_support

_COLOUR_VALUES_BY_WIDTH = {36: 24, 30: 12}  # for the features `blocks` and `regions`
_MAX_UNTAGGED_PHOTOS = 5000
_PSEUDO_LABELLED_FRACTION_PER_ROUND = 0.1
_MAX_NEGATIVE_CONFIDENCE = 0.1


class CoTraining(WordScorer):
    """SVMs on colour, and on texture and shape, that pseudo-label the untagged photos (Kang 2007, 3.2.5).

    In each round, both views predict the top k words of every untagged photo, where k is the mean number of keywords of
    a tagged photo, rounded up. A word that both predict is positive, one that both reject is negative, and any other is
    unknown. About a tenth of the photos are then added to the training data, and both views are refitted. Each word
    selects its most confident positives, in proportion to its frequency, so that no word dominates. A word scores the
    geometric mean of the two views' confidences.

    The other parameters are those of :class:`~tagsmith.models.classifiers.cbsa.SoftAnnotation`.

    Args:
        rounds: The number of rounds. With 0, only the tagged photos are used.
        colour_values: The number of leading features of a region that form the colour view. 0 selects the number in
            ``blocks`` or ``regions``, or half of any other width.
    """

    def __init__(
        self,
        *,
        rounds: Annotated[int, Interval(0, 10)] = 3,
        colour_values: Annotated[int, Interval(0, 10_000)] = 0,
        bandwidth: Scale = 0.3,
        cost: Scale = 3.0,
    ) -> None:
        self.rounds = rounds
        self.colour_values = colour_values
        self.bandwidth = bandwidth
        self.cost = cost

    def fit_training_data(self, training_data: TrainingData) -> None:
        width = get_feature_width(training_data.photos)
        self.colour_width_ = self.colour_values or _COLOUR_VALUES_BY_WIDTH.get(width, width // 2)
        if not 0 < self.colour_width_ < width:
            raise TagsmithError(
                f"colour_values must be above 0 and below a region's {width} features, got {self.colour_width_}"
            )
        training_data = replace(training_data, photos=as_region_bags(training_data.photos))
        self._fit_views(training_data)

        pool_rows = np.random.default_rng(0).permutation(training_data.untagged.shape[0])[:_MAX_UNTAGGED_PHOTOS]
        pool = as_region_bags(training_data.untagged[pool_rows])
        positives = training_data.labels.positives
        words_per_photo = int(np.ceil(positives.sum() / np.count_nonzero(positives.sum(axis=1))))
        quotas = _PSEUDO_LABELLED_FRACTION_PER_ROUND * len(pool) * normalize_weights(positives.sum(axis=0))
        for _ in range(self.rounds):
            if not len(pool):
                break
            pseudo_labels, confidences = self._predict_pseudo_labels(pool, words_per_photo)
            ranks = np.argsort(np.argsort(-confidences, axis=0, kind="stable"), axis=0)
            is_selected = ((ranks < quotas) & (confidences > 0)).any(axis=1)
            training_data = _append_photos(training_data, pool[is_selected], pseudo_labels[is_selected])
            pool = pool[~is_selected]
            self._fit_views(training_data)

    def score_batch(self, photos: Photos) -> Matrix:
        colour_scores, texture_scores = self._score_views(photos)
        scores: Matrix = np.sqrt(colour_scores * texture_scores)
        return scores

    def disagreements(self, X: Any) -> Matrix:
        """Return the absolute difference between the views' confidences, of shape (photos, words), from 0 to 1.

        The highest values are the best candidates for review.
        """
        colour_scores, texture_scores = self._score_views(self._validate_test_features(X))
        differences: Matrix = np.abs(colour_scores - texture_scores)
        return differences

    def compute_support(self, photo: Photos, training_data: TrainingData) -> Sparse:
        return compute_similarity_support(photo, training_data)

    def _split_views(self, photos: Photos) -> tuple[Bags, Bags]:
        bags, split = as_region_bags(photos), self.colour_width_
        return as_bags(bag[:, :split] for bag in bags), as_bags(bag[:, split:] for bag in bags)

    def _fit_views(self, training_data: TrainingData) -> None:
        classifier = SoftAnnotation(bandwidth=self.bandwidth, cost=self.cost)
        self.colour_model_, self.texture_model_ = (
            classifier.fit_clone(replace(training_data, photos=view))
            for view in self._split_views(training_data.photos)
        )

    def _score_views(self, photos: Photos) -> tuple[Matrix, Matrix]:
        colour, texture = self._split_views(photos)
        return self.colour_model_.score_in_chunks(colour), self.texture_model_.score_in_chunks(texture)

    def _predict_pseudo_labels(self, photos: Bags, words_per_photo: int) -> tuple[Matrix, Matrix]:
        """Return ``Label`` values, and the higher of the two views' confidences at each positive, or 0 elsewhere."""
        view_scores = self._score_views(photos)
        by_colour, by_texture = (
            build_selection_mask(select_top_words(scores, words_per_photo), scores.shape[1]) for scores in view_scores
        )
        max_scores, is_positive = np.maximum(*view_scores), by_colour & by_texture
        is_possible = by_colour | by_texture | (max_scores > _MAX_NEGATIVE_CONFIDENCE)
        return np.select([is_positive, is_possible], [Label.KEYWORD, Label.UNKNOWN]), max_scores * is_positive


def _append_photos(training_data: TrainingData, photos: Bags, Y: Matrix) -> TrainingData:
    """Return ``training_data`` extended by ``photos`` and their labels ``Y``, each photo in a new group."""
    label_fields = vars(training_data.labels).values(), vars(LabelMatrix.from_labels(Y)).values()
    labels = LabelMatrix(*map(_concatenate_rows, *label_fields, strict=True))
    groups = _concatenate_rows(training_data.groups, training_data.groups.max() + 1 + np.arange(len(photos)))
    return TrainingData(_concatenate_rows(training_data.photos, photos), labels, groups, training_data.untagged)


def _concatenate_rows(first: Any, second: Any) -> Any:
    return sparse.vstack([first, second], "csr") if sparse.issparse(first) else np.concatenate([first, second])
