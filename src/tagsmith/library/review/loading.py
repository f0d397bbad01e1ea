"""Building a review's state in stages, so that each stage can be shown as soon as it is done."""

from collections.abc import Callable, Iterable, Iterator
from itertools import batched

import numpy as np

from tagsmith.features.specs import EMBEDDING
from tagsmith.library.catalog.grouping import attach_sidecars, group_into_photos
from tagsmith.library.catalog.records import FileRecord
from tagsmith.library.catalog.scope import Scope
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.context import LibraryContext
from tagsmith.library.encoding.embeddings import load_embeddings
from tagsmith.library.encoding.pipeline import check_embedded, encode_photos
from tagsmith.library.indexing.scanning import ScanCallback
from tagsmith.library.review.progress import ProgressTracker
from tagsmith.library.review.state import ReviewState

_FIRST_BATCH_SIZE = 32
_MAX_BATCH_SIZE = 2048
_FILES_PER_SKIPPED_PREVIEW = 1000


def create_preview_callback(publish: Callable[[LibrarySnapshot], None]) -> ScanCallback:
    """Return a callback that publishes snapshots without keywords, less often as the number of files grows."""
    batches_to_skip = 0

    def on_scan(scope: Scope, records: Iterable[FileRecord]) -> None:
        nonlocal batches_to_skip
        if batches_to_skip:
            batches_to_skip -= 1
            return
        sorted_records = sorted(records, key=lambda record: record.path)
        batches_to_skip = len(sorted_records) // _FILES_PER_SKIPPED_PREVIEW
        files, _ = attach_sidecars(sorted_records)
        publish(LibrarySnapshot(scope, files, group_into_photos(files)))

    return on_scan


def load_stored_embeddings(context: LibraryContext, state: ReviewState, tracker: ProgressTracker) -> None:
    """Fill in the embeddings that the catalog has."""
    for rows in batched(_find_unfilled_rows(context, state, is_stored=True), _MAX_BATCH_SIZE, strict=False):
        tracker.check_cancelled()
        load_embeddings(context, state.index.photos, rows, state.embeddings)


def encode_missing_embeddings(
    context: LibraryContext, snapshot: LibrarySnapshot, state: ReviewState, tracker: ProgressTracker
) -> Iterator[None]:
    """Encode and fill in the other embeddings, in batches of doubling size. It yields before each, and at the end."""
    photos, batch_size = state.index.photos, _FIRST_BATCH_SIZE
    pending = _find_unfilled_rows(context, state, is_stored=False)
    tracker.begin_step("Encoding", len(pending))
    while pending:
        yield
        rows, pending, batch_size = pending[:batch_size], pending[batch_size:], min(2 * batch_size, _MAX_BATCH_SIZE)
        encode_photos(context, snapshot, [photos[row] for row in rows], EMBEDDING)
        load_embeddings(context, photos, [row for row in rows if photos[row].readable_records], state.embeddings)
    yield


def _find_unfilled_rows(context: LibraryContext, state: ReviewState, *, is_stored: bool) -> list[int]:
    photos = state.index.photos
    rows = [row for row in np.flatnonzero(~state.embeddings.is_filled).tolist() if photos[row].readable_records]
    flags = check_embedded(context, [photos[row] for row in rows])
    return [row for row, flag in zip(rows, flags, strict=True) if flag == is_stored]
