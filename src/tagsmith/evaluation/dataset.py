"""The base class of labelled datasets, and their division into training and test splits."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagsmith.errors import TagsmithError
from tagsmith.library.training.selection import MAX_QUADRATIC_EXAMPLES
from tagsmith.models.base.holdout import generate_folds
from tagsmith.models.base.inputs import Indices, Matrix, Photos
from tagsmith.models.base.metrics import Mask
from tagsmith.models.fusion.smoothing import MAX_REFERENCE_PHOTOS
from tagsmith.models.labels import Sparse

FOLD_COUNT = 5


class Split(NamedTuple):
    """The row indices of one train/test split."""

    train: Indices
    test: Indices
    untagged: Indices  # training photos outside the training sample, used without their labels


@dataclass(frozen=True)
class Dataset(ABC):
    """Labelled photos. A subclass supplies the features.

    Attributes:
        name: The name to show in messages and in the report.
        files: The display name of each photo.
        words: The word of each column of ``labels``.
        labels: A matrix of ``Label`` values, of shape (photos, words).
        groups: A group identifier per photo. The photos of a group are held out together.
        is_test: The predefined split, or None if the dataset is to be cross-validated.
    """

    name: str
    files: list[str]
    words: list[str]
    labels: Sparse
    groups: Indices
    is_test: Mask | None

    def create_splits(self, train_size: int | None, seed: int) -> list[Split]:
        """Return the predefined split, or one split per cross-validation fold.

        Each split trains on a random sample of its tagged training photos, of size ``train_size`` if that is given,
        and never larger than the training limit of the exact methods.
        """
        rng = np.random.default_rng(seed)
        if self.is_test is None:
            rows = np.sort(rng.permutation(len(self.files))[: MAX_QUADRATIC_EXAMPLES * FOLD_COUNT // (FOLD_COUNT - 1)])
            folds = [(rows[train], rows[test]) for train, test in generate_folds(self.groups[rows], FOLD_COUNT, seed)]
        else:
            folds = [(np.flatnonzero(~self.is_test), np.flatnonzero(self.is_test))]
        is_tagged = (self.labels > 0).sum(axis=1) > 0
        folds = [(train[is_tagged[train]], test) for train, test in folds]
        if train_size and train_size > (tagged_count := min(len(train) for train, _ in folds)):
            raise TagsmithError(
                f"train-size is {train_size:,}, but there are {tagged_count:,} tagged photos to train on"
            )
        size = MAX_QUADRATIC_EXAMPLES if train_size is None else min(train_size, MAX_QUADRATIC_EXAMPLES)
        shuffled = [(rng.permutation(train), test) for train, test in folds]
        return [Split(np.sort(train[:size]), test, train[size:][:MAX_REFERENCE_PHOTOS]) for train, test in shuffled]

    def compute_groups(self, rows: Indices, *, use_embeddings: bool) -> Indices:
        """Return a group identifier for each of ``rows``.

        A dataset of photo files also merges the photos of one event and, if ``use_embeddings``, near-duplicates.
        """
        return self.groups[rows]

    def count_training_examples(self) -> Indices:
        """Return, for each word, the number of positive photos that can be in the training set of a test photo."""
        positives = self.labels > 0
        counts: Indices = positives.sum(axis=0) - 1 if self.is_test is None else positives[~self.is_test].sum(axis=0)
        return counts

    def extract_features(self, feature_name: str, rows: Indices) -> Mask:
        """Extract any missing features of ``rows``, and return a mask of the usable photos in the whole dataset."""
        return np.ones(len(self.files), bool)

    @abstractmethod
    def load_features(self, feature_name: str, rows: Indices) -> Photos:
        """Return the features of ``rows``. Call ``extract_features`` first."""

    def encode_texts(self, texts: Sequence[str]) -> Matrix:
        """Return one text embedding per text. Only datasets of photo files have a text encoder."""
        raise NotImplementedError(f"the dataset {self.name} has no text encoder")

    def load_thumbnails(self, rows: Indices, size: int) -> Sequence[NDArray[np.uint8] | None]:
        """Return an RGB thumbnail of ``size`` pixels for each of ``rows``, or None where there is no image."""
        return [None] * len(rows)
