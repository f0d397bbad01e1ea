"""Classifying files as photos, RAW photos or sidecars by their suffix."""

import os

_RENDERED_EXTENSIONS = "jpg jpeg jpe jfif png webp gif bmp tif tiff heic heif hif avif jxl"
_RAW_EXTENSIONS = (
    "3fr arw cr2 cr3 crw dcr dng erf fff iiq k25 kdc mef mos mrw nef nrw orf pef raf raw rw2 rwl sr2 srf srw x3f"
)

RAW_SUFFIXES = frozenset(f".{extension}" for extension in _RAW_EXTENSIONS.split())
PHOTO_SUFFIXES = RAW_SUFFIXES | {f".{extension}" for extension in _RENDERED_EXTENSIONS.split()}
SIDECAR_SUFFIX = ".xmp"


def get_suffix(path: str) -> str:
    """Return the last suffix of ``path`` in lowercase, with its dot."""
    return os.path.splitext(path)[1].lower()


def is_raw(path: str) -> bool:
    """Return whether ``path`` has the suffix of a camera RAW format."""
    return get_suffix(path) in RAW_SUFFIXES


def is_sidecar(path: str) -> bool:
    """Return whether ``path`` has the suffix of an XMP sidecar."""
    return get_suffix(path) == SIDECAR_SUFFIX
