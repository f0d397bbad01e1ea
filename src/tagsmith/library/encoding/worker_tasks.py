"""The functions that worker processes run on one photo file."""

from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tagsmith.features.descriptors.region_options import RegionOptions
from tagsmith.features.specs import BLOCKS, REGIONS, FeatureSpec
from tagsmith.photos.decode import decode_square, decode_thumbnail
from tagsmith.photos.fingerprint import compute_fingerprint
from tagsmith.photos.source import open_source

_JPEG_QUALITY = 85


def preprocess_photo(path: str, spec: FeatureSpec) -> NDArray[Any]:
    """Return the encoder's input image, or the features themselves if ``spec`` needs no encoder."""
    image = decode_square(path, spec.image_size)
    # scikit-image is slow to import, and the default features do not need it.
    if spec == BLOCKS:
        from tagsmith.features.descriptors.blocks import extract_block_features

        return extract_block_features(image)
    if spec.region_options:
        from tagsmith.features.descriptors.regions import extract_region_features

        return extract_region_features(image, spec.region_options)
    return image


def segment_photo(path: str, options: RegionOptions) -> NDArray[np.intp]:
    """Return each pixel's row in the photo's bag of region features."""
    from tagsmith.features.descriptors.regions import segment_image

    return segment_image(decode_square(path, REGIONS.image_size), options)


def read_fingerprint(path: str) -> bytes:
    with open_source(path) as source:
        return compute_fingerprint(source)


def render_jpeg(path: str, size: int) -> bytes:
    """Return a new JPEG with no metadata, and a longer side of ``size``."""
    buffer = BytesIO()
    Image.fromarray(decode_thumbnail(path, size)).save(buffer, "JPEG", quality=_JPEG_QUALITY)
    return buffer.getvalue()
