"""Download of encoder files from Hugging Face into its standard cache. tagsmith downloads nothing else.

``huggingface_hub`` is imported inside the functions: it is slow to import, and reads its telemetry setting on import.
"""

import os
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import safe_open

from tagsmith.errors import TagsmithError, format_error
from tagsmith.features.encoders.siglip import REPOSITORY, REVISION
from tagsmith.reporting import ProgressCallback, Reporter

WEIGHTS_FILENAME = "model.safetensors"
TOKENIZER_FILENAME = "tokenizer.json"

_SIGLIP_FILE_SIZES_BYTES = {TOKENIZER_FILENAME: 34_363_039, WEIGHTS_FILENAME: 1_500_800_904}


def get_encoder_file(filename: str, reporter: Reporter) -> Path:
    """Return the local path of a SigLIP 2 file. The first call downloads all of them, so later calls work offline."""
    paths, missing_sizes = {}, {}
    for name, size in _SIGLIP_FILE_SIZES_BYTES.items():
        if path := _find_cached_file(REPOSITORY, REVISION, name):
            paths[name] = path
        else:
            missing_sizes[name] = size
    if missing_sizes:
        paths |= _download_files(REPOSITORY, REVISION, missing_sizes, reporter)
    return paths[filename]


def get_hub_file(repository: str, revision: str, filename: str, reporter: Reporter) -> Path:
    """Return the local path of a file of any hub repository. The hub is contacted only if the file is not cached."""
    if path := _find_cached_file(repository, revision, filename):
        return path
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    with _translate_hub_errors(repository, filename):
        size = get_hf_file_metadata(hf_hub_url(repository, filename, revision=revision), token=False).size or 0
    return _download_files(repository, revision, {filename: size}, reporter)[filename]


def open_weights(reporter: Reporter) -> Any:
    """Return a safetensors reader of SigLIP 2's weights, which yields NumPy arrays."""
    with translate_parse_errors(get_encoder_file(WEIGHTS_FILENAME, reporter)) as path:
        return safe_open(path, "numpy")


@contextmanager
def translate_parse_errors(path: Path) -> Generator[Path]:
    """Yield ``path``, and convert a failure to parse that cached file into a ``TagsmithError`` with the remedy."""
    try:
        yield path
    except MemoryError:
        raise
    except Exception as error:  # some of the native parsers raise plain Exception
        raise TagsmithError(f"{path.resolve()} is damaged: delete it, and tagsmith will replace it") from error


def _find_cached_file(repository: str, revision: str, filename: str) -> Path | None:
    # Otherwise the client reports the installed software to the hub.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(repository, filename, revision=revision)
    return Path(path) if isinstance(path, str) else None


def _download_files(repository: str, revision: str, file_sizes: dict[str, int], reporter: Reporter) -> dict[str, Path]:
    total_bytes = sum(file_sizes.values())
    reporter.note(f"Downloading the encoder {repository} ({total_bytes / 1e6:,.0f} MB). This happens once.")
    with reporter.progress("Downloading", total_bytes, "bytes") as advance:
        return {filename: _download_file(repository, revision, filename, advance) for filename in file_sizes}


def _download_file(repository: str, revision: str, filename: str, advance: ProgressCallback) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    class ProgressAdapter(tqdm):
        """A hidden progress bar that forwards its updates to ``advance``."""

        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            advance(int(n or 0))

        def update_transfer(self, n: int) -> None:
            """Do nothing. Without this method the client opens a second bar for the same bytes."""

        def set_transfer_postfix_str(self, text: str, refresh: bool) -> None:
            """Do nothing. The client calls this together with ``update_transfer``."""

    with _translate_hub_errors(repository, filename):
        return Path(hf_hub_download(repository, filename, revision=revision, token=False, tqdm_class=ProgressAdapter))


@contextmanager
def _translate_hub_errors(repository: str, filename: str) -> Generator[None]:
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        yield
    except RemoteEntryNotFoundError as error:
        raise TagsmithError(f"cannot use {repository} as an encoder: it has no {filename}") from error
    except Exception as error:  # the client propagates the exceptions of whichever transport it uses
        raise TagsmithError(
            f"cannot download the encoder {repository} from Hugging Face: {format_error(error.__cause__ or error)}"
        ) from error
