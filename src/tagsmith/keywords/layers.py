"""One packet of a photo's metadata, read as if tagsmith had never written to it.

After a write, a keyword field contains up to three kinds of item:

- user items, which a person or another application stored in this packet;
- carried items, which tagsmith copied from the photo's other fields and lower packets, because applications read only
  one field and would otherwise lose those keywords;
- added items, which represent suggestions.

``Layer`` separates them again, using the packet's marks (see ``marks``) and the ``tagsmith`` branch::

    fields_without_suggestions = fields - added items - the branch
    user_fields                = fields_without_suggestions - carried items - unmodified copies of the rating, etc.
    hidden_items               = carried items that are no longer in fields
    inherited_items            = keywords of base_fields - hidden_items, for fields that tagsmith created or are absent
    effective_fields           = base_fields, overridden per field by inherited_items + user_fields,
                                 and then by override_fields

Carried items are never read as keywords: their originals are. A later edit of the photo's own keywords therefore takes
effect even though a sidecar holds a stale copy, and deleting a copy in the sidecar suppresses the original.
"""

from dataclasses import dataclass, field
from functools import cached_property

from tagsmith.keywords.human_keywords import BRANCH, get_hierarchical_and_flat_keywords
from tagsmith.keywords.items import find_missing_items, is_under_branch, remove_items
from tagsmith.keywords.marks import Marks
from tagsmith.keywords.paths import SEPARATOR, split_levels
from tagsmith.keywords.xmp import HIERARCHY, KEYWORD_FIELDS, MARKS, SUBJECT, TAGS_LIST, Fields


@dataclass
class Layer:
    """A packet with the packets around it (see ``precedence``). Derived values are cached: do not mutate it.

    Attributes:
        fields: The packet's fields as stored, including everything that tagsmith wrote.
        base_fields: The effective fields of everything with lower precedence.
        override_fields: IPTC keywords that were edited after this packet was written, and take precedence over it.
        marks: The record of tagsmith's last write to this packet, if there is one.
        related_marks: All marks stored in this packet and the lower ones, whichever packet they describe. An
            application may have copied the suggestions that they record into this packet.
    """

    fields: Fields
    base_fields: Fields = field(default_factory=dict)
    override_fields: Fields = field(default_factory=dict)
    marks: Marks | None = None
    related_marks: list[Marks] = field(default_factory=list)

    @cached_property
    def branch_words(self) -> list[str]:
        """The words under the ``tagsmith`` branch, without that level."""
        hierarchical_keywords, flat_keywords = get_hierarchical_and_flat_keywords(self.fields)
        return [
            path.partition(SEPARATOR)[2]
            for path in hierarchical_keywords + flat_keywords
            if path.startswith(BRANCH + SEPARATOR)
        ]

    @property
    def is_marked(self) -> bool:
        """Whether the packet has marks, readable or not, or words under the branch."""
        return bool(self.marks or self.branch_words or MARKS in self.fields)

    @cached_property
    def fields_without_suggestions(self) -> Fields:
        """The packet's fields without the marks and without the items that represent suggestions."""
        # Only marks identify plain suggestions, so a packet that has none of its own uses those of related packets.
        applicable_marks = [self.marks] if self.marks else [marks for marks in self.related_marks if marks.is_plain]
        fields = {name: values for name, values in self.fields.items() if name != MARKS}
        for name in fields.keys() & KEYWORD_FIELDS:
            fields[name] = [item for item in fields[name] if not is_under_branch(item)]
        for name in fields.keys() & {HIERARCHY, TAGS_LIST}:
            plain_items = [item for marks in applicable_marks if marks.is_plain for item in marks.added.get(name, [])]
            branch_root = [BRANCH] if self.branch_words else []  # an application may list the parent as its own item
            fields[name] = remove_items(fields[name], plain_items + branch_root)
        if SUBJECT in fields:
            # A flat item stays if it is also a level of one of the user's paths.
            user_paths, _ = get_hierarchical_and_flat_keywords(
                {name: fields.get(name, []) for name in (HIERARCHY, TAGS_LIST)}
            )
            user_levels = (level for path in user_paths for level in split_levels(path))
            suggestion_items = find_missing_items(self._get_flat_suggestion_items(applicable_marks), user_levels)
            fields[SUBJECT] = remove_items(fields[SUBJECT], suggestion_items)
        return fields

    @cached_property
    def user_fields(self) -> Fields:
        """``fields_without_suggestions``, without carried items and without unmodified copies of other fields."""
        marks = self.marks or Marks()
        return {
            name: remove_items(values, marks.carried.get(name, []))
            for name, values in self.fields_without_suggestions.items()
            if not marks.is_unmodified_copy(name, values)
        }

    @cached_property
    def hidden_items(self) -> Fields:
        """The digests of carried items that were deleted from this packet, before or since the last write.

        A field that was removed entirely hides nothing.
        """
        marks = self.marks or Marks()
        return {
            name: find_missing_items(marks.hidden.get(name, []) + marks.carried.get(name, []), self.fields[name])
            for name in KEYWORD_FIELDS
            if name in self.fields
        }

    @cached_property
    def inherited_items(self) -> Fields:
        """The keywords of ``base_fields`` that stay in effect, by field.

        A field overrides the base only if a user or an application created it, and not if tagsmith did.
        """
        created_fields = self.marks.created if self.marks else []
        return {
            name: find_missing_items(items, self.hidden_items.get(name, []))
            for name, items in self._remove_propagated_suggestions(self.base_fields).items()
            if name in KEYWORD_FIELDS and (name in created_fields or name not in self.fields)
        }

    @cached_property
    def effective_fields(self) -> Fields:
        """The effective fields of this layer and all lower ones, without anything that tagsmith added or copied."""
        merged_keywords = {
            name: items + find_missing_items(self.user_fields.get(name, []), items)
            for name, items in self.inherited_items.items()
        }
        overrides = self._remove_propagated_suggestions(self.override_fields)
        return self.base_fields | self.user_fields | merged_keywords | overrides

    def _get_flat_suggestion_items(self, applicable_marks: list[Marks]) -> list[str]:
        """Return the ``dc:subject`` items that represent suggestions, whether or not the marks record them."""
        recorded_items = [item for marks in applicable_marks for item in marks.added.get(SUBJECT, [])]
        if BRANCH in recorded_items and not self.branch_words and BRANCH not in self.fields[SUBJECT]:
            return []  # the user deleted the whole branch, so any flat word that remains is intentional
        unrecorded_words = find_missing_items(self.branch_words, self.marks.suggested if self.marks else ())
        # After a write under the branch, a flat "tagsmith" is either in recorded_items or predates that write.
        is_root_accounted_for = self.marks and not self.marks.is_plain
        return (
            recorded_items
            + [level for word in unrecorded_words for level in split_levels(word)]
            + ([BRANCH] if unrecorded_words and not is_root_accounted_for else [])
        )

    def _remove_propagated_suggestions(self, other_fields: Fields) -> Fields:
        """Return ``other_fields`` without suggestions that an application copied there from this packet.

        Applications synchronize IPTC, and the photo below a sidecar, with the packet that they read. A flat
        ``tagsmith`` in ``other_fields`` shows that this happened. Plain suggestions leave no such evidence, so they
        are always removed.
        """
        added_items = self.marks.added if self.marks else {}
        is_propagated = BRANCH in added_items.get(SUBJECT, []) and BRANCH in other_fields.get(SUBJECT, [])
        if is_propagated or (self.marks and self.marks.is_plain):
            return {name: remove_items(values, added_items.get(name, [])) for name, values in other_fields.items()}
        return other_fields
