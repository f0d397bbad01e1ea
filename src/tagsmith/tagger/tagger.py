"""A fitted model with its vocabulary."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from tagsmith.errors import TagsmithError
from tagsmith.features.specs import find_feature_spec, get_feature_spec
from tagsmith.models.base.estimator import TrainingData
from tagsmith.models.base.inputs import Indices, Matrix, Photos
from tagsmith.models.calibration import ThresholdClassifier
from tagsmith.models.labels import Sparse
from tagsmith.reporting import Reporter
from tagsmith.tagger import builtin_vocabulary, serialization
from tagsmith.tagger.hierarchy import WordHierarchy
from tagsmith.tagger.model_spec import EncodeTexts, ModelSpec
from tagsmith.tagger.selection import Tag, TagSelector


@dataclass(frozen=True, repr=False)
class Tagger:
    """Maps photo features to words. ``Library.train`` fits one, and ``Tagger.load`` reads a saved one.

    Attributes:
        method: The method's name in the registry.
        features: The name of the features that the model takes.
        settings: The settings that were given or selected.
        words: The word of each column of the model's output.
    """

    method: str
    features: str
    settings: dict[str, Any]
    words: list[str]
    model: ThresholdClassifier

    @classmethod
    def fit(
        cls,
        model_spec: ModelSpec,
        words: list[str],
        X: Photos,
        Y: Sparse,
        encode_texts: EncodeTexts,
        reporter: Reporter,
        groups: Indices | None = None,
    ) -> Self:
        """Fit a model, after selecting its settings on held-out photos if ``model_spec`` has several candidates."""
        settings: Mapping[str, Any]
        settings, *alternatives = model_spec.list_candidates()
        if alternatives:
            settings = model_spec.select_settings(TrainingData.from_arrays(X, Y, groups), words, encode_texts, reporter)
        model = ThresholdClassifier(model_spec.build_scorer(settings, words, encode_texts)).fit(X, Y, groups)
        return cls(model_spec.method, model_spec.features, dict(settings), words, model)

    @classmethod
    def from_builtin_words(cls) -> Self:
        """Return a zero-shot tagger of the built-in words."""
        words, vectors = list(builtin_vocabulary.load_words()), builtin_vocabulary.load_vectors()
        X, Y = vectors[:0], np.zeros((0, len(words)))
        return cls.fit(ModelSpec.from_options(), words, X, Y, lambda texts: vectors[:0], Reporter())

    @property
    def unlearnable(self) -> list[str]:
        """The words that the features do not predict, such as years. They are almost never suggested."""
        return [self.words[column] for column in self.model.scorer_.get_unlearnable_columns()]

    @cached_property
    def _hierarchy(self) -> WordHierarchy:
        return WordHierarchy(self.words)

    def predict_proba(self, X: Photos) -> Matrix:
        """Return probabilities as photos by words. A word is at least as probable as each of its descendants."""
        return self._hierarchy.propagate_to_ancestors(self.model.predict_proba(X))

    def predict_tags(self, X: Photos, *, top: int | None = None, min_score: float | None = None) -> Iterator[list[Tag]]:
        """Return each photo's tags. ``TagSelector`` describes ``top`` and ``min_score``."""
        return map(TagSelector(self.words, self.model.thresholds_, top, min_score).select_tags, self.predict_proba(X))

    def save(self, path: str | PathLike[str]) -> None:
        """Write one file, with no pickle and no photo's name in it. Only a saved model is ever replaced."""
        state = {
            "method": self.method,
            "features": self.features,
            "settings": self.settings,
            "words": self.words,
            "model": self.model,
            "encoder": get_feature_spec(self.features).extractor_id,
        }
        serialization.write_state(Path(path), state)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a file that ``save`` wrote, in this or an earlier release."""
        with serialization.open_state(Path(path)) as saved:
            spec = find_feature_spec(saved["features"])
            if not spec or saved["encoder"] != spec.extractor_id:
                raise TagsmithError(f"{path} was trained on features that this tagsmith cannot make")
            if unknown := saved.keys() - {"method", "features", "settings", "words", "model", "encoder"}:
                raise ValueError(f"unknown field {min(unknown)!r}")
            tagger = cls(saved["method"], saved["features"], saved["settings"], saved["words"], saved["model"])
            # Scoring one photo detects inconsistent array shapes while they can be reported as a damaged file.
            X = np.ones((1, 1, spec.width) if spec.is_bag else (1, spec.width))
            next(tagger.predict_tags(X, top=len(tagger.words) + 1))
            return tagger

    def __repr__(self) -> str:
        return f"<Tagger: {self.method} on {self.features}, {len(self.words)} words>"
