"""Faster decoding of a progressive JPEG at 1/8 scale, by removing the scans that do not affect the result."""

import re
from collections.abc import Iterator
from io import BytesIO
from mmap import mmap

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

_SEGMENT_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")  # any marker except the restart markers within a scan
_START_OF_SCAN, _END_OF_IMAGE = 0xDA, 0xD9
_BLOCK_SIDE = 8


def strip_unused_scans(image: Image.Image, data: mmap, side: int) -> Image.Image:
    """Return an image that decodes to the same pixels as ``image`` after ``draft(None, (side, side))``, but faster.

    ``image`` itself is returned unless it is a progressive JPEG that is large enough to be decoded at 1/8 scale.

    Args:
        image: An image that has been opened but not loaded.
        data: The content of its file.
        side: The minimum width and height to decode, in pixels.
    """
    if not (isinstance(image, JpegImageFile) and image.info.get("progressive")) or min(image.size) < _BLOCK_SIDE * side:
        return image
    # At 1/8 scale, a block of a component that is not subsampled becomes one pixel: its DC coefficient. An entry of
    # `layer` starts with a component's ID and its horizontal and vertical sampling factors.
    max_sampling_factors = tuple(max(component[axis] for component in image.layer) for axis in (1, 2))
    component_ids = {component[0] for component in image.layer if component[1:3] == max_sampling_factors}
    return Image.open(BytesIO(b"".join(_strip_ac_scan_data(data, component_ids))), formats=["JPEG"])


def _strip_ac_scan_data(data: mmap, component_ids: set[int]) -> Iterator[bytes]:
    """Yield the file in chunks, without the entropy-coded data of the AC scans of ``component_ids``.

    The scan headers are retained, because libjpeg smooths the image if scans are missing.
    """
    chunk_start, offset = 0, 2
    while (match := _SEGMENT_MARKER.search(data, offset)) and match[0][1] != _END_OF_IMAGE:
        offset = match.end() + int.from_bytes(data[match.end() : match.end() + 2])
        scan_header = data[match.end() + 2 : offset] if match[0][1] == _START_OF_SCAN else b""
        # An AC scan has a single component, and its spectral selection starts after coefficient 0.
        is_unused_scan = len(scan_header) == 6 and scan_header[1] in component_ids and scan_header[3] > 0
        if is_unused_scan and (next_match := _SEGMENT_MARKER.search(data, offset)):
            yield data[chunk_start:offset]
            chunk_start = offset = next_match.start()
    yield data[chunk_start:]
