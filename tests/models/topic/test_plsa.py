import numpy as np
import pytest

from tagsmith.models.topic.plsa import AsymmetricPLSA, FusedPLSA


@pytest.mark.parametrize("model", [AsymmetricPLSA(topics=16), FusedPLSA(topics=16, visual_topics=8)], ids=repr)
def test_scores_are_a_distribution_whose_mode_is_the_generating_word(count_data, model):
    scores = model.fit(*count_data).decision_function(5 * np.eye(8).repeat(3, axis=1))
    np.testing.assert_allclose(scores.sum(axis=1), 1, atol=1e-4)
    assert scores.argmax(axis=1).tolist() == list(range(8))
