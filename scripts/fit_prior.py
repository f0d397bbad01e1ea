"""Fit the pretrained parameters of `fusion` on the training splits of tagged data sets.

python -m scripts.fit_prior DATA...

Libraries of several sizes are sampled from each data set, some with permuted word names. The stacking weights are
fitted to predict the photos outside each library from the base learners that were fitted inside it.
"""

import json
import sys
from dataclasses import replace

import numpy as np
from scipy.special import expit

from benchmarks.common.dataset import TaggedDataset
from tagsmith.models.base.inputs import normalize_rows
from tagsmith.models.fusion.estimator import Fusion
from tagsmith.models.fusion.prior import PRIOR_FILE, Prior
from tagsmith.models.fusion.stacking import STACKING_WEIGHT_COUNT
from tagsmith.models.fusion.text_terms import compute_text_terms
from tagsmith.models.solvers.logistic import fit_logistic
from tagsmith.tagger import builtin_vocabulary

DRAWS_BY_SIZE = {3: 8, 10: 6, 30: 4, 100: 3, 300: 2, 1000: 1, 3500: 1}  # by the number of tagged photos
LIBRARY_SIZES = 300, 1000, 3000  # the number of photos that are added without labels
MISNAMED_FRACTIONS = 0.3, 1
MIN_TEST_PHOTOS = 100
MAX_TEST_PHOTOS = 600
PAIR_STRIDE = 5
TEXT_WEIGHT_COUNT = 4
SAVED_DECIMALS = 6


def fit_l2_logistic(design, targets, sample_weight):
    width = design.shape[1]
    return fit_logistic(design, targets, sample_weight, np.zeros(width), np.eye(width))


def fit_text_weights(datasets, prior):
    """Return ``Prior.text_weights``. A data set is a tuple of image embeddings X, labels Y and text embeddings W."""
    designs = []
    for X, _, W in datasets:
        terms = np.broadcast_arrays(*compute_text_terms(normalize_rows(X), normalize_rows(W), prior))
        designs.append(np.column_stack([term.ravel() for term in terms]))
    targets = np.concatenate([Y.ravel() for _, Y, _ in datasets]) * 1.0
    return fit_l2_logistic(np.vstack(designs), targets, np.ones(len(targets)))


def generate_held_out_samples(datasets, prior, draws_by_size):
    """Yield the stacking design matrix, targets and sample weights of the test photos of each sampled library."""
    rng = np.random.default_rng(0)
    for X, Y, W in datasets:
        sizes = [size for size, count in draws_by_size.items() if size < len(X) - MIN_TEST_PHOTOS for _ in range(count)]
        draws = [(size, 0) for size in sizes] + [(size, rng.choice(MISNAMED_FRACTIONS)) for size in sizes[::2]]
        for size, misnamed_fraction in draws:
            train_rows, test_rows, _ = np.split(rng.permutation(len(X)), [size, size + MAX_TEST_PHOTOS])
            misnamed = rng.permutation(len(W))[: int(misnamed_fraction * len(W))]
            name_indices, train_labels = np.arange(len(W)), np.zeros_like(Y)
            name_indices[misnamed] = np.roll(misnamed, 1)
            train_labels[train_rows] = Y[train_rows]
            library_rows = np.union1d(train_rows, rng.permutation(len(X))[: rng.choice(LIBRARY_SIZES)])
            model = Fusion(word_vectors=W[name_indices], prior=prior).fit(X[library_rows], train_labels[library_rows])
            positives = Y[test_rows][:, model.base_learners_.columns_]
            _, features = model.compute_stacking_features(X[test_rows])
            pairs, targets, sample_weight = features.sample_pairs(positives, np.ones_like(positives))
            yield pairs.build_design_matrix()[::PAIR_STRIDE], targets[::PAIR_STRIDE], sample_weight[::PAIR_STRIDE]


def fit_stacking_prior(datasets, prior, draws_by_size):
    """Return ``prior`` with refitted stacking weights and Fisher information."""
    samples = generate_held_out_samples(datasets, prior, draws_by_size)
    design, targets, sample_weight = map(np.concatenate, zip(*samples, strict=True))
    weights = fit_l2_logistic(design, targets, sample_weight)
    probabilities = expit(design @ weights)
    information = (design.T * (sample_weight * probabilities * (1 - probabilities))) @ design / targets.sum()
    return replace(prior, stacking_weights=weights, fisher_information=information)


def fit_prior(datasets):
    prior = Prior(
        mean_image_embedding=np.vstack([X for X, _, _ in datasets]).mean(axis=0),
        mean_text_embedding=builtin_vocabulary.load_vectors().mean(axis=0),
        text_weights=np.zeros(TEXT_WEIGHT_COUNT),
        stacking_weights=np.zeros(STACKING_WEIGHT_COUNT),
        fisher_information=np.eye(STACKING_WEIGHT_COUNT),
    )
    prior = replace(prior, text_weights=fit_text_weights(datasets, prior))
    return fit_stacking_prior(datasets, prior, DRAWS_BY_SIZE)


def save_prior(prior):
    lines = (
        f'"{name}": {json.dumps(np.round(values.astype(float), SAVED_DECIMALS).tolist())}'
        for name, values in vars(prior).items()
    )
    PRIOR_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main(directories):
    save_prior(fit_prior([TaggedDataset.from_directory(directory).load_training_arrays() for directory in directories]))


if __name__ == "__main__":
    main(sys.argv[1:])
