"""Converting an image in any Pillow mode to 8-bit sRGB, as an image viewer displays it."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import ExifTags, Image, ImageCms

# The candidate white levels of a 32-bit greyscale image, whose format does not declare one.
_WHITE_LEVELS = 1.0, 255.0, 65535.0


def make_8bit_converter(image: Image.Image) -> Callable[[Image.Image], Image.Image]:
    """Return a function that converts any crop of ``image`` to an opaque 8-bit mode that supports resampling."""
    if image.mode.startswith(("I", "F")):
        white_level = _get_white_level(image)
        return lambda crop: _scale_grey_levels(crop, white_level)
    if image.has_transparency_data:
        return _composite_on_white
    mode = {"1": "L", "L": "L", "CMYK": "CMYK", "LAB": "LAB"}.get(image.mode, "RGB")
    return lambda crop: crop if crop.mode == mode else crop.convert(mode)


def convert_to_srgb(image: Image.Image, icc_profile: bytes | None) -> Image.Image:
    """Return ``image`` in sRGB. An ``icc_profile`` that is invalid or does not fit the image's mode is ignored."""
    if transform := icc_profile and _build_srgb_transform(icc_profile, image.mode):
        return transform.apply(image)
    return image.convert("RGB")


def _get_white_level(image: Image.Image) -> float:
    """Return the value of white in a 16-bit or 32-bit greyscale image, which Pillow's conversion would clip at 255."""
    if image.mode.startswith("I;16"):
        (bit_depth, *_) = getattr(image, "tag_v2", {}).get(ExifTags.Base.BitsPerSample, (16,))
        return float(2**bit_depth - 1)
    max_value = float(image.getextrema()[1])  # type: ignore[arg-type]
    return next((level for level in _WHITE_LEVELS if max_value <= level), max_value)


def _scale_grey_levels(image: Image.Image, white_level: float) -> Image.Image:
    levels = np.nan_to_num(np.asarray(image, np.float32)) * (255 / white_level)
    return Image.fromarray(levels.clip(0, 255).round().astype(np.uint8))


def _composite_on_white(image: Image.Image) -> Image.Image:
    background = Image.new("RGB", image.size, "white")
    foreground = image.convert("RGBA")
    background.paste(foreground, mask=foreground)
    return background


@lru_cache(maxsize=8)
def _build_srgb_transform(icc_profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Return the transform to sRGB, or None if ``icc_profile`` is sRGB, is invalid, or is for another ``mode``."""
    with suppress(OSError, ImageCms.PyCMSError):
        source_profile = ImageCms.ImageCmsProfile(BytesIO(icc_profile))
        if not (source_profile.profile.profile_description or "").startswith("sRGB"):
            return ImageCms.buildTransform(source_profile, ImageCms.createProfile("sRGB"), mode, "RGB")
    return None
