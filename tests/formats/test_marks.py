"""The JSON text of the XMP property tagsmith:Marks."""

import json

import pytest

from tagsmith import TagsmithError
from tagsmith.keywords.marks import Marks
from tests.formats.released import LIBRARY_DIRECTORY, query_catalog, read_xmp_properties

STORED_TEXTS = {
    file: values[0]
    for file, properties in read_xmp_properties(LIBRARY_DIRECTORY / "photos").items()
    for name, values in properties.items()
    if name.endswith("}Marks")
}
STORED_KEYS = [
    "suggested",
    "confirmed",
    "added",
    "carried",
    "hidden",
    "copies",
    "created",
    "is_new",
    "is_plain",
    "was_tagged",
    "photo",
]


def test_fixture_covers_every_key():
    assert {key for text in STORED_TEXTS.values() for key in json.loads(text)} == {"version", *STORED_KEYS}
    ledger_texts = [text for (text,) in query_catalog(LIBRARY_DIRECTORY, "SELECT marks FROM ledger")]
    assert sorted(ledger_texts) == sorted(STORED_TEXTS.values())


@pytest.mark.parametrize("text", STORED_TEXTS.values(), ids=STORED_TEXTS)
def test_stored_text_round_trips_exactly(text):
    assert Marks.from_json(text).to_json() == text


def test_default_values_are_omitted():
    assert Marks().to_json() == '{"version":1}'
    assert Marks.from_json('{"version":1}') == Marks()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "{}",
        '{"version":"1"}',
        '{"version":1,"unknown":true}',
        '{"version":1,"suggested":{"dog":1}}',
        '{"version":1,"added":{"dc:subject":[1]}}',
        '{"version":1,"created":[1]}',
        *(json.dumps({"version": 1, key: 1}) for key in STORED_KEYS),
    ],
)
def test_invalid_text_is_rejected(text):
    with pytest.raises(TagsmithError, match="damaged"):
        Marks.from_json(text)


def test_newer_version_is_rejected():
    with pytest.raises(TagsmithError, match="newer"):
        Marks.from_json('{"version":2,"unknown":true}')
