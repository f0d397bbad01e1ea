import numpy as np
import pytest
from scipy.special import expit

from tagsmith.models.label_noise import find_label_issues
from tagsmith.models.labels import LabelMatrix


@pytest.mark.parametrize("is_audited", [[True, True], [True, False]])
def test_contradicted_labels_of_audited_words_rank_first(is_audited):
    Y = np.eye(2).repeat(10, axis=0)
    held_out = np.where(Y, 4.0, -6.0)
    held_out[3] = -12, 2
    issues = find_label_issues(held_out, LabelMatrix.from_labels(Y), np.array(is_audited))
    expected = [(3, 0, True), (3, 1, False)][: sum(is_audited)]
    assert list(zip(issues.rows, issues.words, issues.is_wrong, strict=True))[: len(expected)] == expected
    assert issues.scores[: len(expected)] == pytest.approx([1, expit(2)][: len(expected)], abs=0.01)
    assert issues.scores[len(expected) :].max() < 0.05
