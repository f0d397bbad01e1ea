"""Reading a photo's header to enforce the size limit and estimate memory use before decoding.

Importing this module registers the HEIF and JPEG XL plugins with Pillow.
"""

import pillow_heif
from PIL import Image, ImageFile, UnidentifiedImageError
from pillow_jxl.JpegXLImagePlugin import JXLImageFile

from tagsmith.errors import UnreadableFileError
from tagsmith.photos.boxes import find_jxl_codestream_spans
from tagsmith.photos.containers import JXL_SIGNATURE
from tagsmith.photos.source import PhotoSource

MAX_PIXELS = 260_000_000

# The content selects one of these, whatever the suffix. Some of Pillow's other formats run external programs.
_ALLOWED_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF", "JXL")

# Estimates of the memory that decoding uses.
_BYTES_PER_PIXEL_BY_FORMAT = {"JPEG": 0.2, "MPO": 0.2, "PNG": 4, "BMP": 4, "GIF": 1, "TIFF": 8}
_MAX_BYTES_PER_PIXEL = 16  # for all other formats
_PROGRESSIVE_BYTES_PER_PIXEL = 6  # libjpeg buffers all coefficients, even when it decodes at a reduced size
_RAW_BYTES_PER_FILE_BYTE = 6

_JXL_SIZE_HEADER_END = 11  # the offset in the codestream by which the size header has ended
_JXL_ASPECT_RATIOS = (1, 1.2, 4 / 3, 1.5, 16 / 9, 1.25, 2)


class _PatchedJxlImageFile(JXLImageFile):  # type: ignore[misc]
    def load_prepare(self) -> None:
        """Convert the plugin's tiles from plain tuples, which Pillow 13.1 cannot load."""
        self.tile: list[ImageFile._Tile] = [ImageFile._Tile(*tile) for tile in self.tile]
        super().load_prepare()


pillow_heif.register_heif_opener()
Image.register_open(JXLImageFile.format, _PatchedJxlImageFile, Image.OPEN[JXLImageFile.format][1])


def open_image(source: PhotoSource) -> Image.Image:
    """Open a file that is not RAW with Pillow.

    Raises:
        UnreadableFileError: If the format is not recognized, or the header declares more than ``MAX_PIXELS``.
    """
    if source.matches_signature(JXL_SIGNATURE):  # the plugin decodes on opening, so the size is checked first
        check_image_size(*_read_jxl_size(source))
    # Pillow's own limit rejects a 200-megapixel phone photo. This runs in worker processes, so callers keep theirs.
    Image.MAX_IMAGE_PIXELS = None
    try:
        image = Image.open(source.file, formats=_ALLOWED_FORMATS)
    except UnidentifiedImageError:
        raise UnreadableFileError("not an image, or its header is damaged") from None
    check_image_size(*image.size)
    return image


def estimate_decoding_memory(source: PhotoSource) -> int:
    """Return the approximate number of bytes that decoding ``source`` uses. Raise the errors of ``open_image``."""
    if source.is_raw:
        return _RAW_BYTES_PER_FILE_BYTE * len(source.data)
    if source.matches_signature(JXL_SIGNATURE):  # opening the file would decode it
        width, height = _read_jxl_size(source)
        check_image_size(width, height)
        return width * height * _MAX_BYTES_PER_PIXEL
    image = open_image(source)
    bytes_per_pixel = (
        _PROGRESSIVE_BYTES_PER_PIXEL
        if image.info.get("progressive")
        else _BYTES_PER_PIXEL_BY_FORMAT.get(str(image.format), _MAX_BYTES_PER_PIXEL)
    )
    return int(image.width * image.height * bytes_per_pixel)


def check_image_size(width: int, height: int) -> None:
    """Raise ``UnreadableFileError`` if an image of this size has more than ``MAX_PIXELS``."""
    if width * height > MAX_PIXELS:
        raise UnreadableFileError(
            f"too large: {width:,} x {height:,} pixels is over the limit of {MAX_PIXELS // 10**6} megapixels"
        )


def _read_jxl_size(source: PhotoSource) -> tuple[int, int]:
    """Return the width and height from the size header, which follows the codestream's two-byte signature."""
    codestream_prefix = b"".join(
        source.data[start : min(end, start + _JXL_SIZE_HEADER_END)]
        for start, end in find_jxl_codestream_spans(source.data)
    )
    bits = int.from_bytes(codestream_prefix[2:_JXL_SIZE_HEADER_END], "little")

    def read_bits(bit_count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << bit_count)
        return value

    def read_dimension() -> int:
        return 8 * (1 + read_bits(5)) if is_small else 1 + read_bits((9, 13, 18, 30)[read_bits(2)])

    is_small = read_bits(1)
    height, ratio_code = read_dimension(), read_bits(3)
    width = int(height * _JXL_ASPECT_RATIOS[ratio_code - 1]) if ratio_code else read_dimension()
    return width, height
