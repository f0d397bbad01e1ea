"""Extracting the keywords and face names that a person assigned from a file's metadata fields."""

from tagsmith.keywords.paths import (
    SEPARATOR,
    deduplicate_keywords,
    get_keyword_key,
    normalize_keyword,
    remove_flat_duplicates,
    split_levels,
)
from tagsmith.keywords.xmp import HIERARCHY, PEOPLE, SUBJECT, TAGS_LIST, XP_KEYWORDS, Fields

BRANCH = "tagsmith"  # the root level of suggestions

# The root levels of machine-generated keywords. The match is case-sensitive: `Auto|BMW` is a German user's hierarchy.
_MACHINE_BRANCHES = frozenset({"auto", "darktable", "st", BRANCH})
_PEOPLE_LEVEL_KEYS = frozenset(
    {
        "people",
        "persons",
        "personen",
        "personnes",
        "personas",
        "persone",
        "pessoas",
        "personer",
        "osoby",
        "люди",
        "人物",
    }
)


def get_human_keywords(fields: Fields) -> list[str]:
    """Return the union of the keyword ``fields``, without flat duplicates or machine-generated keywords."""
    hierarchical_keywords, flat_keywords = get_hierarchical_and_flat_keywords(fields)
    machine_paths = [
        path
        for path in hierarchical_keywords + flat_keywords
        if SEPARATOR in path and split_levels(path)[0] in _MACHINE_BRANCHES
    ]
    machine_roots = {split_levels(path)[0] for path in machine_paths}
    excluded_flat_keywords = {level for path in machine_paths for level in split_levels(path)}
    if BRANCH in flat_keywords and BRANCH not in machine_roots:
        # An export flattened the branch, so no flat keyword can be distinguished from a suggestion.
        excluded_flat_keywords = set(flat_keywords)
        machine_roots.add(BRANCH)
    candidates = [path for path in hierarchical_keywords if path not in machine_roots]
    candidates += [keyword for keyword in flat_keywords if keyword not in excluded_flat_keywords]
    return remove_flat_duplicates(keyword for keyword in candidates if keyword not in machine_paths)


def get_hierarchical_and_flat_keywords(fields: Fields) -> tuple[list[str], list[str]]:
    """Return the normalized keywords of the hierarchical fields, and those of the flat fields."""
    flat_keywords = [normalize_keyword(item) for name in (SUBJECT, XP_KEYWORDS) for item in fields.get(name, [])]
    paths = [normalize_keyword(item) for item in fields.get(HIERARCHY, [])]
    # TagsList cannot escape a slash, so `Music/AC/DC` is ambiguous. An equivalent item of another field is preferred.
    known_keys = {convert_slashes_to_levels(get_keyword_key(keyword)) for keyword in paths or flat_keywords}
    tags_list_paths = map(convert_slashes_to_levels, fields.get(TAGS_LIST, []))
    paths += [path for path in tags_list_paths if get_keyword_key(path) not in known_keys]
    return paths, flat_keywords


def get_face_names(fields: Fields) -> list[str]:
    """Return the distinct names of the people in a photo, whether or not they are also keywords."""
    return deduplicate_keywords(fields.get(PEOPLE, []))


def is_under_people(keyword: str) -> bool:
    """Return whether ``keyword`` is below a ``People`` level, as ``Who|People|Marie Curie`` is."""
    return any(get_keyword_key(level) in _PEOPLE_LEVEL_KEYS for level in split_levels(keyword)[:-1])


def convert_slashes_to_levels(text: str) -> str:
    """Return ``text`` as a normalized keyword path in which every slash separates two levels."""
    return normalize_keyword(text.replace("/", SEPARATOR))
