import numpy as np
import pytest
from nltk.translate import AlignedSent, IBMModel1
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import softmax

from tagsmith.models.translation.ibm_model1 import Cooccurrence, TranslationModel
from tagsmith.models.translation.symmetric import SymmetricTranslationModel

MODELS = [
    TranslationModel(),
    TranslationModel(alpha=20),
    SymmetricTranslationModel(agreement=0),
    SymmetricTranslationModel(agreement=500),
    SymmetricTranslationModel(agreement=50_000),
]


def test_translation_table_matches_nltk_ibm_model_1(count_data):
    counts, Y = count_data.X.toarray().astype(int), count_data.Y
    sentence_pairs = [
        AlignedSent(np.flatnonzero(labels).tolist(), np.repeat(range(24), row).tolist())
        for labels, row in zip(Y, counts, strict=True)
    ]
    reference = IBMModel1(sentence_pairs, 8).translation_table
    expected = np.array([[reference[word][source] for word in range(8)] for source in [*range(24), None]])
    X = sparse.csr_array(np.column_stack([counts, np.ones(len(counts))]))  # the last column is NLTK's null word
    cooccurs = X.T @ Y > 0  # NLTK leaves the other pairs at their initial value
    np.testing.assert_allclose(TranslationModel(iterations=8).fit(X, Y).table_, expected * cooccurs, atol=1e-9)


def test_cooccurrence_table_is_normalised_counts():
    model = Cooccurrence().fit(np.array([[2, 0], [1, 1]]), np.array([[1, 0], [1, 1]]))
    np.testing.assert_allclose(model.table_, [[3 / 4, 1 / 4], [1 / 2, 1 / 2]])
    np.testing.assert_allclose(model.decision_function([[1, 1]]), [[5 / 8, 3 / 8]])


@pytest.mark.parametrize(("power", "expected"), [(1, [0.35, 0.3, 0.35]), (0.5, [0.175, 0.3, 0.175])])
def test_score_is_the_power_mean_over_regions(power, expected):
    model = Cooccurrence(power=power).fit(np.eye(2), np.ones((2, 3)))
    model.table_ = np.array([[0.7, 0.3, 0], [0, 0.3, 0.7]])
    np.testing.assert_allclose(model.decision_function([[1, 1]]), [expected], rtol=1e-6)


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_objective_increases_monotonically(count_data, model):
    objectives = [model.set_params(iterations=count).fit(*count_data).objective_ for count in range(1, 16)]
    assert np.diff(objectives).min() > -1e-6
    assert objectives[-1] > objectives[0] + 10


@pytest.mark.parametrize("model", MODELS[:4], ids=repr)
def test_fit_recovers_the_generating_table(count_data, model):
    table = model.set_params(iterations=30).fit(*count_data).table_
    np.testing.assert_allclose(table.sum(axis=1), 1)
    assert (table.argmax(axis=1) == np.arange(24) // 3).mean() > 0.85


def test_alpha_increases_the_probability_of_a_rare_word(count_data):
    baseline, regularised = (TranslationModel(alpha=alpha).fit(*count_data).table_[:, 0].sum() for alpha in (0, 100))
    assert regularised > 1.2 * baseline


def test_symmetric_model_converges_to_the_numerical_optimum(count_data):
    X, Y, agreement = count_data.X.toarray()[:60, -6:] + np.eye(6)[np.arange(60) % 6], count_data.Y[:60, -3:], 200
    X, Y = X[Y.any(axis=1)], Y[Y.any(axis=1)]

    def compute_loss(logits):
        forward, backward = softmax(logits[:18].reshape(6, 3), axis=1), softmax(logits[18:].reshape(3, 6), axis=1)
        p, q = forward / 6, backward.T / 3
        log_likelihood = np.sum(Y * np.log(X @ forward)) + np.sum(X * np.log(Y @ backward))
        return agreement * np.sum((p - q) * np.log(p / q)) - log_likelihood

    model = SymmetricTranslationModel(agreement=agreement, iterations=500).fit(X, Y)
    assert model.objective_ == pytest.approx(-minimize(compute_loss, np.zeros(36)).fun, abs=0.01)


def test_predict_regions_recovers_the_word_of_each_cell():
    rng = np.random.default_rng(0)
    word_pairs = np.array([rng.permutation(4)[:2] for _ in range(80)])
    cell_words = np.repeat(word_pairs, 32, axis=1)  # the top and bottom halves of an 8-by-8 grid
    grids = np.eye(4)[cell_words] + 0.3 * rng.normal(size=(80, 64, 4))
    model = TranslationModel(codebook_size=20).fit(grids[1:], np.eye(4)[word_pairs[1:]].sum(axis=1))
    assert (model.predict_regions(grids[0]).argmax(axis=1) == cell_words[0]).mean() > 0.9
