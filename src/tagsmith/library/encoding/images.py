"""Reading photos in worker processes for display."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from tagsmith.errors import TagsmithError
from tagsmith.library.catalog.records import Photo
from tagsmith.library.context import LibraryContext
from tagsmith.photos.workers import Failure


def map_photos[Result](context: LibraryContext, read: Callable[[str], Result], photos: Sequence[Photo]) -> list[Result]:
    """Return ``read(path)`` for each photo's first readable file. Any failure raises ``TagsmithError``."""
    records = [photo.readable_records[0] for photo in photos]
    memory_by_path, results = {record.path: record.decoding_memory for record in records}, {}
    for path, result in context.workers.map(read, memory_by_path, estimate_memory=memory_by_path.__getitem__):
        if isinstance(result, Failure):
            raise TagsmithError(f"cannot read {path}: {result.cause}")
        results[path] = result
    return [results[record.path] for record in records]


def load_thumbnails(context: LibraryContext, photos: Sequence[Photo], size: int) -> list[NDArray[np.uint8]]:
    """Return each photo as RGB pixels, with a longer side of ``size``."""
    from tagsmith.photos.decode import decode_thumbnail  # the decoders are slow to import

    return map_photos(context, partial(decode_thumbnail, side=size), photos)
