"""Inferring decisions from the edits that other applications make to written suggestions."""

import json
import shutil
import subprocess

import pytest

from tagsmith import Library
from tagsmith.library.decisions.rejections import Rejection
from tests.builders import make_packet, make_two_tone_image, write_jpeg
from tests.writeback import edit_like_application, make_constant_tagger, read_hierarchy, write_words

WORDS = "sky", "sea", "Pets|Dog"


@pytest.fixture
def directory(photo_directory):
    """A directory of five untagged photos."""
    for seed in range(5):
        write_jpeg(photo_directory / f"{seed}.jpg", seed)
    return photo_directory


def suggest_words(directory, file="0.jpg"):
    """Return the first two of ``WORDS`` that are eligible for ``file``."""
    suggestions = Library(directory).suggest(all=True, model=make_constant_tagger(*WORDS), top=2)
    (tags,) = (photo.tags for photo in suggestions if photo.file == file)
    return [tag.word for tag in tags]


@pytest.mark.parametrize("options", [{}, {"plain": True}, {"embed": True}], ids=["default", "plain", "embed"])
def test_write_does_not_change_suggestions_even_without_catalog(photo_directory, catalog_directory, exiftool, options):
    for index in range(6):
        image, colour_names = make_two_tone_image(index)
        write_jpeg(photo_directory / f"{index}.jpg", image, *(colour_names if index < 4 else []))
    expected = list(Library(photo_directory).suggest(top=3))
    assert [len(photo.tags) for photo in expected] == [3, 3]
    assert [change.file for change in Library(photo_directory).write(top=3, **options).changes] == ["4.jpg", "5.jpg"]
    assert list(Library(photo_directory).suggest(top=3)) == expected
    shutil.rmtree(catalog_directory)
    assert list(Library(photo_directory).suggest(top=3)) == expected


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("lost_state", ["nothing", "marks", "catalog"])
def test_deleting_only_suggestion_rejects_it(directory, catalog_directory, plain, lost_state):
    write_words(directory, *WORDS, top=1, plain=plain)
    edit_like_application(directory / "0.jpg.xmp", delete=["sky", "tagsmith|sky"], drop_marks=lost_state == "marks")
    if lost_state == "catalog":
        shutil.rmtree(catalog_directory)
    assert Library(directory).rejections() == [Rejection("0.jpg", "sky")]
    write_words(directory, *WORDS, top=1, plain=plain)
    assert read_hierarchy(directory / "0.jpg.xmp") == ["sea" if plain else "tagsmith|sea"]

    moved = directory.rename(directory.with_name("moved"))
    assert suggest_words(moved) == ["sea", "Pets|Dog"]
    assert suggest_words(moved, "1.jpg") == ["sky", "sea"]


@pytest.mark.parametrize("exiftool_edit", ["-HierarchicalSubject-=tagsmith|sky", "-Subject-=sky"])
@pytest.mark.parametrize("embed", [False, True])
def test_deletion_from_one_field_is_reversible_rejection(directory, exiftool, exiftool_edit, embed):
    write_words(directory, *WORDS, embed=embed)
    exiftool(exiftool_edit, directory / ("0.jpg" if embed else "0.jpg.xmp"))
    library = Library(directory)
    assert library.keywords() == {}
    assert library.rejections(word="sea") == []
    assert library.rejections(photo="1.jpg") == []
    assert library.rejections(word="SKY", reverse=True) == [Rejection("0.jpg", "sky")]
    assert library.rejections() == []
    assert suggest_words(directory) == ["sky", "sea"]
    assert len(write_words(directory, *WORDS, embed=embed).changes) == 1


