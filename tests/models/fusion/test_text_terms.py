import numpy as np

from tagsmith.models.fusion.prior import load_default_prior
from tagsmith.models.fusion.text_terms import compute_text_coefficients, compute_text_terms


def test_coefficients_match_the_weighted_terms_of_pretraining(siglip_data, word_vectors):
    prior, X = load_default_prior(), siglip_data[0]
    coefficients, intercepts = compute_text_coefficients(word_vectors, prior)
    terms = compute_text_terms(X, word_vectors, prior)
    expected = sum(weight * term for weight, term in zip(prior.text_weights, terms, strict=True))
    np.testing.assert_allclose(X @ coefficients.T + intercepts, expected, atol=1e-3)
