"""Inferring decisions from what other applications did to the keywords that tagsmith wrote."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from tagsmith.keywords.human_keywords import get_human_keywords
from tagsmith.keywords.items import find_missing_items, hash_item
from tagsmith.keywords.marks import Marks
from tagsmith.keywords.paths import deduplicate_keywords, get_keyword_key, get_leaf
from tagsmith.keywords.precedence import PacketLocation
from tagsmith.keywords.xmp import Fields
from tagsmith.library.catalog.records import DecisionType, MarksKey, MarksRecord, Photo, PhotoFile
from tagsmith.reporting import Reporter, format_count

_MIN_BULK_REMOVALS = 3


class WrittenWord(NamedTuple):
    """One word that one run of ``write`` stored for one photo."""

    photo_index: int
    word: str
    run_id: str


@dataclass
class ReconciliationResult:
    """What has happened to written words since the last reconciliation.

    Attributes:
        marks_records: The input records, with the newly removed items added.
        decisions: The inferred decisions, by photo index and word.
        overwritten: The removed words that are attributed to another program, and not to the user.
    """

    marks_records: dict[MarksKey, MarksRecord]
    decisions: dict[tuple[int, str], DecisionType] = field(default_factory=dict)
    overwritten: list[WrittenWord] = field(default_factory=list)

    def report(self, reporter: Reporter) -> None:
        def select(decision: DecisionType) -> list[tuple[int, str]]:
            return [pair for pair, inferred in self.decisions.items() if inferred == decision]

        if photo_indices := {photo_index for photo_index, _ in select(DecisionType.MOVED)}:
            reporter.note(f"You confirmed suggestions on {format_count(len(photo_indices), 'photo')}.")
        if rejected := select(DecisionType.REJECTED):
            count = format_count(len(rejected), "suggestion")
            reporter.note(f"You deleted {count}, which will not come back: see `rejections`.")
        if muted := deduplicate_keywords(word for _, word in select(DecisionType.MUTED)):
            reporter.note(f"No longer suggesting what you deleted everywhere: {', '.join(muted)}. See `rejections`.")
        if self.overwritten:
            reporter.warn(
                f"{len(self.overwritten):,} keywords that tagsmith wrote have vanished together, so another program "
                "overwrote them. They do not count as rejected, and `write` puts them back."
            )


def reconcile_marks(photos: list[Photo], marks_records: dict[MarksKey, MarksRecord]) -> ReconciliationResult:
    """Compare each packet with its marks, and classify the written words that were moved or removed."""
    result = ReconciliationResult(dict(marks_records))
    written, removed, remaining_words = set[WrittenWord](), set[WrittenWord](), set[str]()
    for photo_index, photo in enumerate(photos if marks_records else ()):
        for file in photo.files:
            for location, marks in file.marks.items():
                record = marks_records[file.get_marks_key(location)]
                new_items, old_items = _find_removed_items(file, location, marks), record.removed_items
                all_items = {name: old_items.get(name, []) + new_items.get(name, []) for name in old_items | new_items}
                result.marks_records[file.get_marks_key(location)] = MarksRecord(record.marks, all_items)

                run_ids = marks.suggested | marks.confirmed
                written.update(WrittenWord(photo_index, word, run_id) for word, run_id in run_ids.items())
                remaining_words.update(
                    find_missing_items(run_ids, marks.get_removed_words(all_items) if all_items else ())
                )
                missing = _resolve_digests(marks.get_removed_words(new_items), marks, photo)
                # On a photo that had no keywords, copying a suggestion out of the branch confirms it too.
                moved = _find_moved_words([*missing, *(() if marks.was_tagged else marks.suggested)], file)
                removed.update(
                    WrittenWord(photo_index, word, run_id) for word, run_id in missing.items() if word not in moved
                )
                confirmed = photo.get_decided_words(DecisionType.MOVED, DecisionType.CONFIRMED)
                for word in {*moved, *moved.values()}.difference(confirmed):
                    result.decisions[photo_index, word] = DecisionType.MOVED
    _classify_removals(removed, written, remaining_words, result)
    return result


def _find_removed_items(file: PhotoFile, location: PacketLocation, marks: Marks) -> Fields:
    """An application that created a sidecar from this packet saves its edits there, so that sidecar's fields win."""
    locations = list(file.layers)
    fields = file.layers[location].fields
    for upper_location in locations[locations.index(location) + 1 :]:
        upper_layer = file.layers[upper_location]
        if upper_layer.is_marked and not upper_layer.marks:
            fields = fields | upper_layer.fields
    return marks.find_removed_items(
        fields, get_human_keywords(file.layers[location].effective_fields) if marks.confirmed else []
    )


def _resolve_digests(run_ids: dict[str, str], marks: Marks, photo: Photo) -> dict[str, str]:
    """Key run ids by word. The marks hold confirmed words as digests, so their text comes from the decisions."""
    words = {word: word for word in marks.suggested}
    words |= {hash_item(word): word for word in photo.get_decided_words(DecisionType.CONFIRMED)}
    return {words[name]: run_id for name, run_id in run_ids.items() if name in words}


def _find_moved_words(words: list[str], file: PhotoFile) -> dict[str, str]:
    """Map each of ``words`` to the file's human keyword with the same last level, if there is one."""
    keywords = {get_keyword_key(get_leaf(keyword)): keyword for keyword in file.file_keywords}
    return {word: keywords[key] for word in words if (key := get_keyword_key(get_leaf(word))) in keywords}


def _classify_removals(
    removed: set[WrittenWord], written: set[WrittenWord], remaining_words: set[str], result: ReconciliationResult
) -> None:
    """Add each removed word to ``result`` as overwritten, muted or rejected.

    A word is muted if it was removed from all its photos. A run was overwritten if more than half of its words were
    removed, from more than one photo. Both need ``_MIN_BULK_REMOVALS`` removals.
    """
    removal_counts = Counter(item.word for item in removed)
    muted = {word for word, count in removal_counts.items() if count >= _MIN_BULK_REMOVALS} - remaining_words
    run_sizes, removed_by_run = Counter(item.run_id for item in written), defaultdict(list)
    for item in sorted(removed):
        removed_by_run[item.run_id].append(item)

    overwritten_photos = set[int]()
    for run_id, items in removed_by_run.items():
        # One muted word may be most of a run, so the commonest one is left out of both counts.
        muted_word = max(
            (item.word for item in items if item.word in muted), key=removal_counts.__getitem__, default=""
        )
        muted_count = sum(item.word == muted_word for item in items)
        is_majority = 2 * (len(items) - muted_count) > run_sizes[run_id] - muted_count
        photo_indices = {item.photo_index for item in items}
        if is_majority and len(items) >= _MIN_BULK_REMOVALS and len(photo_indices) > 1:
            overwritten_photos |= photo_indices
    for item in sorted(removed):
        if item.photo_index in overwritten_photos:
            result.overwritten.append(item)
        else:
            decision = DecisionType.MUTED if item.word in muted else DecisionType.REJECTED
            result.decisions.setdefault((item.photo_index, item.word), decision)