@pytest.mark.parametrize("keyword", ["Pets|Dog", "Family|Dog", "Dog"])
@pytest.mark.parametrize("delete", [["tagsmith|Pets|Dog"], []], ids=["moved", "copied"])
def test_suggestion_added_to_user_hierarchy_is_confirmed_and_others_remain(directory, keyword, delete):
    sidecar = directory / "0.jpg.xmp"
    write_words(directory, *WORDS)
    edit_like_application(sidecar, delete=delete, add=[keyword])
    assert Library(directory).keywords() == {"0.jpg": [keyword]}
    assert Library(directory).rejections() == []
    write_words(directory, *WORDS, all=False)
    assert read_hierarchy(sidecar) == ["tagsmith|sky", "tagsmith|sea", keyword]
    Library(directory).undo()
    assert read_hierarchy(sidecar) == [keyword]
    assert Library(directory).keywords() == {"0.jpg": [keyword]}


@pytest.mark.parametrize(
    ("remove_suggestions", "expects_warning"),
    [
        pytest.param(lambda path: path.write_bytes(make_packet()), True, id="replaced"),
        pytest.param(lambda path: edit_like_application(path, delete=read_hierarchy(path)), True, id="emptied"),
        pytest.param(lambda path: path.unlink(), False, id="deleted"),
    ],
)
def test_bulk_removal_of_suggestions_is_not_rejection(
    directory, recording_reporter, remove_suggestions, expects_warning
):
    write_words(directory, *WORDS)
    for sidecar in sorted(directory.glob("*.xmp"))[:4]:
        remove_suggestions(sidecar)
    assert Library(directory, reporter=recording_reporter).rejections() == []
    assert ("12 keywords that tagsmith wrote have vanished together" in recording_reporter.text) == expects_warning

    edit_like_application(directory / "4.jpg.xmp", delete=["tagsmith|sea"])
    write_words(directory, *WORDS)
    assert [len(read_hierarchy(path)) for path in sorted(directory.glob("*.xmp"))] == [3, 3, 3, 3, 2]


@pytest.mark.parametrize("top", [1, 3])
def test_word_deleted_everywhere_is_muted_and_adds_no_negatives(directory, top):
    write_jpeg(directory / "tagged.jpg", 9, "sky")
    write_jpeg(directory / "other.jpg", 8, "sea")
    library, training_options = Library(directory), {"method": "knn", "features": "blocks"}
    before = list(library.suggest(top=2, **training_options))
    write_words(directory, *WORDS, top=top, all=False)
    for sidecar in directory.glob("*.xmp"):
        edit_like_application(sidecar, delete=["tagsmith|sky"])
    assert library.rejections() == [Rejection(None, "sky")]
    write_jpeg(directory / "new.jpg", 7)
    assert suggest_words(directory, "new.jpg") == ["sea", "Pets|Dog"]
    assert library.train(**training_options).model.scorer_.exceptions_.nnz == 0

    library.rejections(reverse=True)
    assert list(library.suggest(top=2, **training_options))[:5] == before


def test_decisions_apply_in_library_without_tagged_photos(photo_directory, sample_paths):
    for name in ("chelsea", "coffee", "rocket"):
        write_jpeg(photo_directory / f"{name}.jpg", sample_paths[name])
    rocket_sidecar, cat_sidecar = photo_directory / "rocket.jpg.xmp", photo_directory / "chelsea.jpg.xmp"
    library = Library(photo_directory)
    library.write(top=2)
    rejected, confirmed = read_hierarchy(rocket_sidecar)[0], read_hierarchy(cat_sidecar)[0]
    edit_like_application(rocket_sidecar, delete=[rejected])
    library.write(top=2)
    edit_like_application(cat_sidecar, delete=[confirmed], add=[confirmed.removeprefix("tagsmith|")])
    suggested = {photo.file: [f"tagsmith|{tag.word}" for tag in photo.tags] for photo in library.suggest()}
    assert list(suggested) == ["coffee.jpg", "rocket.jpg"]
    assert suggested["coffee.jpg"]
    assert {rejected, confirmed}.isdisjoint(suggested["coffee.jpg"] + suggested["rocket.jpg"])


