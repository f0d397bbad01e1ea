"""Reading all metadata of a directory's files with ExifTool."""

import json
import re

# Tags whose values depend on the file's layout, and so change with the size of its XMP packet.
OFFSET_TAGS = [
    "StripOffsets",
    "TileOffsets",
    "ThumbnailOffset",
    "PreviewImageStart",
    "MPImageStart",
    "MediaDataOffset",
    "MediaDataSize",
]
KEYWORD_TAGS = "Subject", "HierarchicalSubject", "TagsList", "Marks"


def read_all_values(exiftool, photo_directory):
    """Return the values of each ``group:tag`` by relative path, except ``OFFSETS`` and the XMP writer's name."""
    tag_options = "-a", "-u", "-ee", "--MediaData", "--System:all", "--ExifTool:all"
    format_options = "-json", "-b", "-n", "-G3:1:4"
    output = exiftool(*tag_options, *format_options, "-r", photo_directory)
    values_by_file = {}
    for record in json.loads(output, parse_int=str, parse_float=str):
        values = values_by_file[record.pop("SourceFile").removeprefix(f"{photo_directory}/")] = {}
        for name, value in record.items():
            if name.rpartition(":")[2] not in [*OFFSET_TAGS, "XMPToolkit"]:
                values.setdefault(re.sub(r":(Copy\d+)?:", ":", name), []).append(value)
    return values_by_file


def exclude_keyword_values(values):
    """Return one file's ``values`` without the XMP tags that ``write`` modifies."""
    return {
        name: value
        for name, value in values.items()
        if not (name.startswith("XMP") and name.partition(":")[2] in KEYWORD_TAGS)
    }
