"""The learning curves of `fusion` and two baselines, and an ablation of each of its components.

python -m benchmarks.parts DATA [--validate]

A component is ablated by patching its constants or functions. The prior stacking weights are then refitted without it,
on the training split of DATA.
"""

from argparse import ArgumentParser
from contextlib import ExitStack
from unittest.mock import patch

import numpy as np

from benchmarks.common.embedded_dataset import EmbeddedDataset
from benchmarks.common.tables import print_table
from benchmarks.peers.linear_probe import predict_with_probe
from scripts.fit_prior import fit_stacking_prior
from tagsmith.models.fusion.prior import load_default_prior
from tagsmith.models.fusion.separability import SEPARATION_LEVELS
from tagsmith.models.fusion.stacking import StackingFeatures
from tagsmith.models.fusion.text_match import DEFAULT_LOG_ODDS

CURVE_SIZES = 0, 10, 30, 100, 300, 1000
ABLATION_SIZES = 0, 100, 300
ABLATION_DRAWS_BY_SIZE = {30: 2, 100: 2, 300: 2, 2000: 1}


def create_zeroing_patch(*indices):
    """Return the patch that sets the stacking regression's main effects at ``indices`` to 0."""
    compute_main_effects = StackingFeatures.compute_main_effects

    def compute_ablated_effects(self):
        return [(index not in indices) * effect for index, effect in enumerate(compute_main_effects(self))]

    return {"stacking.StackingFeatures.compute_main_effects": compute_ablated_effects}


def compute_constant_coefficients(word_vectors, prior):
    return 0 * word_vectors, np.full(len(word_vectors), DEFAULT_LOG_ODDS, np.float32)


# The patch targets are relative to tagsmith.models.fusion.
ABLATIONS = {
    "nothing": {},
    "the classifiers": create_zeroing_patch(1),
    "the ridge": create_zeroing_patch(2, 3, 4, 5),
    "`clp`": create_zeroing_patch(6),
    "the text": {"text_match.compute_text_coefficients": compute_constant_coefficients},
    "text reliability": {"base_learners.RELIABILITY_BY_LEVEL": np.ones(len(SEPARATION_LEVELS))},
    "smoothing": {"estimator.TEXT_SMOOTHING": 0, "estimator.IMAGE_SMOOTHING": 0},
    "the hubness penalty": {
        "text_match.TextScorer.compute_hubness_penalties": lambda self, vectors: 0 * vectors[:, :1]
    },
    "the novelty penalty": {"base_learners.MAX_NOVELTY_PENALTY": 0},
}


def compute_mean_map(dataset, size, score_test_split):
    """Return the mean mAP of ``score_test_split(sample)`` over samples with ``size`` tagged photos."""
    return np.mean([sample.compute_map(score_test_split(sample)) for sample in dataset.draw_label_samples(size)])


def create_fusion_scorer(**parameters):
    return lambda dataset: dataset.score_test_split(**parameters)


def score_with_probe(dataset):
    if not (is_tagged := dataset.is_tagged).any():
        return np.zeros(dataset.test_Y.shape)
    return predict_with_probe(dataset.X[is_tagged], dataset.Y[is_tagged], dataset.test_X)


def print_learning_curves(dataset):
    sizes = dataset.list_curve_sizes(CURVE_SIZES)
    scorers = {
        "`fusion`": create_fusion_scorer(),
        "probe": score_with_probe,
        "cosine with the text": lambda sample: sample.test_X @ sample.W.T,
    }
    rows = ((name, *(compute_mean_map(dataset, size, scorer) for size in sizes)) for name, scorer in scorers.items())
    print_table(["tagged photos", *(f"{size:,}" for size in sizes)], rows)


def run_ablation(dataset, name, sizes):
    with ExitStack() as patches:
        for target, value in ABLATIONS[name].items():
            patches.enter_context(patch(f"tagsmith.models.fusion.{target}", value))
        prior = fit_stacking_prior([(dataset.X, dataset.Y, dataset.W)], load_default_prior(), ABLATION_DRAWS_BY_SIZE)
        return name, *(compute_mean_map(dataset, size, create_fusion_scorer(prior=prior)) for size in sizes)


def print_ablations(dataset):
    sizes = *ABLATION_SIZES, len(dataset.Y)
    rows = (run_ablation(dataset, name, sizes) for name in ABLATIONS)
    print_table(["without", *(f"{size:,} tagged" for size in sizes)], rows)
    low_rank_map = compute_mean_map(dataset, len(dataset.Y), create_fusion_scorer(most_exact=0))
    print_table(["all tagged", "mAP"], [("large-library path", low_rank_map)])


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("directory", metavar="DATA")
    parser.add_argument("--validate", action="store_true", help="measure on held-out training photos")
    arguments = parser.parse_args()
    dataset = EmbeddedDataset.from_directory(arguments.directory, validate=arguments.validate)
    print_learning_curves(dataset)
    print_ablations(dataset)


if __name__ == "__main__":
    main()
