"""The standard baseline: one scikit-learn logistic regression per word, on the image embeddings."""

import numpy as np
from sklearn.linear_model import LogisticRegression

# At scikit-learn's default tolerance, the solver stops far from the optimum for rare words.
CONVERGED_TOLERANCE = 1e-6
SKLEARN_DEFAULT_TOLERANCE = 1e-4

_L2_PENALTY = 1 / 30
_MAX_ITERATIONS = 1000


def predict_with_probe(X, Y, test_X, tolerance=CONVERGED_TOLERANCE):
    """Fit to ``X`` and ``Y``, and return probabilities for ``test_X``. A constant column of ``Y`` predicts itself."""
    probabilities = np.tile(Y.mean(axis=0), (len(test_X), 1))
    for column in np.flatnonzero(Y.any(axis=0) & ~Y.all(axis=0)):
        model = LogisticRegression(alpha=_L2_PENALTY, max_iter=_MAX_ITERATIONS, tol=tolerance)
        probabilities[:, column] = model.fit(X, Y[:, column]).predict_proba(test_X)[:, 1]
    return probabilities
