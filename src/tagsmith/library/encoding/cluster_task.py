"""The task that a Dask worker runs: it verifies a chunk of files, and then extracts features as a local run does."""

import multiprocessing

from distributed import get_worker

from tagsmith.errors import TagsmithError
from tagsmith.features.encoder_pool import EncoderPool
from tagsmith.features.encoders.devices import Precision
from tagsmith.features.specs import FeatureSpec, is_supported
from tagsmith.library.encoding.extractor import FeatureExtractor, Features, NotSharedFailure
from tagsmith.library.encoding.worker_tasks import read_fingerprint
from tagsmith.photos.workers import Failure, WorkerPool
from tagsmith.reporting import Reporter

# All tasks of one Dask worker share these. Both start on first use.
_workers = WorkerPool()
_encoders = EncoderPool()


def extract_chunk(
    spec: FeatureSpec, precision: Precision, fingerprints: dict[str, bytes | None], memory_by_path: dict[str, int]
) -> list[tuple[str, Features | Failure]]:
    """Return each path with its features or its failure.

    Args:
        fingerprints: The expected fingerprint of each file.
        memory_by_path: The bytes that decoding each file is estimated to take.
    """
    address = get_worker().address
    if not is_supported(spec):
        raise TagsmithError(
            f"the worker {address} cannot extract {spec.extractor_id}: install the same tagsmith everywhere"
        )
    # Python forbids a daemon, such as a Dask worker, to have children that could outlive it. Ours exit with it.
    multiprocessing.current_process().daemon = False

    failures: dict[str, Features | Failure] = {}
    for path, fingerprint in _workers.map(read_fingerprint, fingerprints, chunk_size=4):
        if fingerprint != fingerprints[path]:
            cause = fingerprint.cause if isinstance(fingerprint, Failure) else "it has another photo there"
            failures[path] = NotSharedFailure(f"the worker {address} cannot see {path}: {cause}", is_permanent=False)
    verified = {path: memory for path, memory in memory_by_path.items() if path not in failures}
    extractor = FeatureExtractor(spec, _encoders, precision, Reporter())
    return [*failures.items(), *extractor.extract_features(verified, _workers)]
