"""Three side studies from Kang's dissertation, with a chart. The section numbers are the dissertation's.

python -m benchmarks.side_studies COREL5K_BLOBS CHART.png
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.special import entr, rel_entr
from scipy.stats import pearsonr

from tagsmith.evaluation.metrics import WordCounts
from tagsmith.evaluation.mulan import read_mulan
from tagsmith.models.base.inputs import normalize_weights
from tagsmith.models.base.metrics import build_selection_mask, select_top_words
from tagsmith.models.classifiers.maximum_entropy import MaximumEntropyModel
from tagsmith.models.propagation.clp import CorrelatedLabelPropagation
from tagsmith.models.propagation.similarity import DiscreteSimilarity
from tagsmith.models.translation.ibm_model1 import TranslationModel
from tagsmith.models.translation.symmetric import SymmetricTranslationModel

AGREEMENT_WEIGHTS = 50_000, 0  # the chart shows the last
MMEM_WORD_COUNT = 10
MMEM_PHOTO_COUNT = 1000
MMEM_SETTINGS = {"pair_penalty": 1, "iterations": 300}
TM_TOP_K = 4
FREQUENT_WORD_COUNT = 30


def measure_model_discrepancy(X, Y, words, axes):
    """Print the KL divergence of the forward and backward joint distributions over the forward entropy (4.2.1)."""
    for agreement in AGREEMENT_WEIGHTS:
        model = SymmetricTranslationModel(agreement=agreement).fit(X, Y)
        marginals = {
            "uniform": [np.full(size, 1 / size) for size in model.table_.shape],
            "counted": [normalize_weights(X.sum(axis=0)), normalize_weights(Y.sum(axis=0)[model.has_examples_])],
        }
        for name, (blob_marginal, word_marginal) in marginals.items():
            forward, backward = model.table_ * blob_marginal[:, None], model.backward_table_.T * word_marginal
            divergence = rel_entr(forward, backward).sum() / entr(forward).sum()
            print(f"relative KL, λ = {agreement}, {name} marginals: {divergence:.3f}")
    column = list(np.array(words)[model.has_examples_]).index("clouds")
    axes.plot(forward[:, column], label="forward", linewidth=0.7)
    axes.plot(-backward[:, column], label="backward, drawn downward", linewidth=0.7)
    axes.set(title="p(clouds, blob)", xlabel="blob")


def compare_mmem_with_tm(X, Y, test_X, test_Y, axes):
    """Compare MMEM's most probable word set with TM's top words, on the ten most frequent words (5.5.1)."""
    columns = np.argsort(-Y.sum(axis=0))[:MMEM_WORD_COUNT]
    rows = np.random.default_rng(0).permutation(np.flatnonzero(Y[:, columns].any(axis=1)))[:MMEM_PHOTO_COUNT]
    X, Y, test_Y = X[rows], Y[rows][:, columns], test_Y[:, columns]
    mmem = MaximumEntropyModel(**MMEM_SETTINGS).fit(X, Y)
    tm_top_words = select_top_words(TranslationModel().fit(X, Y).decision_function(test_X), TM_TOP_K)
    predictions = {"mmem": mmem.predict_word_sets(test_X), "tm": build_selection_mask(tm_top_words, MMEM_WORD_COUNT)}
    is_frequent = np.arange(MMEM_WORD_COUNT) < MMEM_WORD_COUNT // 2
    for method, predicted in predictions.items():
        counts = WordCounts.from_masks(test_Y, predicted)
        for name, word_mask in (("first five", is_frequent), ("next five", ~is_frequent)):
            metrics = counts.compute_metrics(word_mask)
            print(method, name, {key: round(float(value), 3) for key, value in metrics.items()})

    first_words, second_words = np.triu_indices(MMEM_WORD_COUNT, 1)
    couplings, correlations = mmem.couplings_[first_words, second_words], np.corrcoef(Y.T)[first_words, second_words]
    print(f"R against correlation: r = {pearsonr(couplings, correlations).statistic:.2f}")
    frequent_counts = is_frequent[first_words].astype(int) + is_frequent[second_words]
    for frequent_count, name in enumerate(("next five", "across", "first five")):
        print(f"mean R, {name}: {couplings[frequent_counts == frequent_count].mean():.2f}")
    axes.plot(correlations, couplings, "o", markersize=4, label="a pair of words")
    axes.set(title="MMEM's R", xlabel="Pearson correlation")


def plot_set_function(X, Y, test_X, axes):
    """Plot the test photos' mean of CLP's set function f as words are added, from the rarest (5.5.5)."""
    for kernel in ("exponential", "count"):
        model = CorrelatedLabelPropagation(similarity=DiscreteSimilarity(), label_kernel=kernel).fit(X, Y)
        increments = model.decision_function(test_X).mean(axis=0)[model.word_order_]
        frequent_fraction = increments[-FREQUENT_WORD_COUNT:].sum() / increments.sum()
        print(f"{kernel}: the {FREQUENT_WORD_COUNT} commonest words make {frequent_fraction:.0%} of f")
        axes.plot(increments.cumsum() / increments.sum(), label=kernel)
    axes.set(title="f, as a share of its last value", xlabel="words, rarest first")


def main(blob_directory, chart_path):
    blobs = read_mulan(Path(blob_directory))
    (X, Y), (test_X, test_Y) = (
        (blobs.counts[mask], blobs.labels[mask].toarray() > 0) for mask in (~blobs.is_test, blobs.is_test)
    )
    figure = Figure((12, 3.2), layout="constrained")
    panels = figure.subplots(1, 3)
    measure_model_discrepancy(X, Y, blobs.words, panels[0])
    compare_mmem_with_tm(X, Y, test_X, test_Y, panels[1])
    plot_set_function(X, Y, test_X, panels[2])
    for axes in panels:
        axes.legend(frameon=False)
    figure.savefig(chart_path, dpi=80)


if __name__ == "__main__":
    main(*sys.argv[1:])
