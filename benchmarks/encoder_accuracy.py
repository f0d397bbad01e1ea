"""The accuracy of the 8-bit image encoder relative to fp32, on a data set's test split.

python -m benchmarks.encoder_accuracy EXACT_CATALOG FAST_CATALOG DATA...

A catalog does not record precision, so each catalog directory must be new or hold only features of its own precision.
"""

import os
import sys
from unittest.mock import patch

import numpy as np

from benchmarks.common.dataset import TaggedDataset
from benchmarks.common.tables import print_table
from tagsmith.models.fusion.estimator import Fusion

HEADER = "data", "mean cosine", "least cosine", "fp32", "fast", "mixed", "text only, fp32", "text only, fast"


def encode_dataset(dataset, precision, catalog_directory):
    """Return the training arrays X, Y and W, followed by the test photos' embeddings."""
    with patch.dict(os.environ, TAGSMITH_PRECISION=precision, TAGSMITH_CATALOG=str(catalog_directory)):
        return *dataset.load_training_arrays(), dataset.extract_features(dataset.test)


def compare_precisions(dataset, exact_catalog, fast_catalog):
    """Return the cells of ``HEADER``. The "mixed" case trains on fp32 embeddings and scores 8-bit ones."""
    exact_X, Y, W, exact_test_X = encode_dataset(dataset, "exact", exact_catalog)
    fast_X, _, _, fast_test_X = encode_dataset(dataset, "fast", fast_catalog)
    exact_model, fast_model, text_model = (
        Fusion(word_vectors=W).fit(X, Y[: len(X)]) for X in (exact_X, fast_X, exact_X[:0])
    )
    cases = (
        (exact_model, exact_test_X),
        (fast_model, fast_test_X),
        (exact_model, fast_test_X),
        (text_model, exact_test_X),
        (text_model, fast_test_X),
    )
    map_values = [dataset.compute_test_metrics(model.decision_function(X))["map"] for model, X in cases]
    cosines = np.einsum("pd,pd->p", exact_test_X, fast_test_X)
    return dataset.name, *(f"{value:.4f}" for value in (cosines.mean(), cosines.min(), *map_values))


def main(exact_catalog, fast_catalog, *directories):
    datasets = (TaggedDataset.from_directory(directory) for directory in directories)
    print_table(HEADER, (compare_precisions(dataset, exact_catalog, fast_catalog) for dataset in datasets))


if __name__ == "__main__":
    main(*sys.argv[1:])
