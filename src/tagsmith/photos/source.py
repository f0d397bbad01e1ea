"""Opening a photo file, and translating decoders' exceptions into ``UnreadableFileError``."""

import io
import os
import re
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass
from mmap import ACCESS_COPY, mmap
from typing import BinaryIO

from tagsmith.errors import UnreadableFileError, format_error
from tagsmith.photos.formats import is_raw


class _MappedFile(mmap):
    def fileno(self) -> int:
        """Behave like ``BytesIO``: Pillow calls ``fileno`` on every stream, and handles only this exception."""
        raise io.UnsupportedOperation


@dataclass(frozen=True)
class PhotoSource:
    """An open photo file, available both as a stream (``file``) and as a copy-on-write memory map (``data``)."""

    path: str
    file: BinaryIO
    data: mmap

    @property
    def is_raw(self) -> bool:
        """Whether the file has a RAW suffix and is not a JPEG. Only the suffix distinguishes most RAWs from TIFF."""
        return is_raw(self.path) and not self.matches_signature(rb"\xff\xd8\xff")

    def matches_signature(self, pattern: bytes) -> bool:
        """Return whether the regular expression ``pattern`` matches at the start of the file."""
        return re.match(pattern, self.data, re.DOTALL) is not None


@contextmanager
def open_source(path: str) -> Generator[PhotoSource]:
    """Open the photo at ``path`` for reading.

    An exception that a decoder raises inside the ``with`` block becomes an ``UnreadableFileError``. Operating system
    errors and ``MemoryError`` propagate, because they do not indicate bad content and may be transient.
    """
    with open(path, "rb") as file:
        if os.fstat(file.fileno()).st_size == 0:
            raise UnreadableFileError("the file is empty")
        try:
            yield PhotoSource(path, file, _MappedFile(file.fileno(), 0, access=ACCESS_COPY))
        except UnreadableFileError, MemoryError:
            raise
        except Exception as error:
            if isinstance(error, OSError) and error.errno:
                raise
            message = format_error(error)
            is_truncated = re.search("truncated|end of file|not enough", message, re.IGNORECASE)
            raise UnreadableFileError(f"{'truncated' if is_truncated else 'damaged'}: {message}") from error
