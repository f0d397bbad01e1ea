"""Rendering of a comparison as a self-contained HTML file, which loads no other file or network resource."""

import base64
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from numpy.typing import NDArray
from PIL import Image

from tagsmith import atomic
from tagsmith.evaluation.charts import plot_sweep, plot_top_k_curves
from tagsmith.evaluation.comparison import Comparison
from tagsmith.evaluation.metrics import DEFAULT_TOP_K
from tagsmith.evaluation.sweeps import run_sweeps
from tagsmith.reporting import Reporter
from tagsmith.tagger.model_spec import format_settings

_GENERATOR_TAG = '<meta name="generator" content="tagsmith evaluate">'  # identifies a file as a report
_EXAMPLE_PHOTO_COUNT = 12
_THUMBNAIL_SIZE_PIXELS = 240
_JPEG_QUALITY = 85


def check_replaceable(path: Path) -> None:
    """Raise ``TagsmithError`` unless ``path`` is a new file in an existing directory, an empty file or a report."""
    atomic.check_replaceable(path, "report", lambda path: atomic.has_signature(path, _GENERATOR_TAG))


def write_report(comparison: Comparison, path: Path, reporter: Reporter) -> None:
    """Run the parameter sweeps, and write the report of ``comparison`` to ``path`` atomically."""
    results = comparison.results
    has_several_feature_types = len({result["features"] for result in results}) > 1
    labels = [
        f"{result['label']} on {result['features']}" if has_several_feature_types else result["label"]
        for result in results
    ]
    curves = {label: result["cuts"] for label, result in zip(labels, results, strict=True)}
    subset_charts = {
        subset: plot_top_k_curves({label: [point[subset] for point in curve] for label, curve in curves.items()})
        for subset in ("common", "rare")
    }

    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    html = environment.get_template("report.html").render(
        generator_tag=_GENERATOR_TAG,
        comparison=comparison,
        labels=labels,
        format_settings=format_settings,
        word_metrics_chart=plot_top_k_curves(curves),
        photo_metrics_chart=plot_top_k_curves(curves, ("top_precision", "coverage", "n_plus")),
        subset_charts=subset_charts,
        sweep_charts=[(sweep, plot_sweep(sweep)) for sweep in run_sweeps(comparison, reporter)],
        word_rows=_generate_word_rows(comparison),
        examples=_generate_examples(comparison),
    )
    check_replaceable(path)
    with atomic.replace_atomically(path) as temporary_path:
        temporary_path.write_text(html, "utf-8", "backslashreplace")


def _generate_word_rows(comparison: Comparison) -> Iterator[dict[str, Any]]:
    """Yield each word's precision, recall and average precision in each run, most frequent word first."""
    runs = comparison.runs
    metrics = np.array(  # shape (runs, 3, words)
        [
            [*run.predictions.compute_counts().compute_rates()[:2], run.predictions.compute_average_precisions()]
            for run in runs
        ]
    )
    train_counts, test_counts = comparison.dataset.count_training_examples(), runs[0].predictions.truth.sum(axis=0)
    for column in np.argsort(-train_counts, kind="stable"):
        if comparison.word_mask[column]:
            yield {
                "word": comparison.dataset.words[column],
                "train_count": train_counts[column],
                "test_count": test_counts[column],
                "metrics_by_run": metrics[..., column],
            }


def _generate_examples(comparison: Comparison) -> Iterator[dict[str, Any]]:
    """Yield the true and predicted words of a random sample of test photos, so that the choice favours no method."""
    dataset, test_rows = comparison.dataset, comparison.test_rows
    indices = np.random.default_rng(comparison.seed).permutation(len(test_rows))[:_EXAMPLE_PHOTO_COUNT]
    thumbnails = dataset.load_thumbnails(test_rows[indices], _THUMBNAIL_SIZE_PIXELS)
    for index, thumbnail in zip(indices, thumbnails, strict=True):
        truth = comparison.runs[0].predictions.truth[index]
        yield {
            "file": dataset.files[test_rows[index]],
            "thumbnail_url": None if thumbnail is None else _encode_data_url(thumbnail),
            "true_words": [dataset.words[column] for column in np.flatnonzero(truth)],
            "predictions_by_run": [
                [(dataset.words[column], truth[column]) for column in run.predictions.top_words[index, :DEFAULT_TOP_K]]
                for run in comparison.runs
            ],
        }


def _encode_data_url(image: NDArray[np.uint8]) -> str:
    buffer = io.BytesIO()
    Image.fromarray(image).save(buffer, "JPEG", quality=_JPEG_QUALITY)
    return f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"
