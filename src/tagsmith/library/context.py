"""The resources that every job on a library uses."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

from tagsmith.features.encoder_pool import EncoderPool
from tagsmith.library.cache import ResultCache
from tagsmith.library.catalog.database import Catalog, open_catalog
from tagsmith.library.options import AnyPath
from tagsmith.photos.workers import WorkerPool
from tagsmith.reporting import Reporter

_CACHE_DIRECTORY_NAME = "learned"
_MAX_CACHE_ENTRIES = {"taggers": 4, "scores": 4, "index": 64}


@dataclass(frozen=True)
class LibraryContext:
    """A library's location and options, with its catalog, caches, worker processes, encoders and reporter.

    Workers and encoders start on first use, and are released at the end of a ``with`` block. Threads may share a
    context. ``dataclasses.replace(context, reporter=...)`` gives one that shares the same workers and encoders.

    Attributes:
        directory: The directory that the user named. It may lie inside a larger library.
        table_path: A table of extra human keywords.
        source_names: Other sources of keywords: ``"folders"``, ``"txt"`` or paths of digiKam databases.
    """

    directory: Path
    catalog_directory: Path
    reporter: Reporter
    table_path: Path | None = None
    source_names: Sequence[AnyPath] = ()
    workers: WorkerPool = field(default_factory=WorkerPool)
    encoders: EncoderPool = field(default_factory=EncoderPool)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *details: object) -> None:
        self.encoders.release_all()
        self.workers.__exit__(error_type, *details)

    def open_catalog(self) -> AbstractContextManager[Catalog]:
        """Open a new connection, which belongs to the calling thread. This also works after the context is closed."""
        return open_catalog(self.catalog_directory)

    def get_cache(self, name: Literal["taggers", "scores", "index"]) -> ResultCache:
        return ResultCache(self.catalog_directory / _CACHE_DIRECTORY_NAME / name, _MAX_CACHE_ENTRIES[name])
