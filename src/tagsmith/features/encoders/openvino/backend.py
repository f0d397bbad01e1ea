"""Inference with OpenVINO: an on-disk cache of the encoder graphs, and asynchronous execution on all CPU cores."""

import platform
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import cycle
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from tagsmith.atomic import replace_atomically
from tagsmith.errors import TagsmithError
from tagsmith.features.encoders.devices import Precision, get_precision
from tagsmith.features.encoders.download import open_weights, translate_parse_errors
from tagsmith.features.encoders.openvino.graph import GRAPH_VERSION, build_image_graph, build_text_graph
from tagsmith.features.encoders.openvino.int8_graph import build_int8_image_graph
from tagsmith.features.encoders.openvino.runtime import ov
from tagsmith.features.encoders.siglip import REVISION
from tagsmith.reporting import Reporter

type GraphName = Literal["image", "patches", "text"]  # also the stems of the cached files

_GRAPH_BUILDERS = {"image": build_int8_image_graph, "patches": build_image_graph, "text": build_text_graph}
_X86_MACHINES = ("x86_64", "amd64")
_QUEUE_DEPTH_FACTOR = 3  # pending requests, as a multiple of the number that OpenVINO runs in parallel


class OpenVinoEncoder:
    """A compiled SigLIP 2 encoder. Thread-safe.

    The batch size is 1, so an embedding never depends on the other inputs.

    Args:
        name: ``image``, ``text``, or ``patches`` for the image encoder with the patch embeddings as a second output.
        precision: ``exact`` uses fp32. ``fast`` uses int8 for ``image`` on x86, and otherwise bf16 if the CPU supports
            it. The default is ``get_precision()``.
        bulk: Run one input per core, for throughput. Otherwise all cores work on one input, for latency.
    """

    def __init__(
        self, name: GraphName, reporter: Reporter, *, precision: Precision | None = None, bulk: bool = True
    ) -> None:
        core = ov.Core()
        is_fast = (precision or get_precision()) == "fast"
        # Only the x86 integer kernels have been validated against the floating-point graph.
        if name == "image" and not (is_fast and platform.machine().lower() in _X86_MACHINES):
            name = "patches"
        # The int8 graph runs its other operations in fp32, so that its output is the same on every CPU.
        use_bf16 = is_fast and name != "image" and "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        config = {
            "INFERENCE_PRECISION_HINT": "bf16" if use_bf16 else "f32",
            "PERFORMANCE_HINT": "THROUGHPUT" if bulk else "LATENCY",
            "ENABLE_CPU_PINNING": False,  # the decoder processes run on the same cores
        }
        with translate_parse_errors(_get_or_build_graph(name, reporter)) as path:
            model = core.read_model(path)
        self._compiled_model = core.compile_model(model, "CPU", config)
        self._queue_depth = _QUEUE_DEPTH_FACTOR * self._compiled_model.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS")

    def encode[Key](self, inputs: Iterable[tuple[Key, NDArray[Any]]]) -> Iterator[tuple[Key, NDArray[np.float32]]]:
        """Yield ``(key, embedding)`` for each ``(key, array)``, in order. Embeddings have unit length."""
        return ((key, outputs[0]) for key, outputs in self.encode_all_outputs(inputs))

    def encode_all_outputs[Key](
        self, inputs: Iterable[tuple[Key, NDArray[Any]]]
    ) -> Iterator[tuple[Key, list[NDArray[np.float32]]]]:
        """Yield ``(key, outputs)`` for each ``(key, array)``, in order. The first output is that of ``encode``."""
        pending: deque[tuple[Key, Any]] = deque()
        requests = cycle(self._compiled_model.create_infer_request() for _ in range(self._queue_depth))
        try:
            for (key, array), request in zip(inputs, requests, strict=False):
                request.start_async([array[np.newaxis]])
                pending.append((key, request))
                if len(pending) == self._queue_depth:
                    yield _wait_for_outputs(*pending.popleft())
            while pending:
                yield _wait_for_outputs(*pending.popleft())
        finally:
            for _, request in pending:
                request.wait()


def _wait_for_outputs[Key](key: Key, request: Any) -> tuple[Key, list[NDArray[np.float32]]]:
    request.wait()
    embedding, *other_outputs = (tensor.data.squeeze().copy() for tensor in request.output_tensors)
    return key, [embedding / np.linalg.norm(embedding), *other_outputs]


def _get_or_build_graph(name: GraphName, reporter: Reporter) -> Path:
    """Return the path of the graph's XML file in the user's cache, building the graph if it is missing."""
    cache_directory = user_cache_path("tagsmith", appauthor=False) / f"{REVISION[:12]}-graph{GRAPH_VERSION}"
    xml_path, bin_path = cache_directory / f"{name}.xml", cache_directory / f"{name}.bin"
    if xml_path.exists() and bin_path.exists():
        return xml_path

    with open_weights(reporter) as weights:
        model = _GRAPH_BUILDERS[name](weights.get_tensor)
    cache_directory.mkdir(parents=True, exist_ok=True)
    with replace_atomically(xml_path) as temporary_xml_path, replace_atomically(bin_path) as temporary_bin_path:
        try:
            ov.serialize(model, temporary_xml_path, temporary_bin_path)
        except RuntimeError as error:  # OpenVINO does not report the operating system's error
            raise TagsmithError(f"cannot save the encoder in {cache_directory}: is the disk full?") from error
    return xml_path
