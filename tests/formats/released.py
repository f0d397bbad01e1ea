"""Load the fixtures of the released version, and read results through public interfaces only."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing, redirect_stdout
from io import StringIO
from pathlib import Path
from unittest.mock import patch
from xml.etree import ElementTree

from PIL import Image

from tagsmith import Library
from tagsmith.cli import main

LIBRARY_DIRECTORY = Path(__file__).parents[1] / "released" / "library-2"
OUTPUT_DIRECTORY = Path(__file__).parents[1] / "released" / "outputs"
ORIGINAL_ROOT = b"/srv/photos"

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def copy_library(directory, *, rewrite_paths=True, reporter=None):
    """Copy the fixture into ``directory``. Without ``rewrite_paths``, the catalog sees a library that has moved."""
    root = shutil.copytree(LIBRARY_DIRECTORY / "photos", directory.resolve() / "photos")
    catalog_directory = directory / "released-catalog"
    catalog_directory.mkdir()
    shutil.copy(LIBRARY_DIRECTORY / "catalog.sqlite", catalog_directory)
    if rewrite_paths:
        with closing(sqlite3.connect(catalog_directory / "catalog.sqlite")) as connection, connection:
            connection.create_function("rewrite_path", 1, lambda path: bytes(root) + path.removeprefix(ORIGINAL_ROOT))
            for table, column in ("libraries", "root"), ("files", "path"), ("ledger", "path"):
                connection.execute(f"UPDATE {table} SET {column} = rewrite_path({column})")
    return Library(root, catalog=catalog_directory, reporter=reporter)


def query_catalog(catalog_directory, query):
    uri = (catalog_directory / "catalog.sqlite").as_uri()
    with closing(sqlite3.connect(f"{uri}?mode=ro", uri=True)) as connection:
        return connection.execute(query).fetchall()


def run_command(*arguments):
    """Run the command's entry point in this process, and return its standard output."""
    with patch.object(sys, "argv", ["tagsmith", *map(str, arguments)]), redirect_stdout(StringIO()) as output:
        try:
            main()
        except SystemExit as error:
            if error.code:
                raise AssertionError(f"tagsmith {arguments} exited with {error.code!r}") from error
    return output.getvalue()


def read_xmp_properties(root):
    """Return the values of each XMP property, by qualified name, for every file under ``root``."""
    paths = sorted(path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): _parse_packet(_read_packet(path)) for path in paths}


def _read_packet(path):
    if path.suffix == ".xmp":
        return path.read_bytes()
    with Image.open(path) as image:
        return image.info.get("xmp")


def _parse_packet(packet):
    properties = {}
    for description in ElementTree.fromstring(packet).iter(f"{_RDF}Description") if packet else ():
        properties |= {name: [value] for name, value in description.attrib.items() if name != f"{_RDF}about"}
        for element in description:
            is_array = len(element) > 0
            properties[element.tag] = [item.text for item in element.iter(f"{_RDF}li")] if is_array else [element.text]
    return properties
