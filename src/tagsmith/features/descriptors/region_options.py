"""The options that may follow ``regions:`` in a feature name. This module imports no image library."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from tagsmith.errors import TagsmithError

# The number of values of each descriptor. A colour descriptor has that many per colour space.
_COLOUR_WIDTHS = {"mean": 6, "histogram": 27, "layout": 15}
_TEXTURE_WIDTHS = {"gabor": 12, "glcm": 10, "tamura": 6}
_SHAPE_WIDTHS = {"outline": 3, "moments": 7, "fourier": 8}
_POSITION_AND_SIZE_WIDTH = 3

# The order within a group is the order of the options in stored extractor identifiers, and of their feature columns.
CHOICES: dict[str, Collection[str]] = {
    "segmenter": ("ncut", "kmeans", "em", "meanshift"),
    "colour space": ("lab", "rgb", "luv"),
    "colour": _COLOUR_WIDTHS,
    "texture": _TEXTURE_WIDTHS,
    "shape": _SHAPE_WIDTHS,
}


@dataclass(frozen=True)
class RegionOptions:
    """The selection from each group of ``CHOICES``. The defaults are those of ``regions`` without options."""

    segmenter: str = "ncut"
    colour_spaces: tuple[str, ...] = ("lab", "rgb")
    colour: tuple[str, ...] = ("mean",)
    texture: tuple[str, ...] = ("gabor",)
    shape: tuple[str, ...] = ("outline",)

    @classmethod
    def from_string(cls, text: str) -> Self:
        """Parse comma-separated options, in any order and case. Options of a group replace that group's default."""
        requested = [option.strip().lower() for option in text.split(",")]
        for option in requested:
            if not any(option in choices for choices in CHOICES.values()):
                all_choices = "; ".join(f"{group}: {', '.join(choices)}" for group, choices in CHOICES.items())
                raise TagsmithError(f"regions has no option '{option}'. Choose from {all_choices}")

        def select_options(group: str, default: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(option for option in CHOICES[group] if option in requested) or default

        segmenters = select_options("segmenter", (cls.segmenter,))
        if len(segmenters) > 1:
            raise TagsmithError(f"regions takes one segmenter, got {' and '.join(segmenters)}")
        return cls(
            segmenter=segmenters[0],
            colour_spaces=select_options("colour space", cls.colour_spaces),
            colour=select_options("colour", cls.colour),
            texture=select_options("texture", cls.texture),
            shape=select_options("shape", cls.shape),
        )

    @property
    def colour_width(self) -> int:
        """The number of colour values, which are the first columns of a region's features."""
        return len(self.colour_spaces) * sum(_COLOUR_WIDTHS[name] for name in self.colour)

    @property
    def width(self) -> int:
        """The total number of values per region."""
        texture_width = sum(_TEXTURE_WIDTHS[name] for name in self.texture)
        shape_width = sum(_SHAPE_WIDTHS[name] for name in self.shape)
        return self.colour_width + texture_width + shape_width + _POSITION_AND_SIZE_WIDTH

    def __str__(self) -> str:
        """Return all the options, including defaults. Stored extractor identifiers contain this exact text."""
        return ",".join([self.segmenter, *self.colour_spaces, *self.colour, *self.texture, *self.shape])


DEFAULT_REGION_OPTIONS = RegionOptions()
