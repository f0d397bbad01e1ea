"""The marks: the record of tagsmith's last write to a packet, stored in it as JSON in ``tagsmith:Marks``.

The marks have three uses: ``layers`` tells the user's keywords from tagsmith's items with them, ``marking`` undoes a
write without a catalog, and comparing them with the packet's present fields shows which words the user has deleted.
"""

import json
from dataclasses import dataclass, field, replace
from typing import Any, Self, get_args, get_origin

from tagsmith.errors import UnreadableFileError
from tagsmith.keywords.items import find_missing_items, format_suggestion_items, hash_text, remove_items
from tagsmith.keywords.xmp import HIERARCHY, SUBJECT, Fields

FORMAT_VERSION = 1

# The pseudo-field under which `find_removed_items` lists confirmed words. Catalogs store it.
_CONFIRMED_KEY = "confirmed"

# The JSON keys of tagsmith:Marks and their value types. Files store these keys, so they must not be renamed.
_STORED_TYPES = {
    "suggested": dict[str, str],
    "confirmed": dict[str, str],
    "added": dict[str, list[str]],
    "carried": dict[str, list[str]],
    "hidden": dict[str, list[str]],
    "copies": dict[str, list[str]],
    "created": list[str],
    "is_new": bool,
    "is_plain": bool,
    "was_tagged": bool,
    "photo": str,
}


