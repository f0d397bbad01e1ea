"""The pretrained logistic regression from image-text cosines to raw log-odds.

For an image embedding x and a text embedding v, with the prior's mean embeddings x̄ and v̄ and its ``text_weights`` a,

    l = a₀ + 100 (a₁ x · v + a₂ x̄ · v + a₃ x · v̄).

The last two terms correct for texts that are close to all images, and for images that are close to all texts.
"""

import numpy as np
from scipy.special import expit

from tagsmith.models.base.inputs import Matrix
from tagsmith.models.fusion.prior import Prior, load_default_prior

_COSINE_SCALE = 100


def compute_text_terms(image_vectors: Matrix, word_vectors: Matrix, prior: Prior) -> list[Matrix]:
    """Return the four terms that ``prior.text_weights`` multiplies. Each broadcasts to (photos, words)."""
    cosines = (
        image_vectors @ word_vectors.T,
        word_vectors @ prior.mean_image_embedding,
        (image_vectors @ prior.mean_text_embedding)[:, None],
    )
    return [np.ones(1), *(_COSINE_SCALE * cosine for cosine in cosines)]


def compute_text_coefficients(word_vectors: Matrix, prior: Prior) -> tuple[Matrix, Matrix]:
    """Return ``coefficients`` and ``intercepts`` such that ``l = image_vectors @ coefficients.T + intercepts``."""
    constant, cosine_weight, word_bias_weight, image_bias_weight = prior.text_weights
    coefficients = _COSINE_SCALE * (cosine_weight * word_vectors + image_bias_weight * prior.mean_text_embedding)
    intercepts = constant + _COSINE_SCALE * word_bias_weight * (word_vectors @ prior.mean_image_embedding)
    return coefficients.astype(np.float32), intercepts.astype(np.float32)


def compute_phrase_probabilities(cosines: Matrix, phrase_vector: Matrix) -> Matrix:
    """Return ``expit(l)`` from the photos' ``cosines`` with ``phrase_vector``.

    ``x · v̄`` is replaced by ``x̄ · v̄`` for every photo, so the probabilities are in the same order as the cosines.
    """
    prior = load_default_prior()
    coefficients, intercepts = compute_text_coefficients(phrase_vector[None], prior)
    mean_log_odds = prior.mean_image_embedding @ coefficients[0] + intercepts[0]
    centred_cosines = cosines - prior.mean_image_embedding @ phrase_vector
    probabilities: Matrix = expit(mean_log_odds + _COSINE_SCALE * prior.text_weights[1] * centred_cosines)
    return probabilities
