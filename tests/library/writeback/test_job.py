"""``write`` and ``undo`` on sidecars."""

import json
import random
import shutil

import pytest

from tagsmith import Library, TagsmithError
from tests.builders import CAPTURE_TIME, make_packet, make_random_image, make_random_keywords, write_dng, write_jpeg
from tests.processes import parse_jsonl_by_file, run_tagsmith
from tests.writeback import (
    edit_like_application,
    make_constant_tagger,
    read_directory,
    read_fields,
    read_hierarchy,
    write_words,
)


def read_values(exiftool, path, *tag_names):
    (record,) = json.loads(exiftool("-json", *(f"-{name}" for name in tag_names), path))
    return [record.get(name) for name in tag_names]


def test_new_sidecar_copies_embedded_metadata_and_undo_deletes_it(photo_directory, exiftool):
    path = write_jpeg(photo_directory / "a.JPG", 0)
    exiftool("-IPTC:Keywords=été", "-XPKeywords=sea", "-XMP:Rating=4", "-IPTC:Caption-Abstract=Two\nlines", path)
    before = read_directory(photo_directory)
    (change,) = write_words(photo_directory, "Animals|Dog").changes
    assert (change.file, change.target, change.action) == ("a.JPG", "a.JPG.xmp", "created")
    sidecar = photo_directory / "a.JPG.xmp"
    assert read_values(exiftool, sidecar, "Subject", "HierarchicalSubject", "Rating", "Description") == [
        ["été", "sea", "tagsmith", "Animals", "Dog"],
        ["été", "sea", "tagsmith|Animals|Dog"],
        4,
        "Two\nlines",
    ]
    assert Library(photo_directory).keywords() == {"a.JPG": ["été", "sea"]}
    assert [change.action for change in Library(photo_directory).undo().changes] == ["deleted"]
    assert read_directory(photo_directory) == before


def test_marks_do_not_contain_user_text(photo_directory, exiftool):
    exiftool("-XMP:Description=private caption", write_jpeg(photo_directory / "a.jpg", 0, "private keyword"))
    Library(photo_directory).decide("a.jpg", "private decision", True)
    write_words(photo_directory, "sky")
    marks, subject = read_values(exiftool, photo_directory / "a.jpg.xmp", "Marks", "Subject")
    assert "sky" in marks
    assert "private" not in marks
    assert "private decision" in subject


def test_later_embedded_changes_replace_copied_values(photo_directory, exiftool):
    path, sidecar = write_jpeg(photo_directory / "a.jpg", 0, "old", "retained"), photo_directory / "a.jpg.xmp"
    exiftool("-XMP:Rating=4", "-XMP:Description=first", path)
    write_words(photo_directory, "sky")
    exiftool("-XMP:Description=edited", sidecar)
    exiftool("-XMP:Subject-=old", "-XMP:Subject+=new", "-XMP:Rating=2", "-XMP:Description=second", path)
    assert Library(photo_directory).keywords() == {"a.jpg": ["new", "retained"]}
    write_words(photo_directory, "sky")
    assert set(read_hierarchy(sidecar)) == {"retained", "new", "tagsmith|sky"}
    assert read_values(exiftool, sidecar, "Rating", "Description") == [2, "edited"]


def test_sidecar_edits_persist_through_write_and_undo(photo_directory):
    write_jpeg(photo_directory / "a.jpg", 0, "wrong", "retained")
    sidecar, expected = photo_directory / "a.jpg.xmp", {"retained", "Trips|Rome"}
    write_words(photo_directory, "sky")
    edit_like_application(sidecar, delete=["wrong"], add=["Trips|Rome"])
    assert set(Library(photo_directory).keywords()["a.jpg"]) == expected
    write_words(photo_directory, "sea")
    assert set(Library(photo_directory).keywords()["a.jpg"]) == expected
    Library(photo_directory).undo()
    assert set(Library(photo_directory).keywords()["a.jpg"]) == expected
    assert set(read_hierarchy(sidecar)) == expected
    assert b"tagsmith" not in sidecar.read_bytes()


def test_undo_preserves_sidecar_with_added_property_and_its_copied_keywords(photo_directory, exiftool):
    write_jpeg(photo_directory / "a.jpg", 0, "dog")
    sidecar = photo_directory / "a.jpg.xmp"
    write_words(photo_directory, "sky")
    exiftool("-XMP:City=Rome", sidecar)
    Library(photo_directory).undo()
    assert read_values(exiftool, sidecar, "City", "Subject", "HierarchicalSubject") == ["Rome", "dog", "dog"]


