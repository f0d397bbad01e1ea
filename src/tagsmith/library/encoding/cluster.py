"""Feature extraction on a Dask cluster. Only paths and fingerprints are sent, and only features come back."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import batched, islice
from typing import Any

from tagsmith.errors import TagsmithError
from tagsmith.features.encoders.devices import Precision
from tagsmith.features.specs import FeatureSpec
from tagsmith.library.catalog.records import FileRecord
from tagsmith.library.encoding.extractor import ExtractionResults
from tagsmith.photos.workers import Failure
from tagsmith.reporting import Reporter, format_count

try:
    import dask
    import distributed
except ImportError as error:
    raise TagsmithError("--scheduler needs Dask: install tagsmith with its 'cluster' extra") from error

from tagsmith.library.encoding.cluster_client import connect_client
from tagsmith.library.encoding.cluster_task import extract_chunk

_FILES_PER_TASK = 16
_TASKS_PER_THREAD = 2
_WORKER_POLL_SECONDS = 0.2


def extract_on_cluster(
    address: str, records: Iterable[FileRecord], spec: FeatureSpec, precision: Precision, reporter: Reporter
) -> ExtractionResults:
    """Yield each path with its features or failure, in order of completion. Dask reassigns a lost worker's tasks."""
    chunks = batched(records, _FILES_PER_TASK, strict=False)
    running: dict[Any, Sequence[FileRecord]] = {}
    with connect_client(address) as client:
        reporter.note(f"Encoding on {format_count(len(_wait_for_threads(client, reporter)), 'worker')} of {address}.")
        while True:
            capacity = _TASKS_PER_THREAD * sum(_wait_for_threads(client, reporter)) - len(running)
            for chunk in islice(chunks, max(capacity, 0)):
                fingerprints = {record.path: record.fingerprint for record in chunk}
                memory_by_path = {record.path: record.decoding_memory for record in chunk}
                task = partial(extract_chunk, spec, precision, fingerprints, memory_by_path)
                running[client.submit(task, pure=False)] = chunk
            if not running:
                return
            with suppress(TimeoutError):
                distributed.wait(list(running), timeout=1, return_when="FIRST_COMPLETED")
            for future in [future for future in running if future.done()]:
                yield from _collect_results(future, running.pop(future))


def _collect_results(future: Any, chunk: Sequence[FileRecord]) -> ExtractionResults:
    try:
        yield from future.result()
    except distributed.KilledWorker:
        yield from ((record.path, Failure("each worker that took it died", is_permanent=False)) for record in chunk)


def _wait_for_threads(client: Any, reporter: Reporter) -> list[int]:
    """Return each worker's thread count. If there is no worker, wait for one until Dask's connection timeout."""
    timeout_seconds = dask.utils.parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
    if not (thread_counts := client.nthreads()):
        reporter.note(f"Waiting up to {timeout_seconds:g} s for a worker.")
        deadline = time.monotonic() + timeout_seconds
        while not (thread_counts := client.nthreads()):
            if time.monotonic() > deadline:
                raise TagsmithError("the Dask scheduler has no workers: start some with `dask worker ADDRESS`")
            time.sleep(_WORKER_POLL_SECONDS)
    return list(thread_counts.values())
