"""The accuracy of every method on its default features, and of a word-frequency baseline.

OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python -m benchmarks.leaderboard DATA... [--method NAME]...

Precision, recall, N+ and the CPU times are those of the first data set.
"""

import resource
from argparse import ArgumentParser
from pathlib import Path
from time import process_time
from unittest.mock import patch

import numpy as np

from benchmarks.common.dataset import TaggedDataset
from benchmarks.common.tables import print_table
from tagsmith import evaluate
from tagsmith.tagger.registry import METHODS

VARIED_SETTINGS = {  # the method, the setting's name and its values
    "hierarchical": ("variant", ["i-0", "i-1", "i-2"]),
    "cbsa": ("machine", ["svm", "bpm"]),
}


def evaluate_frequency_baseline(directory):
    """Return the metrics of scoring each word by its frequency in the training split."""
    dataset = TaggedDataset.from_directory(directory)
    frequencies = dataset.build_label_matrix(dataset.train).mean(axis=0)
    return dataset.compute_test_metrics(np.tile(frequencies, (len(dataset.test), 1)))


def evaluate_methods(directory, methods):
    vary = dict(setting for method, setting in VARIED_SETTINGS.items() if method in methods)
    # CPU time depends less on the machine's other load than wall-clock time does.
    with patch("tagsmith.evaluation.comparison.perf_counter", process_time):
        return evaluate(directory, methods=methods, vary=vary)


def format_metrics(results):
    """Return the metric cells of one method, given its result on each data set."""
    rates = f"{results[0]['precision']:.3f} / {results[0]['recall']:.3f} / {results[0]['n_plus']}"
    return rates, *(result[name] for result in results for name in ("f1", "map"))


def generate_rows(directories, methods):
    yield "by frequency", "", *format_metrics(list(map(evaluate_frequency_baseline, directories))), "", ""
    for results in zip(*(evaluate_methods(directory, methods) for directory in directories), strict=True):
        seconds = (f"{results[0][name]:.1f}" for name in ("fit_seconds", "predict_seconds"))
        yield f"`{results[0]['label']}`", f"`{results[0]['features']}`", *format_metrics(results), *seconds


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("directories", metavar="DATA", nargs="+", type=Path)
    parser.add_argument("--method", action="append")
    arguments = parser.parse_args()
    columns = [name for directory in arguments.directories for name in (f"{directory.name} F1", "mAP")]
    header = ["method", "features", "P / R / N+", *columns, "fit, s", "score, s"]
    print_table(header, generate_rows(arguments.directories, arguments.method or list(METHODS)))
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB")


if __name__ == "__main__":
    main()
