"""Computing the features that the catalog lacks, and loading stored features."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import batched
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagsmith.errors import TagsmithError
from tagsmith.features.encoders.devices import get_precision
from tagsmith.features.specs import EMBEDDING, FeatureSpec
from tagsmith.library.catalog.database import Catalog
from tagsmith.library.catalog.records import FeatureKey, FileRecord, Photo, Skipped
from tagsmith.library.catalog.skipped_files import report_skipped
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.context import LibraryContext
from tagsmith.library.encoding.extractor import ExtractionResults, FeatureExtractor, Features, NotSharedFailure
from tagsmith.photos.walk import get_stat_signature
from tagsmith.photos.workers import Failure
from tagsmith.reporting import ProgressCallback

COMMIT_BATCH_SIZE = 16


class EncodingResult(NamedTuple):
    encoded_count: int
    skipped: list[Skipped]  # the files in the directory that turned out to be unreadable


def encode_photos(
    context: LibraryContext,
    snapshot: LibrarySnapshot,
    photos: Sequence[Photo],
    spec: FeatureSpec,
    scheduler: str | None = None,
) -> EncodingResult:
    """Compute and store the features that ``photos`` lack.

    A file that fails is reported and gets its ``error`` set, and the photo's next file is tried. Afterwards, each of
    ``photos`` either has features or has no readable file.

    Args:
        scheduler: The address of a Dask scheduler whose workers do the work.
    """
    encoded_count, attempted = 0, list[FileRecord]()
    with context.open_catalog() as catalog:
        while pending := _find_pending_files(catalog, photos, spec):
            attempted += pending.values()
            with (
                closing(_start_extraction(context, pending, spec, scheduler)) as results,
                context.reporter.progress("Encoding", len(pending), "photos") as advance,
            ):
                features = _record_failures(results, pending, catalog, advance)
                for batch in batched(features, COMMIT_BATCH_SIZE, strict=False):
                    catalog.save_features(batch)
                    encoded_count += len(batch)
    scope = snapshot.scope
    skipped = report_skipped(scope, ((record.path, record.error) for record in attempted), context.reporter)
    if not any(scope.contains_path(record.path) for photo in snapshot.photos for record in photo.readable_records):
        raise TagsmithError(f"no readable photos in {scope.directory}")
    return EncodingResult(encoded_count, skipped)


def load_features(context: LibraryContext, photos: Iterable[Photo], spec: FeatureSpec) -> NDArray[Any]:
    """Return ``X`` for encoded photos: a matrix of vectors, or an object array of bags."""
    with context.open_catalog() as catalog:
        stored = catalog.load_features(spec.extractor_id, (photo.feature_key for photo in photos))
    if spec.is_bag:
        return np.fromiter((values.reshape(-1, spec.width) for values in stored), object)
    return np.array(stored, np.float32).reshape(-1, spec.width)


def check_embedded(context: LibraryContext, photos: Sequence[Photo]) -> list[bool]:
    """Return whether the catalog has an embedding for each of ``photos``, which must be readable."""
    keys = [photo.feature_key for photo in photos]
    with context.open_catalog() as catalog:
        missing = set(catalog.find_missing_features(EMBEDDING.extractor_id, keys))
    return [key not in missing for key in keys]


def _find_pending_files(catalog: Catalog, photos: Sequence[Photo], spec: FeatureSpec) -> dict[str, FileRecord]:
    """Return the first readable file of each photo without features, in order of path, which is near disk order."""
    first_records = {records[0].feature_key: records[0] for photo in photos if (records := photo.readable_records)}
    pending = (first_records[key] for key in catalog.find_missing_features(spec.extractor_id, first_records))
    return {record.path: record for record in sorted(pending, key=lambda record: record.path)}


def _start_extraction(
    context: LibraryContext, records: dict[str, FileRecord], spec: FeatureSpec, scheduler: str | None
) -> ExtractionResults:
    if scheduler is not None:
        from tagsmith.library.encoding.cluster import extract_on_cluster  # Dask is optional

        return extract_on_cluster(scheduler, records.values(), spec, get_precision(), context.reporter)
    extractor = FeatureExtractor(spec, context.encoders, get_precision(), context.reporter)
    return extractor.extract_features(
        {path: record.decoding_memory for path, record in records.items()}, context.workers
    )


def _record_failures(
    results: ExtractionResults, records: dict[str, FileRecord], catalog: Catalog, advance: ProgressCallback
) -> Iterator[tuple[FeatureKey, Features]]:
    """Yield the successful results, and set ``error`` on the records of the others."""
    for path, result in results:
        record = records[path]
        if not _is_unchanged(record):  # otherwise one image's features would be stored under another's fingerprint
            record.error = "it changed while it was being read"
        elif isinstance(result, NotSharedFailure):
            raise TagsmithError(f"{result.cause}. Every worker needs the photos at the same path")
        elif isinstance(result, Failure):
            record.error = result.cause
            if result.is_permanent:
                catalog.save_files([record])
        else:
            yield record.feature_key, result
        advance(1)


def _is_unchanged(record: FileRecord) -> bool:
    with suppress(OSError):
        return get_stat_signature(os.stat(record.path)) == record.stat_signature
    return False