def test_decision_mainly_affects_score_of_its_own_word(photo_directory):
    def score_red():
        tags = {photo.file: photo.tags for photo in library.suggest(top=4, method="knn", features="blocks")}
        return dict(tags["query.jpg"])["red"]

    for index in range(12):
        image, colour_names = make_two_tone_image(index)
        write_jpeg(photo_directory / f"{index}.jpg", image, *colour_names)
    write_jpeg(photo_directory / "neighbour.jpg", make_two_tone_image(12)[0])
    write_jpeg(photo_directory / "query.jpg", make_two_tone_image(24)[0])
    library = Library(photo_directory)
    initial_score = score_red()
    library.decide("neighbour.jpg", "green", True)
    decrease_after_confirming_green = initial_score - score_red()
    library.decide("neighbour.jpg", "red", False)
    assert initial_score - score_red() > 2 * decrease_after_confirming_green + 0.05


def test_confirmed_word_is_written_to_each_copy_and_restored_after_overwrite(directory):
    shutil.copy(directory / "0.jpg", directory / "copy.jpg")
    Library(directory).decide("0.jpg", "Pets|Dog", True)
    for _ in range(2):
        write_words(directory, *WORDS, all=False)
        assert read_hierarchy(directory / "0.jpg.xmp") == read_hierarchy(directory / "copy.jpg.xmp") == ["Pets|Dog"]
        for sidecar in directory.glob("*.xmp"):
            sidecar.write_bytes(make_packet())

    write_words(directory, *WORDS, all=False)
    edit_like_application(directory / "0.jpg.xmp", delete=["Pets|Dog"])
    assert Library(directory).keywords() == {"copy.jpg": ["Pets|Dog"]}


def test_plain_suggestions_are_recognized_after_move_without_marks(directory):
    write_words(directory, *WORDS, plain=True)
    edit_like_application(directory / "0.jpg.xmp", drop_marks=True)
    moved = directory.rename(directory.with_name("moved"))
    assert Library(moved).keywords() == {}
    Library(moved).undo()
    assert list(moved.glob("*.xmp")) == []


@pytest.mark.skipif(not shutil.which("darktable-cli"), reason="needs the program darktable-cli")
@pytest.mark.parametrize("plain", [False, True])
def test_darktable_reads_sidecar_and_exported_suggestions_are_not_keywords(photo_directory, tmp_path, exiftool, plain):
    def run_darktable(*arguments, database=":memory:"):
        options = ["--core", "--configdir", tmp_path / "config", "--cachedir", tmp_path / "cache"]
        options += ["--library", database]
        if database != ":memory:":
            options += ["--conf", "write_sidecar_files=on import"]
        subprocess.run(["darktable-cli", *arguments, "--width", "64", *options], check=True, capture_output=True)

    path, sidecar = write_jpeg(photo_directory / "a.jpg", 0, "mine"), photo_directory / "a.jpg.xmp"
    run_darktable(path, tmp_path / "first.jpg")
    exiftool("-tagsFromFile", tmp_path / "first.jpg", "-XMP", sidecar)  # creates a sidecar with darktable's history
    assert b"darktable:history" in sidecar.read_bytes()

    write_words(photo_directory, "Animals|zebra", "Köln", *["Paris, Texas"] * (not plain), app="darktable", plain=plain)
    run_darktable(path, sidecar, photo_directory / "export.jpg")
    (exported,) = json.loads(exiftool("-json", "-Subject", photo_directory / "export.jpg"))
    assert {"mine", "zebra", "Köln"} <= set(exported["Subject"])
    run_darktable(path, sidecar, tmp_path / "second.jpg", database=tmp_path / "library.db")  # rewrites the sidecar
    if not plain:
        assert "tagsmith|Paris" in read_hierarchy(sidecar)  # darktable splits keywords at commas
    assert {word for words in Library(photo_directory).keywords().values() for word in words} == {"mine"}
    assert Library(photo_directory).rejections() == []
