"""Parameter sweeps: a method's metrics at each value of one setting.

They are measured on held-out training photos, so choosing a setting from them does not leak the test photos.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tagsmith.errors import TagsmithError
from tagsmith.evaluation.comparison import Comparison, Run
from tagsmith.evaluation.dataset import Dataset
from tagsmith.evaluation.metrics import TOP_K_VALUES, Predictions
from tagsmith.models.base.estimator import TrainingData
from tagsmith.reporting import Reporter
from tagsmith.tagger.settings import SETTING_GRIDS


@dataclass(frozen=True)
class Sweep:
    """The metrics of one method and feature type at each value of ``setting``."""

    model_label: str
    setting: str
    curves: dict[Any, list[dict[str, float]]]  # for each value, the metrics at each of TOP_K_VALUES


def run_sweeps(comparison: Comparison, reporter: Reporter) -> Iterator[Sweep]:
    """Yield a sweep for each plotted setting of each method and feature type in ``comparison``.

    The other settings keep the values of the first such run. There is no sweep if no photos can be held out.
    """
    first_runs: dict[tuple[str, str], Run] = {}
    for run in comparison.runs:
        model_spec = run.configuration.model_spec
        first_runs.setdefault((model_spec.method, model_spec.features), run)
    for run in first_runs.values():
        model_spec = run.configuration.model_spec
        for setting in model_spec.registry_entry.plotted_settings:
            training_data = comparison.load_training_data(model_spec.features, comparison.splits[0].train)
            if training_data.split_folds():
                yield _run_sweep(run, setting, training_data, comparison.dataset, reporter)


def _run_sweep(run: Run, setting: str, training_data: TrainingData, dataset: Dataset, reporter: Reporter) -> Sweep:
    model_spec, grid = run.configuration.model_spec, SETTING_GRIDS[setting]
    curves = {}
    with reporter.progress(f"Plotting {model_spec.method} by {setting}", len(grid), "fits") as advance:
        for value in grid:
            try:
                scorer = model_spec.build_scorer({**run.settings, setting: value}, dataset.words, dataset.encode_texts)
            except TagsmithError as error:
                reporter.warn(f"The report omits {setting}={value}: {error}")
            else:
                rows, scores = scorer.predict_held_out(training_data)
                truth = training_data.labels.positives[rows].toarray() > 0
                curves[value] = _compute_curve(Predictions.from_scores(truth, scores))
            advance(1)
    return Sweep(f"{model_spec.method} on {model_spec.features}", setting, curves)


def _compute_curve(predictions: Predictions) -> list[dict[str, float]]:
    all_words = np.ones(predictions.truth.shape[1], bool)
    return [
        predictions.compute_counts(top_k).compute_metrics(all_words) | predictions.compute_photo_metrics(top_k)
        for top_k in TOP_K_VALUES
    ]
