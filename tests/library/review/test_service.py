"""The ``Review`` API: browsing, answering, undoing and writing."""

import random
import shutil
from io import BytesIO

import pytest
from PIL import Image

from tagsmith import Answer, Library, TagsmithError
from tagsmith.errors import NotFoundError
from tagsmith.library.decisions.rejections import Decided
from tests.builders import write_jpeg
from tests.processes import parse_jsonl_by_file, run_tagsmith
from tests.writeback import read_directory, read_hierarchy

CAT_KEYWORD = "Haustiere|Minka"


@pytest.fixture
def review(album):
    with Library(album).review(builtin=False) as review:
        yield review


@pytest.fixture
def photo_ids(review):
    """The id of each photo, by file name."""
    return {card.file: card.id for card in review.search().photos}


def get_scores(review, query):
    return {card.file: card.score for card in review.search(query).photos}


def test_status_search_photo_and_picture_describe_album(review, photo_ids):
    status, cat_id = review.status(), photo_ids["new/chelsea.jpg"]
    assert (status.photos, status.encoded, status.tagged, status.ready, status.activity) == (12, 12, 9, True, "")
    assert [card.file for card in review.search(offset=1, limit=2).photos] == ["new/coffee.jpg", "new/rocket.jpg"]
    assert review.search(untagged=True).total == 3
    assert review.search("a cup of coffee", untagged=True).photos[0].file == "new/coffee.jpg"
    assert "chelsea" in review.search(like=cat_id).photos[0].file
    assert review.candidates("minka")[0].file == "new/chelsea.jpg"

    suggestion = review.photo(cat_id).suggestions[0]
    assert (suggestion.word, suggestion.likely) == (CAT_KEYWORD, True)
    assert [card.file.startswith("tagged/chelsea") for card in suggestion.examples] == [True] * 3
    assert Image.open(BytesIO(review.picture(cat_id, 100))).width == 100
    with pytest.raises(NotFoundError, match="no such photo"):
        review.picture("../../etc/passwd", 100)


def test_incremental_scores_match_refit_after_random_answers(album, review, photo_ids):
    rng, words = random.Random(0), [CAT_KEYWORD, "KW-17"]
    untagged_ids = [photo_id for file, photo_id in photo_ids.items() if file.startswith("new/")]
    for _ in range(12):
        review.decide([Answer(rng.choice(untagged_ids), rng.choice(words), rng.choice([True, False, None]))])
        review.search("minka")  # updates the scores after each answer
    review.undo()
    for word in words:
        expected_scores = {match.file: match.score for match in Library(album).search(word, builtin=False)}
        assert len(expected_scores) >= 9
        assert get_scores(review, word) == pytest.approx(expected_scores, abs=0.01)


def test_three_answers_train_new_word_with_unrelated_text(album, review, photo_ids):
    before, unanswered_cat_files = get_scores(review, "kw-17"), {"new/chelsea.jpg", "tagged/chelsea30.jpg"}
    assert len(before) == 12
    review.decide(
        [
            Answer(photo_ids["tagged/chelsea0.jpg"], "Apollo", True),
            Answer(photo_ids["tagged/rocket0.jpg"], "Apollo", False),
            Answer(photo_ids["tagged/chelsea60.jpg"], "apollo", True),
        ]
    )
    assert {card.file for card in review.candidates("Apollo", limit=2)} == unanswered_cat_files
    assert get_scores(review, "kw-17") == before
    assert review.words() == ["Apollo", CAT_KEYWORD, "KW-17", "打ち上げ"]
    assert Library(album).search("apollo")[3].file in unanswered_cat_files


def test_undo_restores_previous_decision(album, review, photo_ids):
    photo_id = photo_ids["new/coffee.jpg"]
    review.decide([Answer(photo_id, CAT_KEYWORD, False)])
    review.decide([Answer(photo_id, "minka", True), Answer(photo_id, "cup", True)])
    assert Library(album).decisions() == {"new/coffee.jpg": Decided([CAT_KEYWORD, "cup"], [])}
    assert [answer.word for answer in review.undo()] == [CAT_KEYWORD, "cup"]
    assert Library(album).decisions() == {"new/coffee.jpg": Decided([], [CAT_KEYWORD])}
    assert "cup" not in review.words()
    review.undo()
    assert review.undo() == []
    assert not review.status().can_undo
    assert Library(album).decisions() == {}


@pytest.mark.parametrize(
    ("file", "word", "error_type", "message"),
    [
        (None, "cup", NotFoundError, "there is no such photo"),
        ("new/rocket.jpg", " | ", TagsmithError, "a keyword cannot be empty"),
    ],
    ids=["unknown-photo", "empty-word"],
)
def test_step_with_invalid_answer_saves_nothing(album, review, photo_ids, file, word, error_type, message):
    invalid_answer = Answer(photo_ids[file] if file else "unknown", word, True)
    with pytest.raises(error_type, match=message):
        review.decide([Answer(photo_ids["new/coffee.jpg"], "cup", True), invalid_answer])
    assert Library(album).decisions() == {}
    assert review.status().decisions == 0


