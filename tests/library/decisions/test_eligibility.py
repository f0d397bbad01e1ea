"""Every interface applies the same rule for whether a word may be offered for a photo."""

import random
import shutil

import numpy as np
import pytest

from tagsmith import Answer, Library
from tagsmith.keywords.paths import get_leaf
from tagsmith.library.catalog.records import DecisionType, FileRecord, Photo, PhotoFile
from tagsmith.library.catalog.scope import Scope
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.decisions.eligibility import WordEligibility
from tagsmith.library.decisions.keyword_index import KeywordIndex
from tests.builders import make_two_tone_image, write_jpeg
from tests.writeback import edit_like_application, read_hierarchy, write_words

PATHS = {"red": "Warm|red", "green": "Cool|green", "blue": "Cool|blue", "grey": "grey"}
WORDS = set(PATHS.values())
# Every colour is in one of these two photos. Each has one keyword, so that `audit` examines it.
TARGETS = {"red-green.jpg": 24, "blue-grey.jpg": 32}


@pytest.fixture(scope="module")
def template_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("eligibility")
    for seed in range(24):
        image, colours = make_two_tone_image(seed)
        write_jpeg(directory / f"photos/{seed:02}.jpg", image, hierarchy=[PATHS[colour] for colour in colours])
    for name, seed in TARGETS.items():
        image, colours = make_two_tone_image(seed)
        assert name == f"{'-'.join(colours)}.jpg"
        write_jpeg(directory / "photos" / name, image, "sample")
    for seed in range(40, 43):
        write_jpeg(directory / f"photos/untagged/{seed}.jpg", make_two_tone_image(seed)[0])
    Library(directory / "photos", catalog=directory / "catalog").train(builtin=False)
    return directory


@pytest.fixture
def library(template_directory, photo_directory, catalog_directory):
    shutil.copytree(template_directory / "catalog", catalog_directory)
    return Library(shutil.copytree(template_directory / "photos", photo_directory, dirs_exist_ok=True))


def mute_word(library, word):
    """Write a suggestion to three photos, and delete it from all of them in another application."""
    library.index()
    write_words(library.folder / "untagged", word)
    for sidecar in library.folder.glob("untagged/*.xmp"):
        edit_like_application(sidecar, delete=[f"tagsmith|{word}"])
    assert [item.word for item in library.rejections() if item.file is None] == [word]


def collect_offers(library, file):
    """Return the colour words that each interface offers for a file, apart from those where the user names a word."""
    options = {"builtin": False, "all": True, "top": 99}
    (suggestion,) = (item for item in library.suggest(**options) if item.file == file)
    offers = {"tag": {tag.word for tag in suggestion.tags}}
    offers["explain"] = {reason.word for reason in library.explain(file, top=9, builtin=False).reasons}
    with library.review(builtin=False) as review:
        (card,) = (card for card in review.search().photos if card.file == file)
        offers["Review.photo"] = {item.word for item in review.photo(card.id).suggestions}
    library.write(**options)
    offers["write"] = {path.removeprefix("tagsmith|") for path in read_hierarchy(library.folder / f"{file}.xmp")}
    return {interface: words & WORDS for interface, words in offers.items()}


def collect_search_results(library, file):
    """Return the colour words for which each interface lists a file, when the user names the word."""
    results = {"search": {word for word in WORDS if file in [match.file for match in library.search(word, top=99)]}}
    with library.review(builtin=False) as review:
        for interface, find in {
            "Review.search": lambda word: review.search(word).photos,
            "Review.candidates": lambda word: review.candidates(word, limit=99),
        }.items():
            results[interface] = {word for word in WORDS if file in [card.file for card in find(word)]}
    return results


def collect_missing_words(library, file):
    findings = library.audit(problem="missing", min_score=0)
    with library.review(builtin=False) as review:
        suspects = review.audit(problem="missing", top=999)
    return {
        "audit": {finding.word for finding in findings if finding.file == file},
        "Review.audit": {suspect.word for suspect in suspects if suspect.photo.file == file},
    }


