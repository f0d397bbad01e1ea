import random
import shutil

import pytest

from tagsmith import Library, TagsmithError
from tagsmith.library.catalog.records import DecisionType
from tagsmith.library.decisions.keyword_index import KeywordIndex
from tagsmith.library.decisions.store import DecisionChange, DecisionStore
from tagsmith.library.indexing.sync import sync_library
from tests.builders import write_jpeg

WORDS = "Pets", "Pets|Dog", "pets|DOG", "Pets|Cat", "dog", "sea"


@pytest.fixture
def opened_library(photo_directory):
    for seed, keywords in enumerate([[], ["sea"], ["dog", "sea"]]):
        write_jpeg(photo_directory / f"{seed}.jpg", seed, *keywords)
    shutil.copy(photo_directory / "0.jpg", photo_directory / "copy.jpg")
    with Library(photo_directory).open_snapshot() as (context, snapshot):
        yield context, snapshot


def get_decisions(snapshot):
    return [dict(photo.decisions) for photo in snapshot.photos]


def describe_index(index):
    return {
        "keys": sorted(index.spellings),
        "flags": (index.is_tagged.tolist(), index.is_keyworded.tolist()),
        "decisions": (index.decided_rows, index.decision_count),
        "rows": [
            (index.find_rows_with_word(word).tolist(), index.find_rows_rejecting([word]).tolist()) for word in WORDS
        ],
    }


def test_memory_catalog_and_index_agree_after_random_changes_and_their_inverses(opened_library):
    context, snapshot = opened_library
    rng, store, index, history = random.Random(0), DecisionStore(context), KeywordIndex(snapshot), []
    store.subscribe(index.apply_update)
    for _ in range(40):
        changes = [
            DecisionChange(rng.choice(snapshot.photos), rng.choice(WORDS), rng.choice([*DecisionType, None]))
            for _ in range(rng.randint(1, 4))
        ]
        history.append((get_decisions(snapshot), store.apply_changes(changes)))
        reloaded = sync_library(context)
        assert get_decisions(snapshot) == get_decisions(reloaded)
        assert describe_index(index) == describe_index(KeywordIndex(reloaded))
    assert all(get_decisions(snapshot))

    for previous, inverse in reversed(history):
        store.apply_changes(inverse)
        assert get_decisions(snapshot) == get_decisions(sync_library(context)) == previous


def test_a_failed_save_changes_nothing_in_memory(opened_library, catalog_directory):
    context, snapshot = opened_library
    store = DecisionStore(context)
    (catalog_directory / "catalog.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(TagsmithError, match="cannot use the catalog"):
        store.apply_changes([DecisionChange(snapshot.photos[0], "dog", DecisionType.CONFIRMED)])
    assert (get_decisions(snapshot), store.revision) == ([{}, {}, {}], 0)


def test_a_change_raises_the_revision_of_related_words_only(opened_library):
    context, snapshot = opened_library
    store = DecisionStore(context)
    store.apply_changes([DecisionChange(snapshot.photos[0], "Pets|Dog", DecisionType.REJECTED)])
    related, unrelated = ["pets|dog", "Pets", "dog", "Animals|Dog", "Pets|Dog|Terrier"], ["Pets|Cat", "sea"]
    assert [store.get_word_revision(word) for word in related + unrelated] == [1] * 5 + [0] * 2


def test_reload_picks_up_the_changes_of_another_store(opened_library):
    context, snapshot = opened_library
    other_snapshot, store = sync_library(context), DecisionStore(context)
    DecisionStore(context).apply_changes([DecisionChange(other_snapshot.photos[1], "cat", DecisionType.CONFIRMED)])
    store.reload(snapshot.photos)
    assert get_decisions(snapshot) == [{}, {"cat": DecisionType.CONFIRMED}, {}]
    assert (store.get_word_revision("cat") > 0, store.get_word_revision("sea")) == (True, 0)
