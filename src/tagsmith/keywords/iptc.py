"""Decoding IPTC text, and the Metadata Working Group's rule for when IPTC takes precedence over XMP."""

import hashlib
import re

_MAX_KEYWORD_BYTES = 64
_MAX_UTF8_CHARACTER_BYTES = 4
_DIGEST_RESOURCE = re.compile(rb"8BIM\x04\x25\0\0\0\0\0\x10(.{16})", re.DOTALL)


def decode_text(value: bytes) -> str:
    """Decode an IPTC ``value`` as UTF-8 if it is valid, and otherwise as Windows-1252.

    IPTC text is Latin-1 unless it is declared as UTF-8, but the declaration is often missing. Non-ASCII Latin-1 is
    almost never valid UTF-8.
    """
    try:
        return value.decode()
    except UnicodeDecodeError as error:
        is_truncated_utf8 = len(value) == _MAX_KEYWORD_BYTES and error.reason == "unexpected end of data"
        return value.decode(errors="ignore") if is_truncated_utf8 else value.decode("cp1252", "replace")


def find_stored_digest(photoshop_resources: bytes) -> bytes | None:
    """Return the MD5 digest of the IPTC block that is stored in ``photoshop_resources``, or None."""
    match = _DIGEST_RESOURCE.search(photoshop_resources)
    return match[1] if match else None


def is_edited_since_xmp(iptc_block: bytes | None, stored_digest: bytes | None) -> bool:
    """Return whether ``iptc_block`` was edited by a program that did not update the XMP.

    Programs that synchronize IPTC and XMP store the block's MD5 digest, so a stale ``stored_digest`` indicates such an
    edit. The digest may or may not cover the block's NUL padding.
    """
    if not iptc_block or not stored_digest:
        return False
    variants = iptc_block, iptc_block.rstrip(b"\0")
    return stored_digest not in (hashlib.md5(block, usedforsecurity=False).digest() for block in variants)


def restore_truncated_keywords(iptc_keywords: list[str], xmp_keywords: list[str]) -> list[str]:
    """Return ``iptc_keywords``, with those truncated at the 64-byte limit replaced by their ``xmp_keywords`` form."""
    return [
        next((xmp_keyword for xmp_keyword in xmp_keywords if xmp_keyword.startswith(keyword)), keyword)
        if len(keyword.encode()) > _MAX_KEYWORD_BYTES - _MAX_UTF8_CHARACTER_BYTES
        else keyword
        for keyword in iptc_keywords
    ]
