import numpy as np
import pytest
from scipy import sparse

from tagsmith.models.base.inputs import validate_features


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.array([[0, np.nan]]), "must be finite"),
        (sparse.csr_array([[0, np.inf]]), "must be finite"),
        ([np.ones((2, 3)), np.full((1, 3), np.nan)], "must be finite"),
        ([np.ones((2, 3)), np.ones((2, 4))], r"same shape, got \[\(3,\), \(4,\)\]"),
        (np.ones(3), r"for each photo, got shape \(3,\)"),
    ],
)
def test_validate_features_rejects_invalid_input(X, message):
    with pytest.raises(ValueError, match=message):
        validate_features(X)
