"""The fields that a packet has after a write, and after an undo. Nothing here touches a file.

Both are computed from the packet's ``Layer``, whose module defines user, carried, added and hidden items. A write
must preserve three invariants:

- The human keywords of ``Layer.effective_fields`` change only by the confirmed words.
- Every keyword field lists all of the photo's keywords, except those that the user deleted from it. Applications read
  one field and do not merge, so a field with suggestions alone would hide the user's keywords.
- Writing the same target again changes nothing.
"""

from dataclasses import dataclass, field
from itertools import chain

from tagsmith.keywords.human_keywords import BRANCH, get_hierarchical_and_flat_keywords
from tagsmith.keywords.items import (
    find_missing_items,
    format_item,
    format_suggestion_items,
    hash_item,
    hash_text,
    remove_items,
)
from tagsmith.keywords.layers import Layer
from tagsmith.keywords.marks import Marks
from tagsmith.keywords.paths import remove_flat_duplicates, split_levels
from tagsmith.keywords.xmp import (
    COPIED_FIELDS,
    DEFAULT_KEYWORD_FIELDS,
    HIERARCHY,
    KEYWORD_FIELDS,
    MARKS,
    SIDECAR_FOR_EXTENSION,
    SUBJECT,
    Fields,
    select_writable_fields,
)


@dataclass(frozen=True)
class TargetKeywords:
    """What a packet must contain after a write.

    Attributes:
        suggested: The suggestions. They replace those of any earlier write.
        confirmed: The confirmed words. They become user items, which undo does not remove.
        run_id: The ID of this run, recorded for the words that it is the first to write.
        field_names: The keyword fields to write, in addition to those that the photo already uses.
        is_plain: Whether to write the suggestions without the ``tagsmith`` branch.
        was_tagged: Whether the photo has keywords.
        fingerprint_prefix: For an embedded packet, a prefix of the photo's fingerprint; empty for a sidecar.
        photo_extension: For a short-named sidecar, the extension of the photo that it describes, such as ``CR2``.
    """

    suggested: list[str] = field(default_factory=list)
    confirmed: list[str] = field(default_factory=list)
    run_id: str = ""
    field_names: tuple[str, ...] = DEFAULT_KEYWORD_FIELDS
    is_plain: bool = False
    was_tagged: bool = False
    fingerprint_prefix: str = ""
    photo_extension: str = ""


def build_marked_fields(layer: Layer, target: TargetKeywords, *, is_new: bool) -> Fields:
    """Return all writable fields of the packet after writing ``target``, including the new marks.

    Args:
        layer: The packet before the write.
        target: The words to write.
        is_new: Whether this write creates the packet. Existing marks take precedence over it.
    """
    old_marks = layer.marks or Marks(is_new=is_new)
    all_keywords = remove_flat_duplicates(chain(*get_hierarchical_and_flat_keywords(layer.effective_fields)))
    photo_keywords = [keyword for keyword in all_keywords if keyword != BRANCH]
    old_confirmed_runs = {
        word: old_marks.confirmed[hash_item(word)]
        for word in target.confirmed
        if hash_item(word) in old_marks.confirmed
    }
    confirmed_runs = _assign_run_ids(target.confirmed, old_confirmed_runs, layer, target.run_id, under_branch=False)
    new_marks = Marks(
        suggested=_assign_run_ids(
            target.suggested, old_marks.suggested, layer, target.run_id, under_branch=not target.is_plain
        ),
        confirmed={hash_item(word): run_id for word, run_id in confirmed_runs.items()},
        is_new=old_marks.is_new,
        is_plain=target.is_plain,
        was_tagged=target.was_tagged,
        photo=target.fingerprint_prefix,
    )
    fields = {name: layer.fields[name] for name in COPIED_FIELDS if name in layer.fields}
    for name in KEYWORD_FIELDS:
        if name in target.field_names or name in layer.fields or name in layer.base_fields:
            fields[name] = _build_keyword_field(name, layer, photo_keywords, target.confirmed, new_marks)
            if name in old_marks.created or name not in layer.fields:
                new_marks.created.append(name)
    if new_marks.is_new and not target.fingerprint_prefix:  # a sidecar that tagsmith created
        source_fields = layer.base_fields | {
            SIDECAR_FOR_EXTENSION: [target.photo_extension] if target.photo_extension else []
        }
        _update_copied_fields(fields, source_fields, old_marks, new_marks)
    return fields | {MARKS: [new_marks.to_json()]}


