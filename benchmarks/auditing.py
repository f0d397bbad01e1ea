"""The number of injected wrong keywords among the top findings of `audit`, and of cleanlab on a linear probe.

python -m benchmarks.auditing DATA
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from cleanlab.rank import get_label_quality_scores
from sklearn.model_selection import KFold

from benchmarks.common.dataset import TaggedDataset, write_tag_table
from benchmarks.common.tables import print_table
from benchmarks.peers.linear_probe import predict_with_probe
from tagsmith import Library

FINDING_COUNT = 100
PHOTOS_PER_WRONG_LABEL = 10
FOLD_COUNT = 5


def sample_wrong_labels(Y, word_weights):
    """Return a mask with one negative label of a tenth of the photos, drawn in proportion to ``word_weights``."""
    rng, is_injected = np.random.default_rng(0), np.zeros_like(Y)
    for row in rng.permutation(len(Y))[: len(Y) // PHOTOS_PER_WRONG_LABEL]:
        weights = word_weights * ~Y[row]
        is_injected[row, rng.choice(Y.shape[1], p=weights / weights.sum())] = True
    return is_injected


def audit_with_tagsmith(dataset, Y):
    """Return the (row, column) pairs of the ``FINDING_COUNT`` positives of ``Y`` that are most probably wrong."""
    files = list(dataset.tagged_train)
    keywords_by_file = {file: np.array(dataset.words)[labels] for file, labels in zip(files, Y, strict=True)}
    with TemporaryDirectory() as temporary_directory:
        table_path = write_tag_table(Path(temporary_directory, "tags.csv"), keywords_by_file)
        findings = Library(dataset.directory, tags=table_path).audit(problem="wrong", top=FINDING_COUNT)
    return [(files.index(finding.file), dataset.words.index(finding.word)) for finding in findings]


def audit_with_cleanlab(X, Y):
    """Return the pairs of the ``FINDING_COUNT`` positives with the lowest label quality under out-of-fold scores."""
    probabilities = np.empty(Y.shape)
    for train_rows, test_rows in KFold(FOLD_COUNT, shuffle=True, random_state=0).split(X):
        probabilities[test_rows] = predict_with_probe(X[train_rows], Y[train_rows], X[test_rows])
    word_columns = zip(Y.T.astype(int), probabilities.T, strict=True)
    quality = np.column_stack([get_label_quality_scores(y, np.column_stack([1 - p, p])) for y, p in word_columns])
    return np.argwhere(Y)[np.argsort(quality[Y])[:FINDING_COUNT]]


def generate_rows(dataset):
    X, Y, _ = dataset.load_training_arrays()
    for name, word_weights in (("evenly", np.ones(Y.shape[1])), ("as often as they are used", Y.sum(axis=0))):
        is_injected = sample_wrong_labels(Y, word_weights)
        rankings = audit_with_tagsmith(dataset, Y | is_injected), audit_with_cleanlab(X, Y | is_injected)
        yield name, *(int(sum(is_injected[row, column] for row, column in pairs)) for pairs in rankings)


def main(directory):
    header = "wrong words are drawn", f"planted, of tagsmith's first {FINDING_COUNT}", "of cleanlab's"
    print_table(header, generate_rows(TaggedDataset.from_directory(directory)))


if __name__ == "__main__":
    main(*sys.argv[1:])
