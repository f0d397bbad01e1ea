"""Feature extraction on this machine. Worker processes decode files while the encoder runs."""

from collections import deque
from collections.abc import Generator, Iterator, Mapping
from functools import partial
from typing import Any

from numpy.typing import NDArray

from tagsmith.features.encoder_pool import EncoderPool
from tagsmith.features.encoders.devices import Precision
from tagsmith.features.encoders.patches import reduce_patches
from tagsmith.features.specs import EMBEDDING, PATCHES, FeatureSpec
from tagsmith.library.catalog.database import Vector
from tagsmith.photos.workers import Failure, WorkerPool
from tagsmith.reporting import Reporter

type Features = dict[str, Vector]  # by extractor id
type ExtractionResults = Generator[tuple[str, Features | Failure]]  # by path


class NotSharedFailure(Failure):
    """A cluster worker does not have the same photo at the same path."""


class FeatureExtractor:
    """Extracts the features of one ``FeatureSpec`` from files. Threads may share one."""

    def __init__(self, spec: FeatureSpec, encoders: EncoderPool, precision: Precision, reporter: Reporter) -> None:
        self._spec = spec
        self._encoder = (
            encoders.get_image_encoder(spec, reporter, bulk=True, precision=precision) if spec.needs_encoder else None
        )

    def extract_features(self, memory_by_path: Mapping[str, int], workers: WorkerPool) -> ExtractionResults:
        """Yield each path with its features or its failure.

        Args:
            memory_by_path: The files to read, each with the bytes that decoding it is estimated to take.
        """
        from tagsmith.library.encoding.worker_tasks import preprocess_photo  # the decoders are slow to import

        failures: deque[tuple[str, Failure]] = deque()

        def generate_inputs() -> Iterator[tuple[str, NDArray[Any]]]:
            task = partial(preprocess_photo, spec=self._spec)
            for path, result in workers.map(task, memory_by_path, estimate_memory=memory_by_path.__getitem__):
                if isinstance(result, Failure):
                    failures.append((path, result))
                else:
                    yield path, result

        inputs = generate_inputs()
        outputs = self._encoder.encode_all_outputs(inputs) if self._encoder else ((path, [bag]) for path, bag in inputs)
        for path, arrays in outputs:
            while failures:
                yield failures.popleft()
            yield path, self._label_outputs(*arrays)
        yield from failures

    def _label_outputs(self, first: Vector, *others: Vector) -> Features:
        if self._spec == PATCHES:  # the same pass gives the embedding too
            return {EMBEDDING.extractor_id: first, PATCHES.extractor_id: reduce_patches(*others)}
        return {self._spec.extractor_id: first}
