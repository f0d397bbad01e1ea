"""Sources of word probabilities: a fitted tagger, or the table that an earlier run cached."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import batched, compress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from tagsmith.features.specs import get_feature_spec
from tagsmith.library.catalog.records import Photo
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.context import LibraryContext
from tagsmith.library.decisions.keyword_index import KeywordIndex
from tagsmith.library.encoding.pipeline import check_embedded, encode_photos, load_features
from tagsmith.library.training.selection import TrainingSelection, report_unlearnable
from tagsmith.tagger.hierarchy import Probabilities

# The models take a second to import, and cached scores do not need them.
if TYPE_CHECKING:
    from tagsmith.tagger.tagger import Tagger

SCORING_BATCH_SIZE = 4096

_MAX_CACHED_SCORES = 12_000_000  # pairs of photo and word

type _ScoreTable = dict[str, NDArray[Any]]  # the arrays of a cache entry


class ScoreProvider(Protocol):
    """Gives word probabilities for a library's photos. Tag selection and search work on any provider."""

    @property
    def words(self) -> list[str]: ...

    @property
    def thresholds(self) -> Probabilities:
        """For each word, the probability from which it is suggested by default."""

    def score_photos(self, photos: Sequence[Photo]) -> Probabilities:
        """Return probabilities as ``photos`` by ``self.words``."""

    def score_words(self, words: Sequence[str], index: KeywordIndex) -> Iterator[Probabilities]:
        """Yield, for each of ``words``, the probabilities of ``index.directory_photos``."""
        columns = [self.words.index(word) for word in words]
        batches = batched(index.directory_photos, SCORING_BATCH_SIZE, strict=False)
        yield from np.vstack([self.score_photos(batch)[:, columns] for batch in batches]).T if words else ()


class FittedScores(ScoreProvider):
    """Applies a tagger to stored features. It keeps working after the context is closed."""

    def __init__(self, context: LibraryContext, tagger: Tagger) -> None:
        self._context, self._tagger = context, tagger

    @property
    def words(self) -> list[str]:
        return self._tagger.words

    @property
    def thresholds(self) -> Probabilities:
        return np.asarray(self._tagger.model.thresholds_)

    def score_photos(self, photos: Sequence[Photo]) -> Probabilities:
        spec = get_feature_spec(self._tagger.features)
        return self._tagger.predict_proba(load_features(self._context, photos, spec))


class CachedScores(ScoreProvider):
    """Looks probabilities up in a table, whose ``positions`` give the index in ``photos`` of each of its rows."""

    def __init__(self, words: list[str], photos: list[Photo], table: _ScoreTable) -> None:
        self._words, self._table = words, table
        self._rows = {photos[position]: row for row, position in enumerate(table["positions"].tolist())}

    @property
    def words(self) -> list[str]:
        return self._words

    @property
    def thresholds(self) -> Probabilities:
        return self._table["thresholds"]

    @property
    def unlearnable(self) -> list[str]:
        return [self._words[column] for column in self._table["unlearnable"]]

    def contains_photos(self, photos: Sequence[Photo]) -> bool:
        return all(photo in self._rows for photo in photos)

    def score_photos(self, photos: Sequence[Photo]) -> Probabilities:
        return self._table["probabilities"][[self._rows[photo] for photo in photos]]


def prepare_scores(
    context: LibraryContext, snapshot: LibrarySnapshot, source: Tagger | TrainingSelection, photos: list[Photo]
) -> ScoreProvider:
    """Return a provider that can score those of ``photos`` that are still readable afterwards.

    It encodes and trains as needed. The default model's scores are cached, unless the library is very large.

    Args:
        source: A fitted tagger, or what to train one on.
        photos: Photos in the snapshot's directory.
    """
    if not isinstance(source, TrainingSelection):
        encode_photos(context, snapshot, photos, get_feature_spec(source.features))
        return FittedScores(context, source)

    cache, words = context.get_cache("scores"), source.vocabulary.words
    is_cacheable = not source.config.custom_model_spec and len(snapshot.photos) * len(words) <= _MAX_CACHED_SCORES
    if is_cacheable and (table := cache.load(_compute_table_key(snapshot, source), _read_table)):
        scores = CachedScores(words, snapshot.photos, table)
        if scores.contains_photos(photos):
            source.report(context.reporter)
            report_unlearnable(scores.unlearnable, context.reporter)
            return scores

    from tagsmith.library.training.job import train_tagger

    result = train_tagger(context, snapshot, source, also_encode=photos)
    if not is_cacheable:
        return FittedScores(context, result.tagger)
    table = _build_table(context, snapshot, result.tagger)
    cache.store(_compute_table_key(snapshot, result.selection), partial(_write_table, table))
    return CachedScores(result.tagger.words, snapshot.photos, table)


def _compute_table_key(snapshot: LibrarySnapshot, selection: TrainingSelection) -> str:
    """All photos are inputs, because training samples the untagged ones and the table refers to them by position."""
    is_readable = [bool(photo.readable_records) for photo in snapshot.photos]
    readable = list(compress(snapshot.photos, is_readable))
    return selection.compute_cache_key(readable, bytes(is_readable), str(snapshot.scope.directory))


def _build_table(context: LibraryContext, snapshot: LibrarySnapshot, tagger: Tagger) -> _ScoreTable:
    """Score every encoded photo in the directory, because the next job may ask for any of them."""
    photos, scores = snapshot.filter_in_directory(snapshot.photos), FittedScores(context, tagger)
    photos = list(compress(photos, check_embedded(context, photos)))
    positions = {photo: position for position, photo in enumerate(snapshot.photos)}
    batches = map(scores.score_photos, batched(photos, SCORING_BATCH_SIZE, strict=False))
    return {
        "positions": np.array([positions[photo] for photo in photos], np.intp),
        "probabilities": np.vstack([np.empty((0, len(tagger.words))), *batches]),
        "thresholds": scores.thresholds,
        "unlearnable": tagger.model.scorer_.get_unlearnable_columns(),
    }


def _read_table(path: Path) -> _ScoreTable:
    with np.load(path) as arrays:
        return {name: arrays[name] for name in ("positions", "probabilities", "thresholds", "unlearnable")}


def _write_table(table: _ScoreTable, path: Path) -> None:
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, **table)