@dataclass(frozen=True)
class Marks:
    """What tagsmith wrote to one packet.

    Exported photos inherit the marks, even when the export omits keywords. Only suggestions are therefore stored as
    text; the user's own keywords and captions are stored as digests (see ``items``).

    Attributes:
        suggested: Every suggested word, with the ID of the run that first wrote it. Run IDs reveal when another
            program has overwritten a whole run.
        confirmed: The digest of every confirmed word, with the ID of the run that first wrote it.
        added: By keyword field, the items that are present only because of the suggestions.
        carried: By keyword field, the digests of the items that were copied from the photo's other keywords.
        hidden: By keyword field, the digests of carried items that the user deleted. They are not carried again.
        copies: By field of ``COPIED_FIELDS``, the digests of the values as they were copied into a new sidecar.
        created: The keyword fields that the packet did not have before.
        is_new: Whether tagsmith created the packet, so that undo may delete it. It is set for every embedded packet,
            which undo removes only if it is otherwise empty.
        is_plain: Whether the suggestions were written without the ``tagsmith`` branch.
        was_tagged: Whether the photo had keywords when it received the suggestions.
        photo: For an embedded packet, a prefix of the photo's fingerprint; empty for a sidecar. A mismatch shows that
            an export or a sidecar inherited the marks from another packet.
    """

    suggested: dict[str, str] = field(default_factory=dict)
    confirmed: dict[str, str] = field(default_factory=dict)
    added: Fields = field(default_factory=dict)
    carried: Fields = field(default_factory=dict)
    hidden: Fields = field(default_factory=dict)
    copies: Fields = field(default_factory=dict)
    created: list[str] = field(default_factory=list)
    is_new: bool = False
    is_plain: bool = False
    was_tagged: bool = False
    photo: str = ""

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Return the marks that the JSON ``text`` encodes.

        Raises:
            UnreadableFileError: If ``text`` is malformed, has an unknown key, or has a newer format version.
        """
        try:
            values = json.loads(text)
            if (version := values.pop("version")) > FORMAT_VERSION:
                raise UnreadableFileError(
                    f"a newer tagsmith wrote its marks (version {version}, supported: {FORMAT_VERSION}): "
                    "upgrade to change it"
                )
            if all(_matches_type(value, _STORED_TYPES[key]) for key, value in values.items()):
                return cls(
                    suggested=values.get("suggested", {}),
                    confirmed=values.get("confirmed", {}),
                    added=values.get("added", {}),
                    carried=values.get("carried", {}),
                    hidden=values.get("hidden", {}),
                    copies=values.get("copies", {}),
                    created=values.get("created", []),
                    is_new=values.get("is_new", False),
                    is_plain=values.get("is_plain", False),
                    was_tagged=values.get("was_tagged", False),
                    photo=values.get("photo", ""),
                )
        except ValueError, LookupError, TypeError, AttributeError, RecursionError:
            pass
        raise UnreadableFileError("its tagsmith:Marks property is damaged")

    def to_json(self) -> str:
        """Return compact JSON with sorted keys and without empty or false values."""
        values = {
            "version": FORMAT_VERSION,
            "suggested": self.suggested,
            "confirmed": self.confirmed,
            "added": self.added,
            "carried": self.carried,
            "hidden": self.hidden,
            "copies": self.copies,
            "created": self.created,
            "is_new": self.is_new,
            "is_plain": self.is_plain,
            "was_tagged": self.was_tagged,
            "photo": self.photo,
        }
        non_empty_values = {key: value for key, value in values.items() if value}
        return json.dumps(non_empty_values, sort_keys=True, separators=(",", ":"))

    def is_unmodified_copy(self, field_name: str, values: list[str]) -> bool:
        """Return whether tagsmith copied the field ``field_name`` into the packet with exactly these ``values``."""
        return field_name in self.copies and self.copies[field_name] == list(map(hash_text, values))

    def find_removed_items(self, fields: Fields, confirmed_words: list[str]) -> Fields:
        """Return what tagsmith wrote and is no longer present.

        Args:
            fields: The packet's present fields.
            confirmed_words: The present human keywords, among which the confirmed words are expected.

        Returns:
            The missing ``added`` items by field, and the digests of missing confirmed words under ``"confirmed"``.
            Keys without items are omitted.
        """
        removed_items = {name: find_missing_items(items, fields.get(name, [])) for name, items in self.added.items()}
        if not self.is_plain and (paths := removed_items.get(HIERARCHY)):
            # darktable truncates a keyword at its first comma, which is not a removal.
            removed_items[HIERARCHY] = [
                path for path in paths if find_missing_items([path.partition(",")[0]], fields.get(HIERARCHY, []))
            ]
        removed_items[_CONFIRMED_KEY] = find_missing_items(self.confirmed, confirmed_words)
        return {name: items for name, items in removed_items.items() if items}

    def get_removed_words(self, removed_items: Fields) -> dict[str, str]:
        """Return the suggested words and confirmed digests that ``removed_items`` represent, with their run IDs.

        Removal from one field is sufficient, because an application edits only the fields that it supports.

        Args:
            removed_items: A result of ``find_removed_items``.
        """
        removed_digests = removed_items.get(_CONFIRMED_KEY, [])
        run_by_word = {digest: run_id for digest, run_id in self.confirmed.items() if digest in removed_digests}
        for word, run_id in self.suggested.items():
            for name in removed_items.keys() - {_CONFIRMED_KEY}:
                item = format_suggestion_items(word, name, under_branch=not self.is_plain)[-1]
                # Applications split a flat keyword at a comma or a slash, which is not a removal.
                may_be_split = name == SUBJECT and ("," in word or "/" in word)
                if item in removed_items[name] and not may_be_split:
                    run_by_word[word] = run_id
        return run_by_word

    def exclude_items(self, removed_items: Fields) -> Self:
        """Return a copy that no longer records ``removed_items``, so an equal item added later counts as the user's.

        Args:
            removed_items: A result of ``find_removed_items``.
        """
        added = {name: remove_items(items, removed_items.get(name, [])) for name, items in self.added.items()}
        removed_digests = removed_items.get(_CONFIRMED_KEY, [])
        confirmed = {digest: run_id for digest, run_id in self.confirmed.items() if digest not in removed_digests}
        return replace(self, added=added, confirmed=confirmed)


def _matches_type(value: Any, type_hint: Any) -> bool:
    """Return whether a JSON ``value`` has the type ``type_hint``, checking list elements and dict values too."""
    if not isinstance(value, get_origin(type_hint) or type_hint):
        return False
    elements = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return all(_matches_type(element, get_args(type_hint)[-1]) for element in elements)
