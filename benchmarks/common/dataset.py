"""A directory of photos with a ``tags.csv`` whose columns are ``file``, ``tags`` and ``split``."""

import csv
import shutil
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tagsmith import Library, Reporter
from tagsmith.evaluation.metrics import Predictions
from tagsmith.features.specs import get_feature_spec
from tagsmith.library.catalog.database import get_default_catalog_directory
from tagsmith.library.context import LibraryContext
from tagsmith.library.encoding.pipeline import encode_photos, load_features
from tagsmith.library.encoding.word_vectors import encode_words
from tagsmith.tagger.vocabulary import get_prompt_text


@dataclass(frozen=True)
class TaggedDataset:
    """A data set with a fixed split. Its features and text embeddings are cached in the default catalog.

    Attributes:
        train: The keywords of each training file, by relative path.
        test: The keywords of each test file, by relative path.
        words: The sorted vocabulary of both splits, which is the column order of every label and score matrix.
    """

    directory: Path
    train: dict[str, list[str]]
    test: dict[str, list[str]]
    words: list[str]

    @classmethod
    def from_directory(cls, path):
        splits = {"train": {}, "test": {}}
        with open(Path(path, "tags.csv"), newline="") as table:
            for row in csv.DictReader(table):
                splits[row["split"]][row["file"]] = list(filter(None, row["tags"].split(";")))
        words = sorted({word for split in splits.values() for keywords in split.values() for word in keywords})
        return cls(Path(path).resolve(), splits["train"], splits["test"], words)

    @property
    def name(self):
        return self.directory.name

    @property
    def files(self):
        """The training files, followed by the test files."""
        return [*self.train, *self.test]

    @property
    def tagged_train(self):
        """The entries of ``train`` that have at least one keyword."""
        return {file: keywords for file, keywords in self.train.items() if keywords}

    def build_label_matrix(self, keywords_by_file):
        """Return a Boolean matrix of shape (files, words)."""
        return np.array([[word in keywords for word in self.words] for keywords in keywords_by_file.values()])

    def build_test_score_matrix(self, scores_by_file):
        """Return ``scores_by_file[file][word]`` as a matrix of shape (test files, words). A missing word scores 0."""
        return np.array([[scores_by_file[file].get(word, 0) for word in self.words] for file in self.test])

    def compute_test_metrics(self, scores):
        """Return ``compute_ranking_metrics`` for a score matrix of the test split."""
        return compute_ranking_metrics(self.build_label_matrix(self.test), scores)

    def extract_features(self, files, feature_name="embedding"):
        return extract_file_features(self.directory, files, feature_name)

    def encode_texts(self, texts):
        with LibraryContext(self.directory, get_default_catalog_directory(), Reporter()) as context:
            return encode_words(context, texts)

    def load_training_arrays(self):
        """Return the image embeddings X and labels Y of ``tagged_train``, and the text embeddings W of ``words``."""
        W = self.encode_texts([get_prompt_text(word) for word in self.words])
        return self.extract_features(self.tagged_train), self.build_label_matrix(self.tagged_train), W

    @contextmanager
    def create_temporary_library(self, files):
        """Yield a library of symbolic links to ``files``. Its catalog is a copy of the default one."""
        with TemporaryDirectory() as temporary_directory:
            photo_directory = Path(temporary_directory, "photos")
            for file in files:
                (photo_directory / file).parent.mkdir(parents=True, exist_ok=True)
                (photo_directory / file).symlink_to(self.directory / file)
            shutil.copy(get_default_catalog_directory() / "catalog.sqlite", temporary_directory)
            yield Library(photo_directory, catalog=temporary_directory)


def extract_file_features(directory, files, feature_name="embedding"):
    """Return the features of ``files``, which are relative to ``directory``, computing those that are not cached."""
    spec = get_feature_spec(feature_name)
    with Library(directory).open_snapshot() as (context, snapshot):
        photos_by_path = snapshot.index_by_path(snapshot.photos)
        photos = [photos_by_path[str(snapshot.scope.directory / file)] for file in files]
        encode_photos(context, snapshot, photos, spec)
        return load_features(context, photos, spec)


def compute_ranking_metrics(labels, scores, word_mask=None):
    """Return the mAP and the top-5 metrics, averaged over the words of ``word_mask``, or by default over all."""
    word_mask = np.ones(labels.shape[1], bool) if word_mask is None else word_mask
    return Predictions.from_scores(labels, scores).compute_main_metrics(word_mask)


def write_tag_table(path, keywords_by_file):
    """Write a CSV table for ``Library(tags=...)``, and return ``path``."""
    rows = ((file, ";".join(keywords)) for file, keywords in keywords_by_file.items())
    with open(path, "w", newline="") as table:
        csv.writer(table).writerows([("file", "tags"), *rows])
    return path
