"""The learning curves of review strategies, for a simulated user who starts with a word list and no keywords.

python -m benchmarks.reviewing DATA

The library holds the training photos, and the user answers from their labels. The mAP is measured on the test photos.
"""

import sys
from itertools import batched

import numpy as np

from benchmarks.common.dataset import TaggedDataset
from benchmarks.common.tables import print_table
from tagsmith import Answer

DECISION_CHECKPOINTS = 0, 500, 1000, 1500, 2000, 3000, 4000, 6000
SHEET_SIZE = 12
RANDOM_BATCH_SIZE = 100
MAX_LISTED_PHOTOS = 10**6
PRESELECTION_THRESHOLD = 0.5  # the review page preselects the photos with at least this score


def generate_question_batches(library, review, words):
    while True:
        question = review.questions().words[0]
        yield [(card, question.word) for card in question.photos]


def generate_word_batches(library, review, words):
    while True:
        for word in np.random.default_rng(0).permutation(words):
            yield [(card, word) for card in review.candidates(word, limit=SHEET_SIZE)]


def generate_suggestion_batches(library, review, words):
    """Return the suggestions of the initial model in random order. They are computed before any decision."""
    cards_by_file = {card.file: card for card in review.search(limit=MAX_LISTED_PHOTOS).photos}
    pairs = [
        (cards_by_file[suggestion.file], tag.word)
        for suggestion in library.suggest(words=words)
        for tag in suggestion.tags
        if suggestion.file in cards_by_file
    ]
    order = np.random.default_rng(0).permutation(len(pairs))
    return batched((pairs[index] for index in order), RANDOM_BATCH_SIZE, strict=False)


def generate_random_batches(library, review, words):
    cards, rng = review.search(limit=MAX_LISTED_PHOTOS).photos, np.random.default_rng(0)
    while True:
        yield [(cards[rng.integers(len(cards))], rng.choice(words)) for _ in range(RANDOM_BATCH_SIZE)]


# Each function returns an iterator of batches of (card, word) pairs. The flag is whether a batch is a sheet of the
# review page, for which keystrokes can be counted.
STRATEGIES = {
    "what next": (generate_question_batches, True),
    "by word": (generate_word_batches, True),
    "random suggestions": (generate_suggestion_batches, False),
    "random pairs": (generate_random_batches, False),
}


def count_keystrokes(cards, labels):
    """Return the minimum keystrokes for one sheet: one toggles a photo, one toggles all, and one saves."""
    error_count = sum(
        (card.score >= PRESELECTION_THRESHOLD) != label for card, label in zip(cards, labels, strict=True)
    )
    return min(error_count, 1 + len(cards) - error_count) + 1


def simulate_review(dataset, strategy_name, test_X):
    """Return a table row with the mAP at each checkpoint, the confirmed keywords and the keystrokes per keyword."""
    generate_batches, uses_sheets = STRATEGIES[strategy_name]
    map_values, decision_count, keystroke_count, keyword_count = [], 0, 0, 0
    with dataset.create_temporary_library(dataset.train) as library, library.review(words=dataset.words) as review:
        batches = generate_batches(library, review, dataset.words)
        for checkpoint in DECISION_CHECKPOINTS:
            while decision_count < checkpoint:
                batch = next(batches)
                labels = [word in dataset.train[card.file] for card, word in batch]
                review.decide(Answer(card.id, word, label) for (card, word), label in zip(batch, labels, strict=True))
                decision_count += len(batch)
                keyword_count += sum(labels)
                if uses_sheets:
                    keystroke_count += count_keystrokes([card for card, _ in batch], labels)
            tagger = library.train(words=dataset.words)
            columns = [tagger.words.index(word) for word in dataset.words]
            map_values.append(dataset.compute_test_metrics(tagger.predict_proba(test_X)[:, columns])["map"])
    return strategy_name, *map_values, keyword_count, f"{keystroke_count / keyword_count:.2f}" if uses_sheets else ""


def main(directory):
    dataset = TaggedDataset.from_directory(directory)
    dataset.extract_features(dataset.train)  # each temporary library copies them with the catalog
    test_X = dataset.extract_features(dataset.test)
    header = ["order", *(f"{checkpoint:,}" for checkpoint in DECISION_CHECKPOINTS), "keywords found", "keys for each"]
    print_table(header, (simulate_review(dataset, name, test_X) for name in STRATEGIES))


if __name__ == "__main__":
    main(*sys.argv[1:])
