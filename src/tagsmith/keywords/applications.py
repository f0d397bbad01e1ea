"""The sidecar names and keyword fields that photo applications read, and how to make them load new keywords."""

from dataclasses import dataclass
from typing import Literal

from tagsmith.errors import TagsmithError
from tagsmith.keywords.xmp import DEFAULT_KEYWORD_FIELDS, KEYWORD_FIELDS


@dataclass(frozen=True)
class Application:
    """How one photo application reads keywords. The defaults apply when the user names no application.

    Attributes:
        sidecar_locations: The sidecar locations that it reads, in order of preference. A new sidecar uses the first.
        fields: The keyword fields that it needs.
        only_embedded: The photos whose sidecars it ignores: none, those in formats such as JPEG, or all.
        advice: Instructions that are shown to the user after a write.
    """

    sidecar_locations: tuple[Literal["short", "long"], ...] = ("long", "short")
    fields: tuple[str, ...] = DEFAULT_KEYWORD_FIELDS
    only_embedded: Literal["none", "rendered", "all"] = "none"
    advice: str = ""


APPLICATIONS = {
    "lightroom": Application(
        ("short",),
        only_embedded="rendered",
        advice="In Lightroom Classic, Metadata > Read Metadata from Files shows them, and overwrites edits that are "
        "only in its catalog. So save those first, with Metadata > Save Metadata to Files, and then write again.",
    ),
    "captureone": Application(("short",), advice="In Capture One, load the photos' metadata from their sidecars."),
    "darktable": Application(
        ("long",),
        advice="Close darktable before writing: it overwrites outside edits. Turn on its preference to look for "
        "updated XMP files on startup, and keep the XMP edits when it asks.",
    ),
    "digikam": Application(
        ("long",),
        KEYWORD_FIELDS,
        advice="In digiKam, turn on reading from sidecars and choose Album > Reread Metadata From Files. That can "
        "overwrite what is only in its database, so write its metadata to the files first, and then write again.",
    ),
    "immich": Application(fields=KEYWORD_FIELDS, advice="In Immich, run the sidecar jobs to discover and sync them."),
    "photoprism": Application(("long",), advice="In PhotoPrism, index the library again with a complete rescan."),
    "windows": Application(only_embedded="all"),
}


def get_application(name: str | None) -> Application:
    """Return the application ``name``, ignoring case, spaces and punctuation, or the defaults for None."""
    if name is None:
        return Application()
    if (key := "".join(filter(str.isalnum, name)).lower()) not in APPLICATIONS:
        raise TagsmithError(f"there is no application '{name}': choose from {', '.join(APPLICATIONS)}")
    return APPLICATIONS[key]
