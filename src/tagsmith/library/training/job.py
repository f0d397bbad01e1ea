"""Fitting a tagger to a selection of a library's photos."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from heapq import nsmallest
from typing import NamedTuple

import numpy as np

from tagsmith.library.catalog.capture_metadata import get_capture_seconds
from tagsmith.library.catalog.records import Photo
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.context import LibraryContext
from tagsmith.library.encoding.pipeline import encode_photos, load_features
from tagsmith.library.encoding.word_vectors import encode_words
from tagsmith.library.training.config import TrainingConfig
from tagsmith.library.training.examples import Example
from tagsmith.library.training.selection import TrainingSelection, collect_library_examples, report_unlearnable
from tagsmith.models.base.grouping import assign_groups
from tagsmith.models.fusion.smoothing import MAX_REFERENCE_PHOTOS
from tagsmith.models.labels import Sparse
from tagsmith.tagger.tagger import Tagger


class TrainingResult(NamedTuple):
    tagger: Tagger
    selection: TrainingSelection  # without the photos that turned out to be unreadable
    photos: list[Photo]  # one for each row of Y: the selection's photos, and then any untagged ones
    Y: Sparse


def train_library(context: LibraryContext, snapshot: LibrarySnapshot, config: TrainingConfig) -> Tagger:
    """Fit a tagger to all of the library's examples."""
    examples = collect_library_examples(snapshot, config, context.reporter)
    return train_tagger(context, snapshot, TrainingSelection.from_examples(examples.labeled, config)).tagger


def train_tagger(
    context: LibraryContext, snapshot: LibrarySnapshot, selection: TrainingSelection, also_encode: Sequence[Photo] = ()
) -> TrainingResult:
    """Encode the training photos, and fit a tagger or load it from the cache.

    Args:
        also_encode: Photos that the caller will score. They are encoded in the same step, with one progress bar.
    """
    config, labeled = selection.config, [example.photo for example in selection.examples]
    untagged = _sample_untagged(snapshot, labeled) if config.model_spec.registry_entry.uses_untagged else []
    encode_photos(context, snapshot, [*labeled, *untagged, *also_encode], config.feature_spec)
    context.encoders.release_bulk_encoders()  # fitting has the highest memory use
    selection, untagged = selection.drop_unreadable(), [photo for photo in untagged if photo.readable_records]
    selection.report(context.reporter)

    rows = selection.examples + [Example(photo, (), (), ()) for photo in untagged]
    photos, words = [row.photo for row in rows], selection.vocabulary.words
    cache, cache_key = context.get_cache("taggers"), selection.compute_cache_key(untagged)
    Y = selection.vocabulary.build_labels(
        [row.keywords for row in rows], [row.confirmed for row in rows], [row.rejected for row in rows]
    )
    if cached := cache.load(cache_key, Tagger.load):
        tagger = replace(cached, words=words)
    else:
        tagger = _fit_tagger(context, selection, photos, Y)
        cache.store(cache_key, replace(tagger, words=[""] * len(words)).save)
    report_unlearnable(tagger.unlearnable, context.reporter)
    return TrainingResult(tagger, selection, photos, Y)


def _fit_tagger(context: LibraryContext, selection: TrainingSelection, photos: list[Photo], Y: Sparse) -> Tagger:
    spec, vocabulary, labeled_count = selection.config.feature_spec, selection.vocabulary, len(selection.examples)
    X, groups = load_features(context, photos, spec), np.arange(len(photos))
    capture_seconds = get_capture_seconds(photos[:labeled_count])
    groups[:labeled_count] = assign_groups(capture_seconds, None if spec.is_bag else X[:labeled_count])
    model_spec = replace(selection.config.model_spec, descriptions=vocabulary.descriptions)
    return Tagger.fit(model_spec, vocabulary.words, X, Y, partial(encode_words, context), context.reporter, groups)


def _sample_untagged(snapshot: LibrarySnapshot, labeled: list[Photo]) -> list[Photo]:
    """Sample by smallest fingerprint, which is pseudo-random and the same for any directory of the library."""
    sample = nsmallest(MAX_REFERENCE_PHOTOS, snapshot.photos, key=lambda photo: photo.files[0].record.feature_key)
    excluded = set(labeled)
    return [photo for photo in sample if photo not in excluded]
