"""Rendering an explanation: the photo on the left, and a row of training photos for each word on the right."""

import warnings
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.font_manager import get_font_names
from numpy.typing import NDArray
from scipy import ndimage

from tagsmith.features.merging import Segment
from tagsmith.keywords.paths import get_leaf
from tagsmith.library.explain.reasons import Reason

_EXAMPLE_COLUMNS = 5
_MIN_LABELED_AREA_FRACTION = 0.015
# The first ships with matplotlib. The others, where installed, cover the scripts that it lacks.
_FONTS = "DejaVu Sans", "Noto Sans CJK JP", "Noto Sans Devanagari", "Arial Unicode MS", "Microsoft YaHei", "Nirmala UI"


def render_explanation(
    path: Path,
    title: str,
    caption: str,
    image: NDArray[np.uint8],
    segments: list[Segment] | None,
    reasons: list[Reason],
    software: str,
) -> None:
    """Write a PNG file, with ``software`` in its metadata. With ``segments``, a second panel shows their words."""
    fonts = [font for font in _FONTS if font in get_font_names()]
    style = {"text.parse_math": False, "text.usetex": False, "font.family": fonts, "font.size": 11}
    with matplotlib.rc_context(style), warnings.catch_warnings(action="ignore"):  # type: ignore[arg-type]
        figure = Figure((15, max(1.75 * len(reasons), 7)), layout="constrained")
        grid = figure.add_gridspec(1, 2, width_ratios=[1, 2])
        left, right = (figure.add_subfigure(grid[column]) for column in (0, 1))
        _draw_photo(left, title, image, segments)
        left.supxlabel(caption)
        _draw_reasons(right, reasons)
        figure.savefig(path, format="png", dpi=100, metadata={"Software": software})


def _draw_photo(figure: SubFigure, title: str, image: NDArray[np.uint8], segments: list[Segment] | None) -> None:
    panels = figure.subplots(1 if segments is None else 2, squeeze=False).ravel()
    for axes, panel_title in zip(panels, (_truncate_text(title, 48), "the word on each region"), strict=False):
        axes.imshow(image)
        axes.set_title(panel_title)
        axes.set_axis_off()
    if segments is not None:
        _draw_segments(panels[1], segments, *image.shape[:2])


def _draw_segments(axes: Axes, segments: list[Segment], height: int, width: int) -> None:
    words, overlay = sorted({segment.word for segment in segments}), np.zeros((height, width, 4))
    for segment in segments:
        overlay[segment.mask] = matplotlib.colormaps["tab10"](words.index(segment.word) % 10, alpha=0.4)
        axes.contour(segment.mask, [0.5], colors="white", linewidths=1)
        if segment.share > _MIN_LABELED_AREA_FRACTION:
            border_distance = np.asarray(ndimage.distance_transform_edt(np.pad(segment.mask, 1)))[1:-1, 1:-1]
            row, column = divmod(int(border_distance.argmax()), width)
            box_style = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 2}
            text = _truncate_text(get_leaf(segment.word), 20)
            axes.text(column, row, text, ha="center", va="center", bbox=box_style, clip_on=True)
    axes.imshow(overlay)


def _draw_reasons(figure: SubFigure, reasons: list[Reason]) -> None:
    figure.suptitle("the tagged photos that weighed most")
    rows = figure.subplots(len(reasons), 1 + _EXAMPLE_COLUMNS, squeeze=False)
    for reason, (label_axes, *panels) in zip(reasons, rows, strict=True):
        for axes in (label_axes, *panels):
            axes.set_axis_off()
        text = f"{_truncate_text(get_leaf(reason.word), 18)}\n{reason.score:.0%}"
        label_axes.text(0.95, 0.5, text, ha="right", va="center", size=13, in_layout=False)
        if not reason.examples:
            panels[0].text(0, 0.5, "none: no tagged photo supports this word", va="center", in_layout=False)
        for axes, example in zip(panels, reason.examples, strict=False):
            axes.imshow(example.picture)
            axes.set_title(f"{_truncate_text(example.file, 17)}  {example.weight:.0%}", size=8)


def _truncate_text(text: str, max_length: int) -> str:
    """Return the end of ``text``, with unprintable characters replaced."""
    text = "".join(character if character.isprintable() else "?" for character in text)
    return text if len(text) <= max_length else f"…{text[1 - max_length :]}"
