"""Read-only access to the tags in a digiKam database."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from tagsmith.errors import TagsmithError
from tagsmith.keywords.human_keywords import get_human_keywords
from tagsmith.keywords.paths import get_leaf
from tagsmith.keywords.tables import KeywordTable, TableRow
from tagsmith.keywords.xmp import HIERARCHY

# One row per image and tag: the image ID, the file path, the tag path, and whether the tag is a person. The limit on
# the path length ends the recursion if the tag tree has a cycle.
_IMAGE_TAGS_QUERY = """
WITH RECURSIVE paths(id, path) AS (
    SELECT id, name FROM Tags WHERE pid = 0 AND id != 0 AND name != '_Digikam_Internal_Tags_'
    UNION SELECT Tags.id, path || '|' || name FROM Tags JOIN paths ON pid = paths.id WHERE length(path) < 1000
)
SELECT Images.id, coalesce(specificPath, '') || relativePath || '/' || Images.name, path,
    EXISTS (SELECT 1 FROM TagProperties WHERE tagid = paths.id AND property = 'person')
FROM ImageTags JOIN paths ON paths.id = tagid JOIN Images ON Images.id = imageid
    JOIN Albums ON Albums.id = album JOIN AlbumRoots ON AlbumRoots.id = albumRoot
WHERE Images.status = 1 AND tagid NOT IN (
    SELECT tagid FROM TagProperties WHERE property IN ('unknownPerson', 'unconfirmedPerson', 'ignoredPerson')
)
ORDER BY Images.id, path
"""


def read_digikam(path: Path) -> tuple[KeywordTable, set[str]]:
    """Return a table with one row per tagged image, and the names of the tags that are people.

    A row's ``line_number`` is digiKam's image ID.

    Args:
        path: ``digikam4.db``, or the directory that contains it.
    """
    path = path / "digikam4.db" if path.is_dir() else path
    if not path.is_file():
        raise TagsmithError(f"{path} is not a source of keywords: expected 'folders', 'txt' or digiKam's digikam4.db")
    # If there is no journal, even a read-only connection would create files in the user's directory.
    is_in_use = any(path.with_name(path.name + suffix).exists() for suffix in ("-wal", "-journal"))
    uri = f"{path.absolute().as_uri()}?{'mode=ro' if is_in_use else 'immutable=1'}"
    tags_by_image, person_names = defaultdict(list), set()
    try:
        with closing(sqlite3.connect(uri, uri=True)) as connection:
            for image_id, file, tag, is_person in connection.execute(_IMAGE_TAGS_QUERY):
                tags_by_image[image_id, file].append(tag)
                if is_person:
                    person_names.add(get_leaf(tag))
    except sqlite3.Error as error:
        raise TagsmithError(f"cannot read {path} as a digiKam database: {error}") from error
    rows = (
        TableRow(image_id, file, get_human_keywords({HIERARCHY: tags}))
        for (image_id, file), tags in tags_by_image.items()
    )
    return KeywordTable(path, [row for row in rows if row.keywords]), person_names
