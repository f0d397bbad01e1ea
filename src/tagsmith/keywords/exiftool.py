"""Embedding XMP packets in copies of photos with ExifTool, and detecting any other change that it makes."""

import base64
import json
import re
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tagsmith.errors import TagsmithError, UnreadableFileError
from tagsmith.keywords.extended_xmp import EXTENSION_PROPERTY, restore_extended_xmp

if TYPE_CHECKING:
    import subprocess

type TagValues = dict[str, list[Any]]  # all values of every tag of one file, by "Group:Tag"

_TIMEOUT_SECONDS = 600
_WRITABLE_FILE_TYPES = frozenset({"JPEG", "TIFF", "PNG", "APNG", "WEBP", "Extended WEBP", "HEIC", "HEIF", "DNG"})
_READ_ARGUMENTS = (
    *("-json", "-binary", "-n", "-a", "-u", "-G3:1:4", "-extractEmbedded"),
    *("-all", "-XMP", "-Trailer", "--MediaData"),
)

# The tags that a write may change: file system attributes, offsets, and the fields that the caller verifies by
# reading the packet back.
_MUTABLE_TAG = re.compile(
    r"(System|ExifTool|XMP-tagsmith):.*|XMP-x:XMPToolkit|XMP:XMP"
    r"|File:FileType|RIFF:WebP_Flags"  # a WebP header must declare that the file has XMP
    r"|XMP-dc:Subject|XMP-lr:HierarchicalSubject|XMP-digiKam:TagsList"
    r"|(?!XMP).*:(StripOffsets|TileOffsets|ThumbnailOffset|(PreviewImage|JpgFromRaw|OtherImage|MPImage)Start"
    r"|MediaData(Offset|Size)?|OffsetSchema)"
)


def find_exiftool() -> str:
    """Return the path of the ``exiftool`` executable. Raise ``TagsmithError`` if it is not on ``PATH``."""
    if executable := shutil.which("exiftool"):
        return executable
    raise TagsmithError("writing inside photos needs ExifTool: install it from exiftool.org or your package manager")


class StagingDirectory:
    """A directory of photo copies on which ExifTool operates.

    The copies are named by integer IDs, so that ExifTool cannot interpret a photo's name as an option. The methods
    take batches, because starting ExifTool takes longer than processing one photo.
    """

    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def get_path(self, file_id: int) -> Path:
        """Return the path of the copy ``file_id``."""
        return self._directory / str(file_id)

    def read_tag_values(self, file_ids: list[int]) -> dict[int, TagValues]:
        """Return all tag values of every copy, including those of previews and additional images."""
        output = self._run_exiftool(*_READ_ARGUMENTS, *map(str, file_ids)).stdout if file_ids else b""
        values_by_file: dict[int, TagValues] = {file_id: {} for file_id in file_ids}
        for record in json.loads(output or "[]", parse_int=str, parse_float=str):
            tag_values = values_by_file[int(record.pop("SourceFile"))]
            for name, value in record.items():
                tag_values.setdefault(re.sub(r":(Copy\d+)?:", ":", name), []).append(value)
        return values_by_file

    def write_packets(self, packets: dict[int, bytes | None]) -> dict[int, str]:
        """Replace the XMP packet of every copy, and return ExifTool's error messages by file ID.

        Args:
            packets: The new packet by file ID. None removes the copy's packet.
        """
        arguments = []
        originals_with_extension = {
            file_id: self.get_path(file_id).read_bytes()
            for file_id, packet in packets.items()
            if packet and EXTENSION_PROPERTY in packet
        }
        for file_id, packet in packets.items():
            self.get_path(file_id).with_suffix(".xmp").write_bytes(packet or b"")
            # Without the group name, ExifTool would also rewrite Exif and the maker notes.
            assignment = f"-XMP:XMP<={file_id}.xmp" if packet else "-XMP:all="
            arguments += ["-execute", "-overwrite_original", assignment, str(file_id)]
        stderr = self._run_exiftool(*arguments[1:]).stderr.decode(errors="replace") if packets else ""
        for file_id, original in originals_with_extension.items():
            self.get_path(file_id).write_bytes(restore_extended_xmp(original, self.get_path(file_id).read_bytes()))
        errors = re.findall(r"^Error: (.*) - (\d+)\s*$", stderr, re.MULTILINE)
        return {int(file_id): message for message, file_id in errors}

    def _run_exiftool(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        import subprocess  # every command imports this module, but only --embed and undo run ExifTool

        command = [find_exiftool(), "-config", "", *arguments]
        try:
            return subprocess.run(
                command, cwd=self._directory, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT_SECONDS
            )
        except subprocess.TimeoutExpired as error:
            raise TagsmithError(f"ExifTool timed out after {_TIMEOUT_SECONDS} s") from error


def get_packet(tag_values: TagValues) -> bytes | None:
    """Return a file's main XMP packet, or None if it has none.

    Raises:
        UnreadableFileError: If the file's type is not writable, or it has more than one main packet.
    """
    file_type = tag_values.get("File:FileType", ["unknown"])[0]
    if file_type.removesuffix(" (lossless)") not in _WRITABLE_FILE_TYPES:
        raise UnreadableFileError(f"tagsmith does not write inside files of type {file_type}")
    packets = [
        base64.b64decode(text.removeprefix("base64:")) if text.startswith("base64:") else text.encode()
        for text in tag_values.get("XMP:XMP", [])
    ]
    packets = [packet for packet in packets if EXTENSION_PROPERTY in packet] or packets  # omit extended XMP
    if len(packets) > 1:
        raise UnreadableFileError("it has several XMP packets, and ExifTool would keep only one")
    return packets[0] if packets and packets[0].strip(b"\0 \r\n") else None


def is_signed(tag_values: TagValues) -> bool:
    """Return whether a file has Content Credentials (C2PA), whose signature any edit invalidates."""
    return any("c2pa" in values for name, values in tag_values.items() if name.endswith("JUMBF:JUMDLabel"))


def find_unintended_changes(before: TagValues, after: TagValues) -> list[str]:
    """Return the sorted names of the tags that a write must preserve, but differ between ``before`` and ``after``."""
    names = (name for name in sorted(before.keys() | after.keys()) if not _MUTABLE_TAG.fullmatch(name))
    return [name for name in names if set(map(repr, before.get(name, []))) != set(map(repr, after.get(name, [])))]
