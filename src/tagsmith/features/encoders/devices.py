"""Selection of the image encoder's device and precision."""

import ctypes
import os
import platform
import sys
from contextlib import suppress
from importlib.util import find_spec
from typing import Literal

from tagsmith.errors import TagsmithError, format_error

type Precision = Literal["fast", "exact"]


def get_precision() -> Precision:
    """Return the precision that ``TAGSMITH_PRECISION`` selects, by default ``fast``."""
    match os.environ.get("TAGSMITH_PRECISION", "").lower():
        case "" | "fast":
            return "fast"
        case "exact":
            return "exact"
        case value:
            raise TagsmithError(f"TAGSMITH_PRECISION is '{value}': choose from fast, exact")


def get_torch_device() -> str | None:
    """Return the PyTorch device that ``TAGSMITH_DEVICE`` selects, by default an available GPU. None means OpenVINO."""
    device = os.environ.get("TAGSMITH_DEVICE", "").lower() or "auto"
    if device == "auto":
        return _find_gpu_device() if _has_gpu_extra() and has_gpu_driver() else None
    if device == "openvino":
        return None
    require_gpu_extra(f"TAGSMITH_DEVICE={device}")
    import torch

    try:
        torch.ones(1, device=device).cpu()
    except Exception as error:  # each unavailable backend raises a different exception type
        raise TagsmithError(
            f"TAGSMITH_DEVICE is '{device}', which PyTorch cannot use ({format_error(error).partition('. ')[0]}): "
            "choose from auto, openvino, cpu, cuda, mps"
        ) from error
    return device


def require_gpu_extra(required_by: str) -> None:
    """Raise a ``TagsmithError`` that names ``required_by``, unless PyTorch and transformers are installed."""
    if not _has_gpu_extra():
        raise TagsmithError(f"{required_by} needs PyTorch and transformers: install tagsmith with its 'gpu' extra")


def has_gpu_driver() -> bool:
    """Return whether CUDA's driver or Apple silicon is present, without the seconds that importing PyTorch takes."""
    if sys.platform == "darwin":
        return platform.machine() == "arm64"
    with suppress(OSError):
        return bool(ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1"))
    return False


def _has_gpu_extra() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


def _find_gpu_device() -> str | None:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else None
