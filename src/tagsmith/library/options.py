"""Options that several jobs share, and their validation."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict

from tagsmith.errors import TagsmithError

type AnyPath = str | PathLike[str]


class VocabularyOptions(TypedDict, total=False):
    """Options that select the words to learn.

    Attributes:
        words: Extra words: an iterable, a dict from word to description, or a file with one word on each line.
        builtin: Whether to add the built-in words. By default they are added if there are no ``words`` and few
            tagged photos.
        people: Whether to learn people's names, which the model would also assign to strangers.
    """

    words: AnyPath | Iterable[str] | Mapping[str, str] | None
    builtin: bool | None
    people: bool


class TrainingOptions(VocabularyOptions, total=False):
    """Options that select the words to learn and the model.

    Attributes:
        method: A name from ``tagsmith.methods()``. The default is ``fusion``.
        features: The features to extract from each photo. The default depends on ``method``.
        settings: The method's parameters by name. From a list of values, the best on held-out photos is selected.
        tune: Whether to select the method's main parameters on held-out photos.
        wordnet: WordNet's directory, for the setting ``distance="wordnet"``.
    """

    method: str | None
    features: str | None
    settings: Mapping[str, Any] | None
    tune: bool
    wordnet: AnyPath | None


def to_optional_path(path: AnyPath | None) -> Path | None:
    return Path(path).expanduser() if path else None


def check_limits(top: int | None, min_score: float | None) -> None:
    """Raise ``TagsmithError`` if ``top`` or ``min_score`` is out of range."""
    if top is not None and top < 1:
        raise TagsmithError(f"top must be at least 1, got {top}")
    if min_score is not None and not 0 <= min_score <= 1:
        raise TagsmithError(f"min-score must be a probability from 0 to 1, got {min_score}")
