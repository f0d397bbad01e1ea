import numpy as np
import pytest

from tagsmith import TagsmithError
from tagsmith.evaluation.mulan import read_mulan
from tests.evaluation.conftest import TEST_COUNT, TRAIN_COUNT, WORDS, format_arff


@pytest.mark.parametrize(
    "serialize_rows",
    [
        lambda rows: format_arff(rows).encode(),
        lambda rows: format_arff(rows, dense=True).encode(),
        lambda rows: ("% a comment\n" + format_arff(rows)).replace("\n", " \r\n\r\n").encode("utf-8-sig"),
        lambda rows: format_arff(rows).replace("@attribute ", "@ATTRIBUTE\t").encode("utf-16"),
    ],
    ids=["sparse", "dense", "comment-crlf-bom", "uppercase-tab-utf16"],
)
def test_read_mulan_accepts_arff_variants(mulan_directory, arff_rows, serialize_rows):
    (mulan_directory / "toy-train.arff").write_bytes(serialize_rows(arff_rows[:TRAIN_COUNT]))
    dataset = read_mulan(mulan_directory)
    np.testing.assert_array_equal(np.hstack([dataset.counts.toarray(), dataset.labels.toarray()]), arff_rows)
    assert dataset.words == WORDS
    assert dataset.is_test.tolist() == [False] * TRAIN_COUNT + [True] * TEST_COUNT


def test_read_mulan_ignores_combined_file_when_split_files_exist(mulan_directory, arff_rows):
    (mulan_directory / "toy.arff").write_text(format_arff(arff_rows))
    files = read_mulan(mulan_directory).files
    assert len(files) == TRAIN_COUNT + TEST_COUNT
    assert (files[0], files[-1]) == ("toy-train.arff:1", f"toy-test.arff:{TEST_COUNT}")


@pytest.mark.parametrize(
    ("file_name", "old_text", "new_text", "message"),
    [
        ("toy-test.arff", "blob3 ", "other ", "not have the same attributes"),
        ("toy-test.arff", "@data\n", "@data\n{99 1}\n", "cannot read .*toy-test.arff"),
        ("toy-test.arff", "@data\n", "@data\n{0 ?}\n", "missing values"),
        ("toy-test.arff", "@data\n", "@data\n{0 -1}\n", "must contain non-negative counts"),
        ("toy-test.arff", "@relation", "", "cannot read .*toy-test.arff"),
        ("toy.xml", "word 3", "unknown", "lists the label 'unknown'"),
        ("toy.xml", "</labels>", "", "cannot read .*toy.xml"),
    ],
)
def test_read_mulan_rejects_malformed_files(mulan_directory, file_name, old_text, new_text, message):
    path = mulan_directory / file_name
    path.write_text(path.read_text().replace(old_text, new_text))
    with pytest.raises(TagsmithError, match=message):
        read_mulan(mulan_directory)
