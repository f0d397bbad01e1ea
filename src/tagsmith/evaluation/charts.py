"""The report's line charts, rendered as inline SVG."""

import io
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tagsmith.evaluation.metrics import DEFAULT_TOP_K, TOP_K_VALUES
from tagsmith.evaluation.sweeps import Sweep

type Curves = Mapping[str, Sequence[Mapping[str, Any]]]  # for each legend label, the metrics at each of TOP_K_VALUES

_METRIC_TITLES = {
    "precision": "mean precision",
    "recall": "mean recall",
    "mean_f": "mean F",
    "n_plus": "words found",
    "top_precision": "top-N precision",
    "coverage": "top-N coverage",
}
_NUMERIC_SETTING_SYMBOLS = {"alpha": "\N{GREEK SMALL LETTER ALPHA}", "agreement": "\N{GREEK SMALL LETTER LAMDA}"}
_MARKERS = "osD^v<>"
_MARKER_SIZE_POINTS = 4
_FIGURE_SIZE_INCHES = 13, 3.4


def plot_top_k_curves(curves: Curves, metrics: Sequence[str] = ("precision", "recall", "mean_f")) -> str:
    """Return an SVG chart with one panel per metric, plotted against the number of words assigned to each photo."""
    figure, panels = _create_panels(metrics, "words given to each photo")
    for axes, metric in zip(panels, metrics, strict=True):
        for (label, curve), marker in zip(curves.items(), cycle(_MARKERS)):
            values = [point[metric] for point in curve]
            axes.plot(TOP_K_VALUES, values, marker=marker, markersize=_MARKER_SIZE_POINTS, label=label)
        axes.set_xticks(TOP_K_VALUES)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return _render_svg(figure)


def plot_sweep(sweep: Sweep) -> str:
    """Return an SVG chart with a numeric setting on the x-axis, or with one curve per value of a categorical one."""
    if sweep.setting == "distance":
        return plot_top_k_curves(sweep.curves, ("top_precision", "coverage", "mean_f"))
    if sweep.setting not in _NUMERIC_SETTING_SYMBOLS:
        return plot_top_k_curves(sweep.curves)
    metrics = "precision", "recall", "mean_f", "n_plus"
    figure, panels = _create_panels(metrics, f"{_NUMERIC_SETTING_SYMBOLS[sweep.setting]} ({sweep.setting})")
    setting_values = list(sweep.curves)
    points = [curve[TOP_K_VALUES.index(DEFAULT_TOP_K)] for curve in sweep.curves.values()]
    ticks = [value for value in setting_values if f"{value:.0f}".strip("0") in ("", "1")]  # zero and powers of ten
    for axes, metric in zip(panels, metrics, strict=True):
        axes.plot(setting_values, [point[metric] for point in points], "o-", markersize=_MARKER_SIZE_POINTS)
        axes.set_xscale("symlog", linthresh=min(filter(None, setting_values)))
        axes.set_xticks(ticks)
    return _render_svg(figure)


def _create_panels(metrics: Sequence[str], x_label: str) -> tuple[Figure, list[Axes]]:
    figure = Figure(_FIGURE_SIZE_INCHES, layout="constrained")
    panels = list(figure.subplots(1, len(metrics)))
    for axes, metric in zip(panels, metrics, strict=True):
        axes.set(title=_METRIC_TITLES[metric], xlabel=x_label)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    return figure, panels


def _render_svg(figure: Figure) -> str:
    """Return the ``<svg>`` element alone, without the XML prologue or metadata."""
    buffer = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(buffer, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    document = buffer.getvalue()
    return document[document.index("<svg") :]