def test_repeated_write_updates_only_suggestions(photo_directory):
    write_jpeg(photo_directory / "a.jpg", 0)
    sidecar = photo_directory / "a.xmp"
    sidecar.write_bytes(make_packet(["dog"], ["auto|tree", "dog"], ["dog"]))
    write_words(photo_directory, "sky", "sea")
    before, modification_time = read_directory(photo_directory), sidecar.stat().st_mtime_ns
    assert write_words(photo_directory, "sky", "sea").changes == []
    assert read_directory(photo_directory) == before
    assert sidecar.stat().st_mtime_ns == modification_time

    write_words(photo_directory, "sea", "DOG", "sand")
    assert read_hierarchy(sidecar) == ["auto|tree", "dog", "tagsmith|sea", "tagsmith|sand"]
    assert "tagsmith/sand" in read_fields(sidecar)["digiKam:TagsList"]
    assert sorted(read_directory(photo_directory)) == ["a.jpg", "a.xmp"]
    assert Library(photo_directory).rejections() == []


def test_write_removes_suggestions_from_newly_tagged_photo(photo_directory):
    write_jpeg(photo_directory / "a.jpg", 0)
    write_jpeg(photo_directory / "b.jpg", 1, "old")
    write_words(photo_directory, "sky")
    edit_like_application(photo_directory / "a.jpg.xmp", add=["new"])
    write_words(photo_directory, "sky", all=False)
    assert read_hierarchy(photo_directory / "a.jpg.xmp") == ["new"]
    assert read_hierarchy(photo_directory / "b.jpg.xmp") == ["old", "tagsmith|sky"]


@pytest.mark.parametrize(
    ("app", "sidecar_name", "tags_list", "advice"),
    [
        ("Lightroom", "a.xmp", None, "--embed"),
        ("darktable", "a.jpg.xmp", None, "overwrites"),
        ("digikam", "a.jpg.xmp", ["dog", "tagsmith/sky"], "first"),
    ],
)
def test_app_selects_sidecar_name_fields_and_advice(
    photo_directory, recording_reporter, app, sidecar_name, tags_list, advice
):
    write_jpeg(photo_directory / "a.jpg", 0, "dog")
    write_words(photo_directory, "sky", app=app, reporter=recording_reporter)
    assert read_fields(photo_directory / sidecar_name).get("digiKam:TagsList") == tags_list
    assert advice in recording_reporter.text


def test_write_rejects_unknown_app(photo_directory):
    write_jpeg(photo_directory / "a.jpg", 0, "dog")
    with pytest.raises(TagsmithError, match="no application 'paint'"):
        write_words(photo_directory, "sky", app="paint")


def test_only_files_of_same_photo_share_short_sidecar(photo_directory):
    write_dng(photo_directory / "pair.dng", make_random_image(0), capture_time=CAPTURE_TIME)
    write_jpeg(photo_directory / "pair.jpg", 0, capture_time=CAPTURE_TIME)
    write_dng(photo_directory / "tagged.dng", make_random_image(1), capture_time=CAPTURE_TIME)
    write_jpeg(photo_directory / "tagged.jpg", 1, "dog", capture_time=CAPTURE_TIME)
    write_dng(photo_directory / "unrelated.dng", make_random_image(2), capture_time=CAPTURE_TIME)
    write_jpeg(photo_directory / "unrelated.jpg", 3, "cat")
    before = read_directory(photo_directory)
    write_words(photo_directory, "sky", app="lightroom")
    assert {path.name: read_hierarchy(path) for path in photo_directory.glob("*.xmp")} == {
        "pair.xmp": ["tagsmith|sky"],
        "tagged.xmp": ["tagsmith|sky"],
        "tagged.jpg.xmp": ["dog", "tagsmith|sky"],
        "unrelated.dng.xmp": ["tagsmith|sky"],
        "unrelated.jpg.xmp": ["cat", "tagsmith|sky"],
    }
    assert write_words(photo_directory, "sky", app="lightroom").changes == []
    Library(photo_directory).undo()
    assert read_directory(photo_directory) == before