@pytest.mark.parametrize(
    ("file", "rejected_word", "muted_word", "excluded"),
    [
        pytest.param("red-green.jpg", None, None, set(), id="no decision"),
        pytest.param("red-green.jpg", "Cool|green", None, {"Cool|green"}, id="rejected"),
        pytest.param("red-green.jpg", "GREEN", None, {"Cool|green"}, id="flat form"),
        pytest.param("blue-grey.jpg", "Cool", None, {"Cool|green", "Cool|blue"}, id="parent"),
        pytest.param("red-green.jpg", "Old|red", None, {"Warm|red"}, id="moved"),
        pytest.param("blue-grey.jpg", None, "grey", {"grey"}, id="muted"),
        pytest.param("blue-grey.jpg", "grey", "Cool", {"Cool|green", "Cool|blue", "grey"}, id="muted parent"),
    ],
)
def test_all_interfaces_exclude_the_same_words(library, file, rejected_word, muted_word, excluded):
    if rejected_word:
        library.decide(file, rejected_word, False)
    if muted_word:
        mute_word(library, muted_word)
    muted = {word for word in WORDS if muted_word in word.split("|")}
    visible_colours = {PATHS[colour] for colour in file.removesuffix(".jpg").split("-")}

    for interface, words in collect_missing_words(library, file).items():
        assert visible_colours - excluded <= words <= WORDS - excluded, interface
    for interface, words in collect_search_results(library, file).items():
        assert words == (WORDS - excluded) | muted, interface
    for interface, words in collect_offers(library, file).items():
        assert words == WORDS - excluded, interface


def test_an_answer_in_a_review_applies_the_rule_immediately(library):
    with library.review(builtin=False) as review:
        (card,) = (card for card in review.search().photos if card.file == "blue-grey.jpg")
        review.decide([Answer(card.id, "Cool", False)])
        assert {item.word for item in review.photo(card.id).suggestions} & WORDS == {"Warm|red", "grey"}
        assert card.id not in [match.id for match in review.search("blue").photos]
        review.undo()
        assert {item.word for item in review.photo(card.id).suggestions} & WORDS == WORDS


@pytest.mark.parametrize("rejected_word", ["Warm", "Old|red"])
def test_write_removes_an_earlier_suggestion_that_a_rejection_covers(library, rejected_word):
    write_words(library.folder, "Warm|red", "grey")
    library.decide("untagged/40.jpg", rejected_word, False)
    library.write(confirmed_only=True)
    assert read_hierarchy(library.folder / "untagged/40.jpg.xmp") == ["tagsmith|grey"]
    assert read_hierarchy(library.folder / "untagged/41.jpg.xmp") == ["tagsmith|Warm|red", "tagsmith|grey"]


def test_free_text_does_not_find_a_photo_that_rejected_that_builtin_word(photo_directory, sample_paths):
    for name in ("coffee", "rocket"):
        write_jpeg(photo_directory / f"{name}.jpg", sample_paths[name])
    library = Library(photo_directory)
    word = next(library.suggest(top=1)).tags[0].word
    assert [match.file for match in library.search(get_leaf(word))] == ["coffee.jpg", "rocket.jpg"]

    library.decide("coffee.jpg", word, False)
    assert [match.file for match in library.search(get_leaf(word))] == ["rocket.jpg"]
    with library.review() as review:
        assert [card.file for card in review.search(get_leaf(word)).photos] == ["rocket.jpg"]


@pytest.mark.parametrize("seed", range(20))
def test_the_mask_the_rows_and_the_predicate_agree(tmp_path, seed):
    rng = random.Random(seed)

    def draw_words(count):
        return list({"|".join(rng.choices("abcD", k=rng.randint(1, 3))): None for _ in range(count)})

    words, photos = draw_words(15), []
    for number in range(12):
        file = PhotoFile(FileRecord(str(tmp_path / f"{number:02}.jpg"), "", bytes([number])))
        photos.append(Photo([file], dict.fromkeys(map(str.swapcase, draw_words(2)), DecisionType.REJECTED)))
    index = KeywordIndex(LibrarySnapshot(Scope(tmp_path, tmp_path), photos=photos))
    eligibility = WordEligibility(words, muted_words=[])

    masks = np.array([eligibility.get_mask(photo) for photo in photos])
    assert 0 < masks.mean() < 1
    assert masks.tolist() == [[eligibility.is_eligible(photo, word) for word in words] for photo in photos]
    for word, column in zip(words, masks.T, strict=True):
        assert eligibility.find_rejected_rows(word, index).tolist() == np.flatnonzero(~column).tolist()
