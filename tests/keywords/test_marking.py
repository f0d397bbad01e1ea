"""Writing, reading and undoing suggestions on in-memory packets."""

import random
from dataclasses import replace

import pytest
from lxml import etree

from tagsmith.keywords.human_keywords import get_human_keywords
from tagsmith.keywords.marking import TargetKeywords, build_marked_fields, build_unmarked_fields
from tagsmith.keywords.packet import Packet
from tagsmith.keywords.paths import get_keyword_key, get_leaf
from tagsmith.keywords.precedence import build_layers, read_marks
from tagsmith.keywords.xmp import HIERARCHY, KEYWORD_FIELDS, SUBJECT, TAGS_LIST, read_packet_fields
from tests.builders import make_packet, make_random_keywords


def build_sidecar_layer(sidecar, embedded_fields):
    fields = read_packet_fields(sidecar)
    marks = read_marks(fields)
    return build_layers({"photo": embedded_fields, "long": fields}, {"long": marks} if marks else {})["long"]


def update_packet(content, fields):
    packet = Packet(content)
    packet.update(fields)
    return packet.serialize()


def write_target(sidecar, embedded_fields, target):
    layer = build_sidecar_layer(sidecar, embedded_fields)
    return update_packet(sidecar, build_marked_fields(layer, target, is_new=False))


def make_random_fields(rng):
    """Return a random subset of the keyword fields, all with the same random keywords."""
    keywords = make_random_keywords(rng, rng.randrange(3))
    fields = {
        SUBJECT: [level for word in keywords for level in rng.choice([word.split("|"), [get_leaf(word)]])],
        HIERARCHY: keywords,
        TAGS_LIST: [word.replace("|", "/") for word in keywords],
    }
    return {name: fields[name] for name in KEYWORD_FIELDS if rng.random() < 0.5}


def get_leaf_key(keyword):
    return get_keyword_key(get_leaf(keyword))


def canonicalize_xml(content):
    return etree.canonicalize(content.decode(), with_comments=True, strip_text=True)


@pytest.mark.parametrize("seed", range(10))
def test_write_preserves_random_keywords_is_idempotent_and_can_be_undone(seed):
    rng = random.Random(seed)
    for _ in range(40):
        embedded_fields, sidecar_fields = make_random_fields(rng), make_random_fields(rng)
        sidecar = original_sidecar = make_packet(*(sidecar_fields.get(name) for name in KEYWORD_FIELDS))
        human_keywords = get_human_keywords(embedded_fields | sidecar_fields)
        leaf_keys = set(map(get_leaf_key, human_keywords))

        for run_id in "ab":
            words = [word for word in make_random_keywords(rng, 3) if get_leaf_key(word) not in leaf_keys]
            field_names = rng.choice([(SUBJECT, HIERARCHY), KEYWORD_FIELDS])
            target = TargetKeywords(words, run_id=run_id, field_names=field_names, is_plain=rng.random() < 0.5)
            sidecar = write_target(sidecar, embedded_fields, target)
            layer = build_sidecar_layer(sidecar, embedded_fields)

            assert get_human_keywords(layer.effective_fields) == human_keywords
            prefix = "" if target.is_plain else "tagsmith|"
            hierarchy_keys = set(map(get_keyword_key, layer.fields[HIERARCHY]))
            assert {get_keyword_key(prefix + word) for word in words} <= hierarchy_keys
            for name in (SUBJECT, HIERARCHY):  # an application that reads only this field still sees every keyword
                for leaf_key in leaf_keys:
                    assert any(leaf_key in get_keyword_key(item) for item in layer.fields[name])
            assert build_marked_fields(layer, replace(target, run_id="c"), is_new=False) == layer.fields
            assert layer.marks.find_removed_items(layer.fields, []) == {}

        restored_sidecar = update_packet(sidecar, build_unmarked_fields(layer))
        assert read_packet_fields(restored_sidecar) == read_packet_fields(original_sidecar)


def test_branch_identifies_suggestions_without_marks():
    content = write_target(make_packet(["beach", "Dog"]), {}, TargetKeywords(["Toys|Dog", "sky"]))
    layer = build_layers({"photo": read_packet_fields(content)}, {})["photo"]
    assert get_human_keywords(layer.effective_fields) == ["beach", "Dog"]
    assert build_unmarked_fields(layer) == {SUBJECT: ["beach", "Dog"], HIERARCHY: ["beach", "Dog"]}


@pytest.mark.parametrize("is_plain", [False, True])
def test_suggestions_propagated_to_a_lower_packet_are_not_human_keywords(is_plain):
    sidecar = write_target(make_packet(), {SUBJECT: ["beach"]}, TargetKeywords(["sky"], is_plain=is_plain))
    embedded_fields = {SUBJECT: read_packet_fields(sidecar)[SUBJECT]}
    assert "sky" in embedded_fields[SUBJECT]
    assert get_human_keywords(build_sidecar_layer(sidecar, embedded_fields).effective_fields) == ["beach"]


def test_flattened_export_has_no_human_keywords_before_or_after_write():
    embedded_fields = {SUBJECT: ["tagsmith", "zebra"]}
    sidecar = write_target(make_packet(), embedded_fields, TargetKeywords(["sky"]))
    assert get_human_keywords(embedded_fields) == []
    assert get_human_keywords(build_sidecar_layer(sidecar, embedded_fields).effective_fields) == []


def test_confirmed_word_is_a_human_keyword_and_remains_after_undo():
    embedded_fields = {SUBJECT: ["beach"]}
    sidecar = write_target(make_packet(), embedded_fields, TargetKeywords(["sky"], confirmed=["Pets|Dog"]))
    layer = build_sidecar_layer(sidecar, embedded_fields)
    assert get_human_keywords(layer.effective_fields) == ["Pets|Dog", "beach"]
    assert {name: set(items) for name, items in build_unmarked_fields(layer).items()} == {
        SUBJECT: {"Dog", "beach"},
        HIERARCHY: {"Pets|Dog", "beach"},
    }


def test_write_and_undo_preserve_unrelated_xml():
    unrelated_xml = '<!-- note --><q:Thing xmlns:q="urn:q/" q:a="1&#10;2"><![CDATA[<raw>]]></q:Thing>'
    original_sidecar = make_packet(["dog"], extra_xml=unrelated_xml)
    sidecar = write_target(original_sidecar, {}, TargetKeywords(["sky"]))
    restored_sidecar = update_packet(sidecar, build_unmarked_fields(build_sidecar_layer(sidecar, {})))
    assert canonicalize_xml(restored_sidecar) == canonicalize_xml(original_sidecar)


def test_invalid_xml_characters_are_removed():
    sidecar = write_target(make_packet(), {}, TargetKeywords(["a\x07b\udce9"]))
    assert read_packet_fields(sidecar)[HIERARCHY] == ["tagsmith|ab"]
