"""A synthetic Mulan dataset, in which each word raises the counts of two visual words."""

import numpy as np
import pytest

WORDS = [f"word {index}" for index in range(11)] + ["<script>$x^$"]
VISUAL_WORD_COUNT = 2 * len(WORDS)
TRAIN_COUNT = 200
TEST_COUNT = 60


def format_arff(rows, *, dense=False):
    attributes = [f"blob{index} numeric" for index in range(VISUAL_WORD_COUNT)]
    attributes += [f"'{word}' {{0,1}}" for word in WORDS]
    if dense:
        lines = [",".join(map(str, row)) for row in rows]
    else:
        lines = ["{" + ",".join(f"{column} {row[column]}" for column in np.flatnonzero(row)) + "}" for row in rows]
    return "\n".join(["@relation toy", *(f"@attribute {attribute}" for attribute in attributes), "@data", *lines, ""])


@pytest.fixture
def arff_rows():
    """One row per photo: the visual word counts, followed by the labels."""
    rng = np.random.default_rng(0)
    Y = rng.random((TRAIN_COUNT + TEST_COUNT, len(WORDS))) < np.linspace(0.05, 0.4, len(WORDS))
    Y[~Y.any(axis=1), -1] = True
    return np.hstack([rng.poisson(Y.repeat(2, axis=1) + 0.1), Y])


@pytest.fixture
def mulan_directory(tmp_path, arff_rows):
    directory = tmp_path / "toy"
    directory.mkdir()
    (directory / "toy-train.arff").write_text(format_arff(arff_rows[:TRAIN_COUNT]))
    (directory / "toy-test.arff").write_text(format_arff(arff_rows[TRAIN_COUNT:]))
    labels = "".join(f'<label name="{word.replace("<", "&lt;")}"/>' for word in WORDS)
    (directory / "toy.xml").write_text(f'<labels xmlns="http://mulan.sourceforge.net/labels">{labels}</labels>')
    return directory