def build_unmarked_fields(layer: Layer, *, keep_copies: bool = False) -> Fields:
    """Return all writable fields of the packet after an undo: without suggestions, marks or unneeded copies.

    A keyword field that tagsmith created is removed, unless it has user items or hidden items. In that case it stays
    with its carried items, because without marks it overrides the lower packets.

    Args:
        layer: The packet before the undo.
        keep_copies: Whether to retain all carried items and copied fields. A sidecar that cannot be deleted needs
            them, because some applications ignore the photo's own metadata when it has a sidecar.
    """
    old_marks = layer.marks or Marks()
    empty_target = TargetKeywords(
        fingerprint_prefix=old_marks.photo, photo_extension="".join(layer.fields.get(SIDECAR_FOR_EXTENSION, []))
    )
    fields_with_copies = build_marked_fields(layer, empty_target, is_new=False)
    fields = select_writable_fields(layer.user_fields)
    for name in KEYWORD_FIELDS:
        if name in old_marks.created:
            is_needed = keep_copies or fields.get(name) or layer.hidden_items.get(name)
            fields[name] = fields_with_copies.get(name, []) if is_needed else []
            if not fields[name] and not layer.hidden_items.get(name):
                del fields[name]
        elif not layer.marks and layer.fields.get(name) and not fields[name]:
            del fields[name]  # it held only suggestions, and an empty field would override the lower packets
    copies = {name: fields_with_copies[name] for name in COPIED_FIELDS if keep_copies and name in fields_with_copies}
    return copies | fields


def _build_keyword_field(
    field_name: str, layer: Layer, photo_keywords: list[str], confirmed_words: list[str], new_marks: Marks
) -> list[str]:
    """Return the items of one keyword field, and record its carried, added and hidden items in ``new_marks``."""
    inherited_items = layer.inherited_items.get(field_name, [])
    user_items = layer.user_fields.get(field_name, [])
    confirmed_items = (format_item(word, field_name) for word in confirmed_words)
    user_items = user_items + find_missing_items(confirmed_items, user_items + inherited_items)
    keywords = photo_keywords + confirmed_words
    suggestion_items = [
        item
        for word in new_marks.suggested
        for item in format_suggestion_items(word, field_name, under_branch=not new_marks.is_plain)
    ]
    # A path that the user stores whole in dc:subject does not need its leaf there too.
    required_items = inherited_items + [
        format_item(keyword, field_name) for keyword in keywords if field_name != SUBJECT or keyword not in user_items
    ]
    if field_name == SUBJECT:  # a level that a suggestion shares with a keyword is carried, not added
        keyword_levels = (level for keyword in keywords for level in split_levels(keyword))
        unshared_items = find_missing_items(suggestion_items, keyword_levels)
        required_items += find_missing_items(suggestion_items, unshared_items)

    hidden_items = layer.hidden_items.get(field_name, [])
    carried_items = find_missing_items(required_items, user_items + hidden_items)
    added_items = find_missing_items(suggestion_items, user_items + carried_items)
    if carried_items:
        new_marks.carried[field_name] = list(map(hash_item, carried_items))
    if added_items:
        new_marks.added[field_name] = added_items
    if hidden_items:
        new_marks.hidden[field_name] = hidden_items

    # Retained items keep their order and spelling, and new items are appended, so that a write is idempotent.
    old_items, new_items = layer.fields.get(field_name, []), user_items + carried_items + added_items
    retained_items = remove_items(old_items, remove_items(old_items, new_items))
    return retained_items + remove_items(new_items, retained_items)


def _assign_run_ids(
    words: list[str], old_run_ids: dict[str, str], layer: Layer, run_id: str, *, under_branch: bool
) -> dict[str, str]:
    """Map every word to its old run ID if it is still in the packet's hierarchy, and otherwise to ``run_id``."""

    def is_present(word: str) -> bool:
        items = format_suggestion_items(word, HIERARCHY, under_branch=under_branch)
        return not find_missing_items(items, layer.fields.get(HIERARCHY, []))

    return {word: old_run_ids[word] if word in old_run_ids and is_present(word) else run_id for word in words}


def _update_copied_fields(fields: Fields, source_fields: Fields, old_marks: Marks, new_marks: Marks) -> None:
    """Copy ``COPIED_FIELDS`` from ``source_fields`` into ``fields``, and record the copies in ``new_marks``.

    A field that the user set, edited or deleted in this packet is left unchanged.
    """
    for name in COPIED_FIELDS:
        was_copied = name in old_marks.copies
        if (name in fields or was_copied) and not old_marks.is_unmodified_copy(name, fields.get(name, [])):
            if was_copied:  # without this record, the next write would restore a deleted copy
                new_marks.copies[name] = old_marks.copies[name]
        elif source_fields.get(name):
            fields[name] = source_fields[name]
            new_marks.copies[name] = list(map(hash_text, source_fields[name]))
        else:
            fields.pop(name, None)
