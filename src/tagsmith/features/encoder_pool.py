"""Loading each neural encoder once, and sharing it."""

import logging
from collections.abc import Callable
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple

from tagsmith.features.encoders.devices import Precision, get_precision, get_torch_device
from tagsmith.features.specs import PATCHES, FeatureSpec
from tagsmith.reporting import Reporter

# The runtimes are slow to import, and PyTorch is optional.
if TYPE_CHECKING:
    from tagsmith.features.encoders.openvino.backend import OpenVinoEncoder
    from tagsmith.features.encoders.text import TextEncoder
    from tagsmith.features.encoders.torch_backend import TorchEncoder

type ImageEncoder = OpenVinoEncoder | TorchEncoder

_logger = logging.getLogger("tagsmith")


class _Key(NamedTuple):
    name: str
    device: str | None  # a PyTorch device, or None for OpenVINO
    precision: Precision
    bulk: bool


class EncoderPool:
    """Holds the loaded encoders by name, device, precision and mode. Threads may share a pool.

    A ``bulk`` encoder is compiled for throughput, with one input on each core. Any other is compiled for latency.
    """

    def __init__(self) -> None:
        self._encoders: dict[_Key, Any] = {}
        self._lock = Lock()

    def get_image_encoder(
        self, spec: FeatureSpec, reporter: Reporter, *, bulk: bool, precision: Precision | None = None
    ) -> ImageEncoder:
        """Return the encoder of ``spec``'s features. ``precision`` defaults to ``TAGSMITH_PRECISION``."""
        key = _Key(spec.extractor_id, get_torch_device(), precision or get_precision(), bulk)
        return self._get_or_load(key, lambda: _load_image_encoder(spec, key, reporter))

    def get_text_encoder(self, reporter: Reporter, *, bulk: bool) -> TextEncoder:
        from tagsmith.features.encoders.text import TextEncoder

        return self._get_or_load(_Key("text", None, get_precision(), bulk), lambda: TextEncoder(reporter, bulk=bulk))

    def release_bulk_encoders(self) -> None:
        """Free the memory of the bulk encoders, once their current users have finished."""
        with self._lock:
            self._encoders = {key: encoder for key, encoder in self._encoders.items() if not key.bulk}

    def release_all(self) -> None:
        self._encoders = {}

    def _get_or_load[Encoder](self, key: _Key, load: Callable[[], Encoder]) -> Encoder:
        encoder: Encoder | None = self._encoders.get(key)  # without the lock, which is held while another loads
        if encoder is None:
            with self._lock:
                if (encoder := self._encoders.get(key)) is None:
                    _logger.debug("Loading the encoder %s", key.name)
                    encoder = self._encoders[key] = load()
        return encoder


def _load_image_encoder(spec: FeatureSpec, key: _Key, reporter: Reporter) -> ImageEncoder:
    if spec.checkpoint:
        from tagsmith.features.encoders.torch_backend import load_hub_encoder

        return load_hub_encoder(spec.checkpoint, key.device or "cpu", reporter)
    if key.device:
        from tagsmith.features.encoders.torch_backend import load_siglip_encoder

        reporter.note(f"Encoding with PyTorch on {key.device}.")
        return load_siglip_encoder(key.device, reporter)
    from tagsmith.features.encoders.openvino.backend import OpenVinoEncoder

    return OpenVinoEncoder("patches" if spec == PATCHES else "image", reporter, precision=key.precision, bulk=key.bulk)