def test_catalog_error_leaves_state_unchanged(review, photo_ids, catalog_directory):
    (catalog_directory / "catalog.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(TagsmithError, match="cannot use the catalog"):
        review.decide([Answer(photo_ids["new/coffee.jpg"], "cup", True)])
    assert review.photo(photo_ids["new/coffee.jpg"]).confirmed == []
    assert not review.status().can_undo


def test_decisions_persist_after_move_and_reindexing_and_are_exported(album, review, photo_ids, tmp_path):
    review.decide([Answer(photo_ids["new/coffee.jpg"], "cup", True), Answer(photo_ids["new/rocket.jpg"], "cup", False)])
    moved = shutil.move(album, tmp_path / "moved")
    Library(moved).index(features="blocks")
    records = parse_jsonl_by_file(run_tagsmith("keywords", moved, "--decisions", "--format", "jsonl"))
    assert list(records["new/coffee.jpg"].values())[1:] == [["cup"], ["cup"], []]
    assert list(records["new/rocket.jpg"].values())[1:] == [[], [], ["cup"]]
    with Library(moved).review() as second_review:
        assert second_review.photo(photo_ids["new/coffee.jpg"]).confirmed == ["cup"]


def test_questions_exclude_answered_photos_and_words(review):
    questions = review.questions().words
    assert {card.file.partition("/")[0] for question in questions for card in question.photos} == {"new"}
    answered = questions[0]
    review.decide([Answer(card.id, answered.word, False) for card in answered.photos])
    remaining_words = [question.word for question in review.questions().words]
    assert remaining_words
    assert answered.word not in remaining_words


def test_vocabulary_counts_reflect_answers(review, photo_ids):
    before = review.vocabulary()[0]
    assert (before.word, before.examples, before.candidates, before.advice) == (CAT_KEYWORD, 3, 1, "needs examples")
    cat_id, coffee_id = photo_ids["new/chelsea.jpg"], photo_ids["new/coffee.jpg"]
    review.decide([Answer(cat_id, CAT_KEYWORD, True), Answer(coffee_id, CAT_KEYWORD, False)])
    after = review.vocabulary()[0]
    assert (after.examples, after.rejections, after.candidates) == (4, 1, 0)


def test_rejecting_file_keyword_hides_it_without_modifying_file(album, review, photo_ids):
    before = read_directory(album)
    review.decide([Answer(photo_ids["tagged/coffee0.jpg"], "kw-17", False)])
    for files in (get_scores(review, "kw-17"), Library(album).keywords()):
        assert "tagged/coffee30.jpg" in files
        assert "tagged/coffee0.jpg" not in files
    review.write(suggestions=False)
    assert read_directory(album) == before
    Library(album).rejections(reverse=True)
    assert Library(album).keywords()["tagged/coffee0.jpg"] == ["KW-17"]


def test_write_supports_dry_run_and_unwrite(album, review, photo_ids):
    before = read_directory(album)
    review.decide([Answer(photo_ids["new/coffee.jpg"], "cup", True)])
    assert [change.file for change in review.write(suggestions=False, dry_run=True).changes] == ["new/coffee.jpg"]
    assert read_directory(album) == before
    review.write()
    assert read_hierarchy(album / "new/chelsea.jpg.xmp") == [f"tagsmith|{CAT_KEYWORD}"]
    review.unwrite()
    assert not (album / "new/chelsea.jpg.xmp").exists()


def test_tag_image_tags_image_bytes_and_rejects_other_data(review, sample_paths):
    assert [tag.word for tag in review.tag_image(sample_paths["chelsea"].read_bytes())] == [CAT_KEYWORD]
    with pytest.raises(TagsmithError, match="not an image"):
        review.tag_image(b"text")


def test_refresh_adds_new_photos_and_preserves_concurrent_answers(album, review, photo_ids):
    write_jpeg(album / "added.jpg", 5)
    (album / "corrupt.jpg").write_bytes(b"\xff\xd8\xff")
    review.refresh()
    review.decide([Answer(photo_ids["new/coffee.jpg"], "cup", True)])
    review.wait()
    assert review.status().photos == 13
    assert review.photo(photo_ids["new/coffee.jpg"]).confirmed == ["cup"]
    assert "corrupt.jpg" in review.status().warnings[0]


def test_review_rejects_empty_directory(photo_directory):
    with pytest.raises(TagsmithError, match="no photos"):
        Library(photo_directory).review()
