"""The validated options of a training run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from tagsmith.features.specs import FeatureSpec, get_feature_spec
from tagsmith.keywords.word_lists import normalize_word_list, read_words
from tagsmith.library.options import AnyPath, to_optional_path

# The models take a second to import, and a job that finds its scores in the cache does not need them.
if TYPE_CHECKING:
    from tagsmith.tagger.model_spec import ModelSpec


@dataclass(frozen=True)
class TrainingConfig:
    """``TrainingOptions`` after validation, with the word list read.

    Attributes:
        custom_model_spec: None for the default model.
        words: The extra words, each with its description or an empty string.
    """

    custom_model_spec: ModelSpec | None
    words: dict[str, str]
    builtin: bool | None
    people: bool

    @classmethod
    def from_options(
        cls,
        *,
        words: AnyPath | Iterable[str] | Mapping[str, str] | None = None,
        method: str | None = None,
        features: str | None = None,
        settings: Mapping[str, Any] | None = None,
        tune: bool = False,
        wordnet: AnyPath | None = None,
        builtin: bool | None = None,
        people: bool = False,
    ) -> Self:
        """Validate ``TrainingOptions``, so that an invalid one fails before any file is read or encoded."""
        model_spec = None
        if method or features or settings or tune:
            from tagsmith.tagger.model_spec import ModelSpec

            model_spec = ModelSpec.from_options(
                method, features, settings, tune=tune, wordnet=to_optional_path(wordnet)
            )
            get_feature_spec(model_spec.features)
        if isinstance(words, str | PathLike):
            return cls(model_spec, read_words(Path(words).expanduser()), builtin, people)
        return cls(model_spec, normalize_word_list(words or ()), builtin, people)

    @cached_property
    def model_spec(self) -> ModelSpec:
        from tagsmith.tagger.model_spec import ModelSpec

        return self.custom_model_spec or ModelSpec.from_options()

    @property
    def feature_spec(self) -> FeatureSpec:
        return get_feature_spec(self.model_spec.features)
