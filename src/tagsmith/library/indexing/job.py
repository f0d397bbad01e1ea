"""Encoding a directory's photos ahead of time. Checking an unchanged library costs little more than listing it."""

import json
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tagsmith.features.specs import FeatureSpec
from tagsmith.library.cache import compute_cache_key
from tagsmith.library.catalog.records import Skipped
from tagsmith.library.context import LibraryContext
from tagsmith.library.encoding.pipeline import encode_photos
from tagsmith.library.indexing.scanning import FileListing, list_files
from tagsmith.library.indexing.sync import sync_library
from tagsmith.library.training.examples import collect_examples
from tagsmith.reporting import ProgressCallback, ProgressUnit, Reporter

type _Messages = list[tuple[bool, str]]  # whether each is a warning, and its text


@dataclass(frozen=True)
class Indexed:
    photos: int
    encoded: int  # by this run
    skipped: list[Skipped]


def index_library(context: LibraryContext, spec: FeatureSpec, *, retry: bool, scheduler: str | None) -> Indexed:
    """Encode the directory's new photos. If nothing has changed, repeat the last run's result and messages."""
    is_cacheable = not (retry or context.table_path or context.source_names)
    cache, listing = context.get_cache("index"), list_files(context) if is_cacheable else None
    if listing and (entry := cache.load(_compute_result_key(context, listing, spec), _read_entry)):
        result, messages = entry
        for is_warning, message in messages:
            (context.reporter.warn if is_warning else context.reporter.note)(message)
        return result

    recorder = _MessageRecorder(context.reporter)
    snapshot = sync_library(replace(context, reporter=recorder), listing, retry=retry)
    collect_examples(snapshot.photos, recorder)  # for its counts and advice
    photos = snapshot.filter_in_directory(snapshot.photos)
    encoding = encode_photos(context, snapshot, photos, spec, scheduler)
    photo_count = len(snapshot.filter_in_directory(photos) if encoding.skipped else photos)
    result = Indexed(photo_count, encoding.encoded_count, snapshot.skipped + encoding.skipped)
    if listing and snapshot.is_stable and not encoding.skipped:
        text = json.dumps([photo_count, [(item.file, item.cause) for item in result.skipped], recorder.messages])
        cache.store(_compute_result_key(context, listing, spec), lambda path: path.write_text(text))
    return result


class _MessageRecorder(Reporter):
    """Forwards everything to another reporter, and records the messages."""

    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self.messages: _Messages = []

    def note(self, message: str) -> None:
        self.messages.append((False, message))
        self._reporter.note(message)

    def warn(self, message: str) -> None:
        self.messages.append((True, message))
        self._reporter.warn(message)

    @contextmanager
    def progress(self, label: str, total: int, unit: ProgressUnit) -> Generator[ProgressCallback]:
        with self._reporter.progress(label, total, unit) as advance:
            yield advance


def _compute_result_key(context: LibraryContext, listing: FileListing, spec: FeatureSpec) -> str:
    scope, signatures = listing
    with context.open_catalog() as catalog:
        contents = catalog.summarize_contents(scope.root)
    files = "\0".join([*signatures, *signatures.values()]).encode(errors="surrogatepass")
    return compute_cache_key([str(scope.root), str(scope.directory), spec.extractor_id], files, contents)


def _read_entry(path: Path) -> tuple[Indexed, _Messages]:
    photo_count, skipped, messages = json.loads(path.read_bytes())
    result = Indexed(int(photo_count), 0, [Skipped(file, cause) for file, cause in skipped])
    return result, [(is_warning, message) for is_warning, message in messages]
