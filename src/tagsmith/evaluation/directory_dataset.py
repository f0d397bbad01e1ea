"""A dataset of the photos in a directory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import override

import numpy as np
from numpy.typing import NDArray

from tagsmith.errors import TagsmithError
from tagsmith.evaluation.dataset import Dataset
from tagsmith.features.specs import get_feature_spec
from tagsmith.keywords.paths import remove_flat_duplicates
from tagsmith.library.catalog.capture_metadata import get_capture_seconds
from tagsmith.library.catalog.records import Photo
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.context import LibraryContext
from tagsmith.library.encoding.images import load_thumbnails
from tagsmith.library.encoding.pipeline import encode_photos, load_features
from tagsmith.library.encoding.word_vectors import encode_words
from tagsmith.library.training.examples import collect_examples
from tagsmith.models.base.grouping import assign_groups
from tagsmith.models.base.inputs import Indices, Matrix, Photos
from tagsmith.models.base.metrics import Mask
from tagsmith.tagger.vocabulary import Vocabulary

_TRAIN_SPLIT_NAMES = frozenset({"train", "training", "val", "valid", "validation"})
_TEST_SPLIT_NAMES = frozenset({"test", "testing"})


@dataclass(frozen=True)
class DirectoryDataset(Dataset):
    """Photo files whose features are stored in the catalog. Rows that are copies of one photo share a group."""

    context: LibraryContext
    snapshot: LibrarySnapshot
    photos: list[Photo]

    @override
    def extract_features(self, feature_name: str, rows: Indices) -> Mask:
        encode_photos(self.context, self.snapshot, self._get_photos(rows), get_feature_spec(feature_name))
        return np.array([bool(photo.readable_records) for photo in self.photos])

    @override
    def compute_groups(self, rows: Indices, *, use_embeddings: bool) -> Indices:
        unique_rows, inverse = np.unique(self.groups[rows], return_inverse=True)
        if use_embeddings:
            is_usable = self.extract_features("embedding", unique_rows)[unique_rows]
        else:
            is_usable = np.ones(len(unique_rows), bool)
        usable_rows = unique_rows[is_usable]
        capture_times = get_capture_seconds(self._get_photos(usable_rows))
        embeddings = self.load_features("embedding", usable_rows) if use_embeddings else None
        # Each unreadable photo keeps a group of its own, numbered above those that assign_groups returns.
        groups = np.arange(len(unique_rows)) + len(unique_rows)
        groups[is_usable] = assign_groups(capture_times, embeddings)
        return groups[inverse]

    @override
    def load_features(self, feature_name: str, rows: Indices) -> Photos:
        return load_features(self.context, self._get_photos(rows), get_feature_spec(feature_name))

    @override
    def encode_texts(self, texts: Sequence[str]) -> Matrix:
        return encode_words(self.context, texts)

    @override
    def load_thumbnails(self, rows: Indices, size: int) -> list[NDArray[np.uint8]]:
        return load_thumbnails(self.context, self._get_photos(rows), size)

    def _get_photos(self, rows: Indices) -> list[Photo]:
        return [self.photos[row] for row in rows]


@dataclass
class _Sample:
    path: str
    photo: Photo
    keywords: list[str]
    is_test: bool = False


def load_directory_dataset(context: LibraryContext, snapshot: LibrarySnapshot, *, people: bool) -> DirectoryDataset:
    """Return the dataset of a library's directory.

    If the keyword table has a split column, the dataset consists of the table's rows, with the table's keywords
    only. Otherwise, it consists of the directory's tagged photos, and ``people`` includes the names of people.
    """
    has_split = any(row.split for row, _ in snapshot.table_rows)
    samples = (
        _collect_table_samples(snapshot) if has_split else _collect_library_samples(context, snapshot, people=people)
    )
    keyword_lists = [sample.keywords for sample in samples]
    vocabulary = Vocabulary(keyword_lists)
    labels = vocabulary.build_labels(keyword_lists)
    is_test = np.array([sample.is_test for sample in samples], bool)
    # Words that occur only on test photos cannot be learned, so they are dropped.
    columns = np.flatnonzero((labels[~is_test] > 0).sum(axis=0))
    first_rows: dict[Photo, int] = {}
    groups = [first_rows.setdefault(sample.photo, row) for row, sample in enumerate(samples)]
    return DirectoryDataset(
        name=snapshot.scope.directory.name,
        files=[snapshot.scope.format_path(sample.path) for sample in samples],
        words=[vocabulary.words[column] for column in columns],
        labels=labels[:, columns],
        groups=np.array(groups, np.intp),
        is_test=is_test if has_split else None,
        context=context,
        snapshot=snapshot,
        photos=[sample.photo for sample in samples],
    )


def _collect_table_samples(snapshot: LibrarySnapshot) -> list[_Sample]:
    photos_by_path = {record.path: photo for photo in snapshot.photos for record in photo.readable_records}
    samples_by_path: dict[str, _Sample] = {}
    for row, photo_file in snapshot.table_rows:
        is_test = row.split in _TEST_SPLIT_NAMES
        if not is_test and row.split not in _TRAIN_SPLIT_NAMES:
            raise TagsmithError(
                f"line {row.line_number} of the table has the split '{row.split}': expected train or test"
            )
        if (path := photo_file.record.path) in photos_by_path:
            sample = samples_by_path.setdefault(path, _Sample(path, photos_by_path[path], [], is_test))
            if sample.is_test != is_test:
                raise TagsmithError(f"line {row.line_number} of the table puts {row.file} in both splits")
            sample.keywords = remove_flat_duplicates(sample.keywords + row.keywords)
    return [samples_by_path[path] for path in sorted(samples_by_path)]


def _collect_library_samples(context: LibraryContext, snapshot: LibrarySnapshot, *, people: bool) -> list[_Sample]:
    photos = snapshot.filter_in_directory(snapshot.photos)
    return [
        _Sample(example.photo.readable_records[0].path, example.photo, list(example.keywords))
        for example in collect_examples(photos, context.reporter, people=people).labeled
        if example.is_keyworded
    ]
