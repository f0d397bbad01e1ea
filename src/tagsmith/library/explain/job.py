"""Explaining a photo's tags by the training photos and the regions that support them."""

from functools import partial
from math import isqrt
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tagsmith.errors import TagsmithError
from tagsmith.library.catalog.records import Photo
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.context import LibraryContext
from tagsmith.library.decisions.eligibility import WordEligibility
from tagsmith.library.encoding.images import load_thumbnails, map_photos
from tagsmith.library.encoding.pipeline import load_features
from tagsmith.library.encoding.worker_tasks import segment_photo
from tagsmith.library.explain.explanation import Explanation
from tagsmith.library.explain.reasons import Example, Reason
from tagsmith.library.suggestion.job import ScoringOptions, select_tags
from tagsmith.library.suggestion.providers import FittedScores
from tagsmith.library.training.job import TrainingResult, train_tagger
from tagsmith.library.training.selection import TrainingSelection, collect_library_examples
from tagsmith.models.base.estimator import TrainingData
from tagsmith.models.base.inputs import Photos, normalize_weights
from tagsmith.tagger.selection import Tag

_MAX_WORDS = 12
_FALLBACK_WORD_COUNT = 3  # explained if no word reaches its threshold
_EXAMPLES_PER_WORD = 5
_PHOTO_SIZE = 640
_EXAMPLE_SIZE = 224


def explain_photo(
    context: LibraryContext, snapshot: LibrarySnapshot, path: Path, options: ScoringOptions
) -> Explanation:
    """Train without the photo's own labels, and explain the tags that it then gets."""
    name, photo = snapshot.find_photo(path)
    examples = collect_library_examples(snapshot, options.config, context.reporter).labeled
    other_examples = [example for example in examples if example.photo is not photo]
    training = train_tagger(context, snapshot, TrainingSelection.from_examples(other_examples, options.config), [photo])
    if not photo.readable_records:
        raise TagsmithError(f"cannot read {name}: {photo.files[0].record.error}")

    tagger = training.tagger
    scores, eligibility = FittedScores(context, tagger), WordEligibility(tagger.words, snapshot.muted_words)
    (tags,) = select_tags(scores, eligibility, [photo], options.top, options.min_score)
    if not tags:
        context.reporter.note("No word is likely enough to keep, so these are the nearest misses.")
        (tags,) = select_tags(scores, eligibility, [photo], _FALLBACK_WORD_COUNT)
    if len(tags) > _MAX_WORDS:
        context.reporter.note(f"Explaining the best {_MAX_WORDS} of {len(tags):,} words.")

    X = load_features(context, [photo], options.config.feature_spec)
    reasons = _build_reasons(context, snapshot, training, X, tags[:_MAX_WORDS])
    (image,) = load_thumbnails(context, [photo], _PHOTO_SIZE)
    region_words = _predict_region_words(context, training, photo, X)
    return Explanation(name, f"{tagger.method} on {tagger.features}", image, reasons, region_words)


def _build_reasons(
    context: LibraryContext, snapshot: LibrarySnapshot, training: TrainingResult, X: Photos, tags: list[Tag]
) -> list[Reason]:
    if not training.Y.nnz:
        return [Reason(word, score, []) for word, score in tags]
    training_X = load_features(context, training.photos, training.selection.config.feature_spec)
    training_data = TrainingData.from_arrays(training_X, training.Y)
    support = training.tagger.model.scorer_.compute_support(X, training_data).tocsc()
    reasons = []
    for word, score in tags:
        weights = normalize_weights(support[:, [training.tagger.words.index(word)]].toarray().ravel().astype(float))
        rows = [row for row in np.argsort(-weights, kind="stable")[:_EXAMPLES_PER_WORD] if weights[row] > 0]
        photos = [training.photos[training_data.labels.rows[row]] for row in rows]
        names = (snapshot.scope.format_path(photo.readable_records[0].path) for photo in photos)
        images = load_thumbnails(context, photos, _EXAMPLE_SIZE)
        reasons.append(Reason(word, score, list(map(Example, names, weights[rows].tolist(), images, strict=True))))
    return reasons


def _predict_region_words(
    context: LibraryContext, training: TrainingResult, photo: Photo, X: Photos
) -> NDArray[np.str_] | None:
    """Return the most probable word at each point of a square grid, or None if the model aligns no regions."""
    probabilities = training.tagger.model.scorer_.predict_regions(X[0])
    if probabilities is None:
        return None
    best_words = np.array(training.tagger.words)[probabilities.argmax(axis=1)]
    words: NDArray[np.str_] = np.where(probabilities.max(axis=1) > 0, best_words, "")
    if region_options := training.selection.config.feature_spec.region_options:
        (segmentation,) = map_photos(context, partial(segment_photo, options=region_options), [photo])
        return words.take(segmentation, mode="clip")
    return words.reshape(isqrt(len(words)), -1)
