"""Items: the entries of an XMP keyword field, and list operations on them.

One keyword is a different item in every field:

=========================== =================== ==================================
field                       ``Animals|Dog``     the same word as a suggestion
=========================== =================== ==================================
``lr:hierarchicalSubject``  ``Animals|Dog``     ``tagsmith|Animals|Dog``
``digiKam:TagsList``        ``Animals/Dog``     ``tagsmith/Animals/Dog``
``dc:subject``              ``Dog``             ``tagsmith``, ``Animals``, ``Dog``
=========================== =================== ==================================

Applications change an item's case, Unicode form, whitespace or separator when they save it, so items are compared by
``hash_item``. A digest compares equal to its item, which lets the marks refer to a keyword without disclosing it.
Users' files store these digests: their input and format must not change.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from tagsmith.keywords.human_keywords import BRANCH, convert_slashes_to_levels
from tagsmith.keywords.paths import SEPARATOR, get_keyword_key, get_leaf, split_levels
from tagsmith.keywords.xmp import SUBJECT, TAGS_LIST, remove_invalid_characters

_DIGEST_PREFIX = "sha:"
_DIGEST_HEX_DIGITS = 12
_CACHE_SIZE = 1 << 16


def format_item(keyword: str, field_name: str) -> str:
    """Return the item that represents ``keyword`` in the field ``field_name``."""
    if field_name == SUBJECT:
        keyword = get_leaf(keyword)
    elif field_name == TAGS_LIST:
        keyword = keyword.replace(SEPARATOR, "/")
    return remove_invalid_characters(keyword)


def format_suggestion_items(word: str, field_name: str, *, under_branch: bool) -> list[str]:
    """Return the items that a suggestion of ``word`` adds to a field. The last item represents the word itself.

    ``dc:subject`` receives one item per level, as it does from applications. The other fields receive one item.

    Args:
        word: The suggested keyword path.
        field_name: One of ``KEYWORD_FIELDS``.
        under_branch: Whether to prefix the path with the ``tagsmith`` level.
    """
    path = f"{BRANCH}{SEPARATOR}{word}" if under_branch else word
    return [format_item(part, field_name) for part in (split_levels(path) if field_name == SUBJECT else [path])]


def is_under_branch(item: str) -> bool:
    """Return whether ``item`` is a path below ``tagsmith``, with either separator."""
    return item.strip().startswith((f"{BRANCH}{SEPARATOR}", f"{BRANCH}/"))


@lru_cache(maxsize=_CACHE_SIZE)
def hash_item(item: str) -> str:
    """Return a digest of ``item`` that ignores case, Unicode form, redundant whitespace and the choice of separator.

    The function is idempotent, so a digest can replace its item in any comparison.
    """
    if item.startswith(_DIGEST_PREFIX):
        return item
    return hash_text(get_keyword_key(convert_slashes_to_levels(item)) or item)


def hash_text(text: str) -> str:
    """Return the first 48 bits of the SHA-256 of the exact ``text``, as ``sha:`` and 12 hexadecimal digits."""
    return _DIGEST_PREFIX + hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:_DIGEST_HEX_DIGITS]


def find_missing_items(expected_items: Iterable[str], present_items: Iterable[str]) -> list[str]:
    """Return the distinct non-blank ``expected_items`` that are not in ``present_items``, in order.

    This is a set difference. Either argument may contain digests.
    """
    seen_digests, missing_items = set(map(hash_item, present_items)), []
    for item in expected_items:
        if item.strip() and hash_item(item) not in seen_digests:
            seen_digests.add(hash_item(item))
            missing_items.append(item)
    return missing_items


def remove_items(items: list[str], items_to_remove: list[str]) -> list[str]:
    """Return ``items`` without one occurrence of every entry of ``items_to_remove``.

    This is a multiset difference. Either argument may contain digests. The last occurrence is removed first, because
    tagsmith appends its items after the user's.
    """
    if not items_to_remove:
        return items
    removal_counts, remaining_items = Counter(map(hash_item, items_to_remove)), []
    for item in reversed(items):
        removal_counts[hash_item(item)] -= 1
        if removal_counts[hash_item(item)] < 0:
            remaining_items.append(item)
    return remaining_items[::-1]
