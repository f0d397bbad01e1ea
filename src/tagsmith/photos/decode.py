"""Decoding a photo file to a small, upright sRGB array."""

import struct
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from tagsmith.photos.colour import convert_to_srgb, make_8bit_converter
from tagsmith.photos.header import open_image
from tagsmith.photos.progressive import strip_unused_scans
from tagsmith.photos.raw import open_raw
from tagsmith.photos.source import open_source

_MAX_BAND_PIXELS = 1 << 22
_REDUCING_GAP = 3  # Pillow first reduces by an integer factor, to no less than this multiple of the target size
_TRANSPOSE_BY_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def decode_square(path: str, side: int) -> NDArray[np.uint8]:
    """Return a photo's first frame or page, resized without cropping to shape ``(side, side, 3)``.

    Raises:
        UnreadableFileError: If the file is not an image, is damaged, or is too large.
    """
    return np.asarray(_decode_square_image(path, side)[0])


def decode_thumbnail(path: str, side: int) -> NDArray[np.uint8]:
    """Return the image of ``decode_square`` in the photo's own aspect ratio, with a longer side of ``side`` pixels."""
    square_image, source_size = _decode_square_image(path, side)
    width, height = (max(1, round(side * length / max(source_size))) for length in source_size)
    return np.asarray(square_image.resize((width, height), Image.Resampling.LANCZOS))


def _decode_square_image(path: str, side: int) -> tuple[Image.Image, tuple[int, int]]:
    """Return the upright square image, and the upright width and height before resizing."""
    with open_source(path) as source:
        if source.is_raw:
            image, orientation = open_raw(source, (side, side))
        else:
            image = strip_unused_scans(open_image(source), source.data, side)
            image.draft(None, (side, side))
            image.load()
            orientation = _get_unapplied_orientation(image)
        square_image = convert_to_srgb(_resize_to_square(image, side), image.info.get("icc_profile"))
    if orientation in _TRANSPOSE_BY_ORIENTATION:
        square_image = square_image.transpose(_TRANSPOSE_BY_ORIENTATION[orientation])
    return square_image, (image.height, image.width) if 5 <= orientation <= 8 else image.size


def _get_unapplied_orientation(image: Image.Image) -> int:
    """Return the Exif orientation that the decoder has not already applied."""
    # The JPEG XL decoder applies the codestream's orientation, which overrides Exif, unless it reconstructs a JPEG.
    if image.format != "JXL" or getattr(image, "jpeg", False):
        with suppress(SyntaxError, ValueError, TypeError, struct.error):  # malformed Exif does not affect the pixels
            return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    return 1


def _resize_to_square(image: Image.Image, side: int) -> Image.Image:
    """Resize horizontally in bands and then vertically, so that mode conversion never copies a whole large image."""
    convert_to_8bit = make_8bit_converter(image)
    band_height = max(1, _MAX_BAND_PIXELS // image.width)
    narrow_image = None
    for top in range(0, image.height, band_height):
        band = convert_to_8bit(image.crop((0, top, image.width, min(top + band_height, image.height))))
        narrow_image = narrow_image or Image.new(band.mode, (side, image.height))
        narrow_band = band.resize((side, band.height), Image.Resampling.BILINEAR, reducing_gap=_REDUCING_GAP)
        narrow_image.paste(narrow_band, (0, top))
    assert narrow_image is not None
    return narrow_image.resize((side, side), Image.Resampling.BILINEAR)