def test_undo_of_shared_sidecar_records_no_rejection(photo_directory):
    write_dng(photo_directory / "a.dng", make_random_image(0), capture_time=CAPTURE_TIME)
    write_jpeg(photo_directory / "a.jpg", 0, capture_time=CAPTURE_TIME)
    (photo_directory / "a.xmp").write_bytes(make_packet(["dog"]))
    assert len(write_words(photo_directory, "sky").changes) == 1
    assert len(Library(photo_directory).undo().changes) == 1
    assert Library(photo_directory).rejections() == []
    assert read_fields(photo_directory / "a.xmp") == {"dc:subject": ["dog"]}


def test_keywords_of_one_copy_are_not_written_to_another(photo_directory):
    write_jpeg(photo_directory / "a.jpg", 0, "private")
    write_jpeg(photo_directory / "copy.jpg", 0)
    write_words(photo_directory, "private", "sky")
    assert read_hierarchy(photo_directory / "copy.jpg.xmp") == ["tagsmith|sky"]


def test_write_and_undo_are_limited_to_subdirectory(photo_directory):
    write_jpeg(photo_directory / "a.jpg", 0)
    write_jpeg(photo_directory / "sub/b.jpg", 1)
    write_words(photo_directory, "sky")
    assert [change.target for change in write_words(photo_directory / "sub", "sea").changes] == ["b.jpg.xmp"]
    Library(photo_directory / "sub").undo()
    hierarchies = {path.name: read_hierarchy(path) for path in photo_directory.rglob("*.xmp")}
    assert hierarchies == {"a.jpg.xmp": ["tagsmith|sky"]}


@pytest.mark.parametrize("embed", [False, True])
@pytest.mark.parametrize("plain", [False, True])
def test_random_keywords_round_trip_through_write_and_undo(photo_directory, catalog_directory, exiftool, embed, plain):
    def read_hierarchies():
        records = json.loads(exiftool("-json", "-sep", "\t", "-HierarchicalSubject", photo_directory), parse_int=str)
        return [record["HierarchicalSubject"].split("\t") for record in records if "HierarchicalSubject" in record]

    rng = random.Random(2 * embed + plain)
    words = [f"{word}{index}7" for index, word in enumerate(make_random_keywords(rng, 5))]
    for index in range(4):
        flat_keywords = [word.replace("|", "") for word in make_random_keywords(rng, index)]
        write_jpeg(photo_directory / f"{index}.jpg", index, *flat_keywords)
    user_keywords = Library(photo_directory).keywords()
    assert list(user_keywords) == ["1.jpg", "2.jpg", "3.jpg"]

    write_words(photo_directory, *words, embed=embed, plain=plain)
    expected = words if plain else [f"tagsmith|{word}" for word in words]
    assert [hierarchy[-len(words) :] for hierarchy in read_hierarchies()] == [expected] * 4
    shutil.rmtree(catalog_directory)
    assert Library(photo_directory).keywords() == user_keywords
    assert len(Library(photo_directory).undo().changes) == 4
    assert read_hierarchies() == []
    assert Library(photo_directory).keywords() == user_keywords
    assert len(read_directory(photo_directory)) == 4


def test_commands_print_changes_and_dry_run_modifies_nothing(photo_directory, tmp_path):
    write_jpeg(photo_directory / "a.jpg", 0)
    make_constant_tagger("=sky").save(tmp_path / "model")
    arguments = "write", photo_directory, "--model", tmp_path / "model", "--top", 1
    assert run_tagsmith(*arguments, "--dry-run").stdout == "a.jpg.xmp  created; +tagsmith|=sky\n"
    assert list(read_directory(photo_directory)) == ["a.jpg"]
    assert "a.jpg,a.jpg.xmp,created,added,dc:subject,'=sky" in run_tagsmith(*arguments, "--format", "csv").stdout

    before = read_directory(photo_directory)
    record = parse_jsonl_by_file(run_tagsmith("undo", photo_directory, "--dry-run", "--format", "jsonl"))["a.jpg"]
    assert (record["action"], record["removed"]["dc:subject"]) == ("deleted", ["tagsmith", "=sky"])
    assert read_directory(photo_directory) == before
    assert "Changed 1 file." in run_tagsmith("undo", photo_directory).stderr
    assert list(read_directory(photo_directory)) == ["a.jpg"]
