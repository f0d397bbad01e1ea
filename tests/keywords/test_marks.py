"""Parsing and serializing the marks."""

import pytest

from tagsmith.errors import UnreadableFileError
from tagsmith.keywords.marks import Marks


def test_version_1_marks_round_trip():
    text = (
        '{"added":{"dc:subject":["sky"]},"carried":{"dc:subject":["a"]},"confirmed":{"b":"1"},'
        '"copies":{"xmp:Rating":["3"]},"created":["dc:subject"],"hidden":{"dc:subject":["c"]},"is_new":true,'
        '"is_plain":true,"photo":"00ff","suggested":{"sky":"1"},"version":1,"was_tagged":true}'
    )
    assert Marks.from_json(text).to_json() == text


@pytest.mark.parametrize(
    "text",
    ["", "[]", "{}", '{"version":1,"added":{"a":[1]}}', '{"version":1,"b":1}', "[" * 9999],
    ids=["empty", "not an object", "no version", "wrong value type", "unknown key", "deep nesting"],
)
def test_damaged_marks_are_rejected(text):
    with pytest.raises(UnreadableFileError, match="damaged"):
        Marks.from_json(text)


def test_marks_of_a_newer_version_are_rejected():
    with pytest.raises(UnreadableFileError, match=r"a newer tagsmith .*version 2"):
        Marks.from_json('{"version":2}')
