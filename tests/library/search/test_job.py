"""Searching a library by keyword, free text and example photo."""

import shutil

import numpy as np
import pytest

from tagsmith import Library, TagsmithError
from tagsmith.features.encoders.siglip import IMAGE_SIZE, REPOSITORY, REVISION
from tagsmith.photos.decode import decode_square
from tests.builders import write_jpeg
from tests.processes import parse_jsonl_by_file, run_tagsmith

TAGGED_CAT_FILES = ["tagged/chelsea0.jpg", "tagged/chelsea30.jpg", "tagged/chelsea60.jpg"]
CAT_FILES = [*TAGGED_CAT_FILES, "new/chelsea.jpg"]


def get_files(matches):
    return [match.file for match in matches]


@pytest.mark.parametrize("query", ["minka", "Haustiere", "haustiere|MINKA"])
def test_keyworded_photos_rank_first_and_scores_equal_suggest(album, query):
    matches = Library(album).search(query)
    assert get_files(matches[:4]) == CAT_FILES
    assert [match.score for match in matches[:3]] == [1, 1, 1]
    suggestions = Library(album).suggest(all=True, top=9999)
    expected_scores = {photo.file: dict(photo.tags)["Haustiere|Minka"] for photo in suggestions}
    assert {match.file: match.score for match in matches} == pytest.approx(expected_scores, abs=1e-5)


def test_photo_with_rejected_word_is_excluded(album):
    Library(album).decide("new/chelsea.jpg", "Haustiere|Minka", False)
    for query in ("minka", "haustiere"):
        files = get_files(Library(album).search(query, top=99))
        assert len(files) == 11
        assert "new/chelsea.jpg" not in files


def test_words_are_combined_and_excluded(album, sample_paths):
    write_jpeg(album / "both.jpg", sample_paths["page"], "Haustiere|Minka", "People|Ada")
    library = Library(album)
    assert get_files(library.search("minka ada", min_score=1)) == ["both.jpg"]
    assert sorted(get_files(library.search("minka -ada", min_score=1))) == TAGGED_CAT_FILES
    for query, excluded_sample, included_file in (
        ("-minka", "chelsea", "tagged/rocket0.jpg"),
        ("minka -espresso", "coffee", "tagged/chelsea0.jpg"),
    ):
        files = get_files(library.search(query, top=99))
        assert included_file in files
        assert [file for file in files if excluded_sample in file] == []


def test_person_name_matches_only_keyworded_photos_without_encoding(album, recording_reporter):
    write_jpeg(album / "ada.jpg", 0, "People|Ada")
    assert get_files(Library(album, reporter=recording_reporter).search("ada")) == ["ada.jpg"]
    assert "Encoding" not in recording_reporter.completed_counts


@pytest.mark.parametrize(
    ("query", "sample_name"), [("eine Tasse Kaffee", "coffee"), ("ракета", "rocket"), ("cat", "chelsea")]
)
def test_free_text_matches_in_any_language(album, query, sample_name):
    assert [sample_name in file for file in get_files(Library(album).search(query, top=4))] == [True] * 4


def test_free_text_ranking_matches_transformers(photo_directory, sample_paths, monkeypatch):
    transformers = pytest.importorskip("transformers", reason="needs the 'reference' extra")
    import torch

    monkeypatch.setenv("TAGSMITH_PRECISION", "exact")
    paths = [shutil.copy(path, photo_directory) for path in sample_paths.values()]
    query = "A machine for travelling"
    ranked_files = get_files(Library(photo_directory, catalog=photo_directory.parent / "exact").search(query))

    model = transformers.AutoModel.from_pretrained(REPOSITORY, revision=REVISION).requires_grad_(False)
    tokenizer = transformers.AutoTokenizer.from_pretrained(REPOSITORY, revision=REVISION)
    pixels = torch.tensor(np.array([decode_square(path, IMAGE_SIZE) for path in paths])).permute(0, 3, 1, 2) / 127.5 - 1
    tokens = tokenizer([query.lower()], padding="max_length", max_length=64, return_tensors="pt")
    logits = model(pixel_values=pixels, input_ids=tokens["input_ids"]).logits_per_text[0].tolist()
    logits_by_file = dict(zip((path.name for path in sample_paths.values()), logits, strict=True))
    assert len(ranked_files) == len(paths)
    assert np.diff([logits_by_file[file] for file in ranked_files]).max() < 0.05  # bf16 may reorder close logits


def test_like_accepts_library_photo_or_external_file(album, sample_paths):
    library = Library(album)
    assert sorted(get_files(library.search(like="new/chelsea.jpg", top=3))) == TAGGED_CAT_FILES
    files = get_files(library.search(like=album / "new/chelsea.jpg"))
    assert len(files) == 11
    assert "new/chelsea.jpg" not in files
    assert set(get_files(library.search(like=sample_paths["chelsea"], top=4))) == set(CAT_FILES)


def test_results_are_limited_to_subdirectory(album):
    Library(album).index()
    files = get_files(Library(album / "new").search("minka"))
    assert files[0] == "chelsea.jpg"
    assert sorted(files) == ["chelsea.jpg", "coffee.jpg", "rocket.jpg"]


@pytest.mark.parametrize(
    ("options", "message"),
    [({}, "nothing to search"), ({"like": "no.jpg"}, "no such photo"), ({"like": __file__}, "not an image")],
)
def test_invalid_search_is_rejected(album, options, message):
    with pytest.raises(TagsmithError, match=message):
        Library(album).search(**options)


def test_command_accepts_exclusion_and_rejects_unknown_option(album):
    records = parse_jsonl_by_file(run_tagsmith("search", album, "minka", "-kw-17", "--top", 4, "--format", "jsonl"))
    assert list(records) == CAT_FILES
    assert records[CAT_FILES[0]].keys() == {"file", "score"}
    assert run_tagsmith("search", album, "minka", "--tpo", 4).returncode == 2
