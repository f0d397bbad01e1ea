"""Extracting human keywords and face names from XMP packets and sidecars."""

import random
import unicodedata

import pytest

from tagsmith.errors import UnreadableFileError
from tagsmith.keywords.human_keywords import get_face_names, get_human_keywords
from tagsmith.keywords.paths import get_keyword_key, remove_flat_duplicates, split_levels
from tagsmith.keywords.xmp import read_packet_fields, read_sidecar
from tests.builders import make_packet, make_region_xml


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"subject": ["animals", "DOG", "beach"], "hierarchy": ["Animals|Dog"]}, ["Animals|Dog", "beach"]),
        ({"subject": ["Dog"], "tags_list": ["Animals/Dog"]}, ["Animals|Dog"]),
        ({"hierarchy": ["Music|AC/DC"], "tags_list": ["Music/AC/DC"], "subject": ["AC/DC"]}, ["Music|AC/DC"]),
        ({"subject": ["b/w"], "tags_list": ["b/w"]}, ["b/w"]),
        ({"subject": ["Café", "cafe\u0301", "CAFÉ", "cafe"]}, ["Café", "cafe"]),
        ({"subject": ["Paris, Texas", "2019", "007", " a  b ", ""]}, ["Paris, Texas", "2019", "007", "a b"]),
        ({"hierarchy": [" A | B ||"]}, ["A|B"]),
        ({"subject": ["darktable", "format", "cr2", "Folk"], "hierarchy": ["darktable|format|cr2"]}, ["Folk"]),
        ({"subject": ["zebra"], "tags_list": ["auto/zebra"]}, []),
        ({"subject": ["st|tree", "tree", "st"]}, []),
        ({"subject": ["Auto"]}, ["Auto"]),
        ({"subject": ["auto"], "hierarchy": ["auto"]}, ["auto"]),
        ({"subject": ["Auto", "auto", "car"], "hierarchy": ["auto|car"]}, ["Auto"]),
        ({"hierarchy": ["Auto|BMW"]}, ["Auto|BMW"]),
        ({"subject": ["dog"], "hierarchy": ["auto|dog", "dog"]}, ["dog"]),
    ],
)
def test_fields_are_merged_without_duplicates_or_machine_keywords(fields, expected):
    assert get_human_keywords(read_packet_fields(make_packet(**fields))) == expected


def test_random_paths_round_trip_and_flat_duplicates_are_removed():
    rng = random.Random(0)

    def make_random_word():
        return "".join(rng.choices("aZé犬Ж,;/<&>\"'7", k=rng.randint(1, 6)))

    for _ in range(300):
        paths = remove_flat_duplicates("|".join(make_random_word() for _ in range(rng.randint(1, 3))) for _ in range(4))
        flat_items = [unicodedata.normalize("NFD", level.swapcase()) for path in paths for level in split_levels(path)]
        tags_list_items = [path.replace("|", "/") for path in paths]
        assert get_human_keywords(read_packet_fields(make_packet(flat_items, paths, tags_list_items))) == paths
        assert len(set(map(get_keyword_key, paths))) == len(paths)


def test_keywords_of_nested_descriptions_are_ignored():
    pantry = "<xmpMM:Pantry><rdf:Bag><rdf:li><rdf:Description dc:subject='stock'/></rdf:li></rdf:Bag></xmpMM:Pantry>"
    assert get_human_keywords(read_packet_fields(make_packet(["mine"], extra_xml=pantry))) == ["mine"]


@pytest.mark.parametrize(("region_type", "expected_names"), [("Face", ["Name A"]), ("Pet", [])])
def test_only_face_regions_give_face_names(region_type, expected_names):
    fields = read_packet_fields(make_packet(extra_xml=make_region_xml("Name A", region_type)))
    assert get_face_names(fields) == expected_names


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_sidecar_is_read_in_utf8_and_utf16(tmp_path, encoding):
    (tmp_path / "a.xmp").write_text(make_packet(["Schöne Wiese"]).decode() + "\n", encoding)
    assert get_human_keywords(read_sidecar(tmp_path / "a.xmp").fields) == ["Schöne Wiese"]


def test_external_entities_are_not_resolved(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'.encode()
    assert get_human_keywords(read_packet_fields(doctype + make_packet(["ok", "@"]).replace(b"@", b"&e;"))) == ["ok"]


def test_malformed_packet_is_rejected():
    with pytest.raises(UnreadableFileError, match="not valid XML"):
        read_packet_fields(make_packet(["dog"])[:-30])
