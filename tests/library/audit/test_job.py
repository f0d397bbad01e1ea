"""Finding wrong, missing and disputed keywords."""

import shutil

import pytest

from tagsmith import Answer, Library
from tests.builders import CAPTURE_TIME, make_two_tone_image, write_jpeg
from tests.processes import parse_jsonl_by_file, run_tagsmith


@pytest.fixture(scope="module")
def library_template(tmp_path_factory):
    """Encoded photos, tagged with their two colours. ``00.jpg`` is red and green, but is tagged red and blue."""
    directory = tmp_path_factory.mktemp("audit")
    for index in range(36):
        image, colour_names = make_two_tone_image(index)
        write_jpeg(directory / f"photos/{index:02}.jpg", image, *(colour_names if index else ["red", "Blue"]))
    Library(directory / "photos", catalog=directory / "catalog").train()
    return directory


@pytest.fixture
def library(library_template, photo_directory, catalog_directory):
    """A copy of the template's photos and catalog, which the test may modify."""
    shutil.copytree(library_template / "catalog", catalog_directory)
    return Library(shutil.copytree(library_template / "photos", photo_directory, dirs_exist_ok=True))


def get_file_word_pairs(findings):
    return {(finding.file, finding.word) for finding in findings}


@pytest.mark.parametrize(("problem", "word"), [("wrong", "Blue"), ("missing", "green")])
def test_mislabeled_photo_ranks_first(library, problem, word):
    (finding,) = library.audit(problem=problem, top=1)
    assert (finding.file, finding.word, finding.problem) == ("00.jpg", word, problem)


def test_findings_are_sorted_and_default_threshold_is_one_half(library):
    findings = library.audit(top=20)
    scores = [finding.score for finding in findings]
    assert len(scores) == 20
    assert scores == sorted(scores, reverse=True)
    assert scores[0] >= 0.5 > scores[-1]
    assert library.audit() == [finding for finding in findings if finding.score >= 0.5]


def test_answered_findings_are_excluded_until_undo(library):
    answered_pairs = {("00.jpg", "Blue"), ("00.jpg", "green")}
    assert answered_pairs < get_file_word_pairs(library.audit(top=99))
    with library.review(builtin=False) as review:
        suspects = [review.audit(problem=problem, top=1)[0] for problem in ("wrong", "missing")]
        assert set(suspects) < set(review.audit())
        review.decide([Answer(suspect.photo.id, suspect.word, suspect.problem == "wrong") for suspect in suspects])

        remaining_suspects = {(suspect.photo.file, suspect.word) for suspect in review.audit()}
        for remaining_pairs in (remaining_suspects, get_file_word_pairs(library.audit(top=99))):
            assert remaining_pairs
            assert answered_pairs.isdisjoint(remaining_pairs)
        assert library.keywords()["00.jpg"] == ["red", "Blue"]

        review.undo()
        assert set(suspects) < set(review.audit())


def test_keyword_of_single_event_scores_below_default_threshold(library, photo_directory):
    for seed in range(4):
        write_jpeg(photo_directory / f"event{seed}.jpg", seed, "KW-17", capture_time=CAPTURE_TIME)
    scores = [finding.score for finding in library.audit(problem="wrong", min_score=0) if finding.word == "KW-17"]
    assert len(scores) == 4
    assert max(scores) < 0.5
    assert "KW-17" not in [finding.word for finding in library.audit(problem="wrong")]


def test_command_prints_same_finding_as_library(library, photo_directory):
    finding, second_finding = library.audit(problem="wrong", top=2)
    result = run_tagsmith("audit", photo_directory, "--problem", "wrong", "--top", 1, "--format", "jsonl")
    (record,) = parse_jsonl_by_file(result).values()
    expected_score = pytest.approx(finding.score, abs=1e-3)
    assert record == {"file": "00.jpg", "word": "Blue", "problem": "wrong", "score": expected_score}
    assert 3 * second_finding.score < record["score"] <= 1


def test_library_without_keywords_has_no_findings_and_is_not_encoded(photo_directory, recording_reporter):
    write_jpeg(photo_directory / "a.jpg", 0)
    assert Library(photo_directory, reporter=recording_reporter).audit() == []
    assert "Encoding" not in recording_reporter.completed_counts


def test_disputed_lists_undecided_words_of_untagged_photos(photo_directory):
    for index in range(30):
        image, colour_names = make_two_tone_image(index)
        write_jpeg(photo_directory / f"{index:02}.jpg", image, *(colour_names if index < 24 else []))
    library = Library(photo_directory)
    findings = library.audit(problem="disputed", top=5)
    assert [finding.problem for finding in findings] == ["disputed"] * 5
    assert min(finding.file for finding in findings) >= "24.jpg"
    first, second = findings[:2]
    assert 1 >= first.score >= second.score > 0

    library.decide(first.file, first.word, False)
    remaining_pairs = get_file_word_pairs(library.audit(problem="disputed", top=99))
    assert (second.file, second.word) in remaining_pairs
    assert (first.file, first.word) not in remaining_pairs
