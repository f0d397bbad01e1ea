"""Decoding camera RAW files with LibRaw."""

from contextlib import suppress
from io import BytesIO

import rawpy
from PIL import Image

from tagsmith.errors import UnreadableFileError
from tagsmith.photos.header import check_image_size
from tagsmith.photos.source import PhotoSource

_EXIF_ORIENTATION_BY_LIBRAW_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)


def open_raw(source: PhotoSource, min_size: tuple[int, int]) -> tuple[Image.Image, int]:
    """Return a RAW file's image, and the Exif orientation that remains to be applied to it.

    The image is the embedded preview if that covers ``min_size``, and otherwise the sensor data developed at half size.

    Raises:
        UnreadableFileError: If the file is damaged, truncated or too large.
    """
    source.file.seek(0)
    # Given a path, LibRaw reads only the parts that it needs, but it cannot accept a path that is not valid Unicode.
    path_or_file = source.path if source.path.isprintable() else source.file
    try:
        with rawpy.imread(path_or_file) as raw:
            check_image_size(raw.sizes.width, raw.sizes.height)
            orientation = _EXIF_ORIENTATION_BY_LIBRAW_FLIP[raw.sizes.flip % 8]
            if preview := _load_preview(raw, min_size):
                is_already_rotated = orientation > 4 and preview.height > preview.width
                return preview, 1 if is_already_rotated else orientation
            pixels = raw.postprocess(half_size=True, use_camera_wb=True)
    except rawpy.LibRawError as error:
        reason = error.args[0].decode() if isinstance(error.args[0], bytes) else error.args[0]
        raise UnreadableFileError(f"the RAW data cannot be read: {reason}") from error
    if not pixels.any():  # LibRaw returns zeros for a truncated file
        raise UnreadableFileError("truncated: the RAW data is blank")
    return Image.fromarray(pixels.squeeze()), 1


def _load_preview(raw: rawpy.RawPy, min_size: tuple[int, int]) -> Image.Image | None:
    """Return the embedded preview, or None if it is absent, damaged or smaller than ``min_size``."""
    with suppress(rawpy.LibRawError, OSError):
        data = raw.extract_thumb().data
        preview = (
            Image.open(BytesIO(data), formats=["JPEG"]) if isinstance(data, bytes) else Image.fromarray(data.squeeze())
        )
        if min(preview.size) >= min(min_size):
            preview.draft(None, min_size)
            preview.load()
            return preview
    return None
