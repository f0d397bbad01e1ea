import numpy as np
import pytest

from tagsmith import TagsmithError
from tagsmith.models.cotraining import CoTraining


def sample_two_views(photo_count):
    """Each of 3 words has 8 prototypes in each view, and a photo's two prototypes are independent given its word."""
    rng = np.random.default_rng(0)
    words = np.arange(photo_count) % 3
    views = [rng.normal(size=(3, 8, 20))[words, rng.integers(8, size=photo_count)] for _ in range(2)]
    return rng.normal(np.hstack(views), 0.3), np.eye(3)[words]


def test_pseudo_labels_improve_on_supervised_training():
    X, Y = sample_two_views(600)
    partial_Y = Y[:400] * (np.arange(400) < 12)[:, None]
    supervised, cotrained = (
        CoTraining(rounds=rounds).fit(X[:400], partial_Y).score(X[400:], Y[400:]) for rounds in (0, 8)
    )
    assert cotrained > supervised + 0.02


def test_disagreement_is_high_only_where_the_views_have_different_words():
    X, Y = sample_two_views(300)
    consistent, conflicting = CoTraining().fit(X, Y).disagreements([X[0], np.append(X[0, :20], X[1, 20:])])
    assert conflicting[:2].min() > 0.7
    assert max(conflicting[2], *consistent) < 0.2


def test_disagreements_rejects_a_different_feature_width():
    X, Y = sample_two_views(9)
    with pytest.raises(ValueError, match="X has 30 features, but the model has 40"):
        CoTraining().fit(X, Y).disagreements(X[:, :30])


def test_fit_rejects_colour_values_that_leave_a_view_empty():
    with pytest.raises(TagsmithError, match=r"colour_values must be .* 40 features, got 40"):
        CoTraining(colour_values=40).fit(*sample_two_views(9))
