"""Dividing photos into labeled and untagged ones, and filtering out the keywords that must not be learned."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tagsmith.keywords.human_keywords import is_under_people
from tagsmith.keywords.paths import (
    deduplicate_keywords,
    get_ancestors,
    get_keyword_key,
    get_leaf,
    remove_flat_duplicates,
)
from tagsmith.library.catalog.records import Photo
from tagsmith.reporting import Reporter, format_count

_MIN_UBIQUITOUS_FRACTION = 0.9
_MIN_UBIQUITOUS_PHOTOS = 5

# With fewer tagged photos than 1% of the library, clipped to this range, the keywords are probably in another catalog.
_ADVICE_TAGGED_RANGE = 5, 50
_SAVE_METADATA_ADVICE = (
    "Keywords that are only in another program's catalog cannot be seen. In Lightroom Classic, select the "
    "photos and choose Metadata > Save Metadata to Files. In digiKam, tick the tags under Settings > Configure "
    "digiKam > Metadata, then choose Album > Write Metadata to Files."
)


class Example(NamedTuple):
    """A photo's labels when it was collected. A later decision does not change them."""

    photo: Photo
    keywords: Sequence[str]  # those that are learned
    confirmed: Sequence[str]  # those of ``keywords`` that are confirmed suggestions
    rejected: Sequence[str]

    @property
    def is_keyworded(self) -> bool:
        return len(self.confirmed) < len(self.keywords)


@dataclass(frozen=True)
class Examples:
    """A library's photos as training data.

    Attributes:
        labeled: The photos with a keyword to learn or a rejected word.
        untagged: The photos with no keyword other than ubiquitous ones. One with a rejection is in ``labeled`` too.
        ubiquitous_keywords: Those on nearly every photo, such as the label of an import. They are not learned.
        person_names: The keywords that are not learned because they name people.
    """

    labeled: list[Example]
    untagged: list[Photo]
    ubiquitous_keywords: list[str]
    person_names: list[str]


def collect_examples(
    photos: list[Photo],
    reporter: Reporter,
    *,
    people: bool = False,
    requested_words: Iterable[str] = (),
    advise: bool = True,
) -> Examples:
    """Return the examples among ``photos``, and report their counts.

    Args:
        people: Whether to learn people's names, including those that are only on faces.
        requested_words: Words to learn even if they are people's names.
        advise: Whether to also report how to get more keywords learned.
    """
    keyword_lists = [photo.keywords for photo in photos]
    ubiquitous = _find_ubiquitous_keywords([photo.source_keywords for photo in photos])
    person_names = [] if people else _find_person_names(photos, keyword_lists, requested_words)
    ubiquitous_keys, name_keys = set(map(get_keyword_key, ubiquitous)), set(map(get_keyword_key, person_names))

    labeled, untagged = list[Example](), []
    for photo, keywords in zip(photos, keyword_lists, strict=True):
        informative = keywords and [word for word in keywords if get_keyword_key(word) not in ubiquitous_keys]
        if not informative:
            untagged.append(photo)
        if people:
            learned = remove_flat_duplicates(informative + [name for file in photo.files for name in file.face_names])
        else:
            learned = informative and [word for word in informative if get_keyword_key(word) not in name_keys]
        confirmed, rejected = (photo.filter_confirmed(learned), photo.rejected_words) if photo.decisions else ((), ())
        if learned or rejected:
            labeled.append(Example(photo, learned, confirmed, rejected))
    examples = Examples(labeled, untagged, ubiquitous, person_names)
    _report_examples(examples, len(photos), reporter, advise=advise)
    return examples


def _report_examples(examples: Examples, photo_count: int, reporter: Reporter, *, advise: bool) -> None:
    tagged_count = photo_count - len(examples.untagged)
    reporter.note(f"Found {format_count(photo_count, 'photo')}, {tagged_count:,} of them tagged.")
    if examples.ubiquitous_keywords:
        reporter.note(f"Ignoring what nearly every photo carries: {', '.join(examples.ubiquitous_keywords)}.")
    if advise and examples.person_names:
        count = format_count(len(examples.person_names), "name")
        reporter.note(f"Not learning {count} of people; --people learns them.")
    lowest, highest = _ADVICE_TAGGED_RANGE
    if advise and tagged_count < max(lowest, min(highest, photo_count / 100)):
        reporter.note(_SAVE_METADATA_ADVICE)


def _find_ubiquitous_keywords(keyword_lists: list[list[str]]) -> list[str]:
    words = [word for keywords in keyword_lists for word in keywords]
    counts = Counter(map(get_keyword_key, words))
    min_count = max(_MIN_UBIQUITOUS_PHOTOS, _MIN_UBIQUITOUS_FRACTION * len(keyword_lists))
    return deduplicate_keywords(word for word in dict.fromkeys(words) if counts[get_keyword_key(word)] >= min_count)


def _find_person_names(photos: list[Photo], keyword_lists: list[list[str]], requested: Iterable[str]) -> list[str]:
    """A name on any face is a name in every keyword. A name under ``People`` is also one as a flat keyword."""
    keywords = deduplicate_keywords(dict.fromkeys(word for words in keyword_lists for word in words))
    face_keys = {get_keyword_key(name) for photo in photos for file in photo.files for name in file.face_names}
    flat_keys = face_keys | {get_keyword_key(get_leaf(word)) for word in keywords if is_under_people(word)}
    requested_keys = set(map(get_keyword_key, requested))

    def is_excluded_name(word: str) -> bool:
        leaf_key = get_keyword_key(get_leaf(word))
        is_name = is_under_people(word) or leaf_key in (face_keys if get_ancestors(word) else flat_keys)
        return is_name and requested_keys.isdisjoint((get_keyword_key(word), leaf_key))

    return list(filter(is_excluded_name, keywords))
