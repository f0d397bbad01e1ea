"""``ModelSpec``, which builds and tunes an estimator from a method, a feature type and settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, Self

import numpy as np

from tagsmith.errors import TagsmithError
from tagsmith.features.encoders.hub import is_hub_encoder
from tagsmith.features.wordnet import open_wordnet
from tagsmith.models.base.estimator import TrainingData, WordScorer
from tagsmith.models.base.inputs import Matrix
from tagsmith.models.base.metrics import compute_mean_f
from tagsmith.models.crf.distances import WordNetDistance
from tagsmith.models.fusion.estimator import Fusion
from tagsmith.reporting import Reporter
from tagsmith.tagger import builtin_vocabulary
from tagsmith.tagger.registry import BLOB_FEATURES, DEFAULT_METHOD, METHODS, Method, get_feature_family, get_method
from tagsmith.tagger.settings import (
    COMPONENT_CLASSES,
    SETTING_GRIDS,
    SettingValues,
    configure_scorer,
    expand_auto,
    list_estimators,
)
from tagsmith.tagger.vocabulary import get_prompt_text

type EncodeTexts = Callable[[Sequence[str]], Matrix]

MAX_CANDIDATES = 500


@dataclass(frozen=True)
class ModelSpec:
    """The specification of an unfitted model.

    Attributes:
        method: The method's name in the registry.
        features: The feature name.
        choices: The candidate values of each specified setting. A setting with several values is tuned.
        wordnet: The WordNet directory, or None for the default location.
        descriptions: The text to use instead of a word's name, for words whose names are uninformative.
    """

    method: str
    features: str
    choices: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    wordnet: Path | None = None
    descriptions: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_options(
        cls,
        method: str | None = None,
        features: str | None = None,
        settings: Mapping[str, Any] | None = None,
        *,
        tune: bool = False,
        wordnet: Path | None = None,
    ) -> Self:
        """Apply the defaults and validate the options, so that an invalid one fails before any training.

        Args:
            method: The method's name. The default is ``DEFAULT_METHOD``.
            features: The feature name. The default is the method's first.
            settings: A value, or a list of candidate values, for each setting.
            tune: Whether to search the grids of the method's tunable settings that ``settings`` omits.
            wordnet: The WordNet directory, for ``distance=wordnet``.
        """
        method = method or DEFAULT_METHOD
        entry = get_method(method)
        features = features or entry.features[0]
        if get_feature_family(features) not in entry.features:
            supported = ", ".join(family for family in entry.features if family != BLOB_FEATURES)
            raise TagsmithError(f"{method} does not support the features '{features}': choose from {supported}")
        model_spec = cls(method, features, normalize_choices(settings), wordnet)

        setting_names = model_spec.list_setting_names()
        if unknown := [name for name in model_spec.choices if name not in setting_names]:
            raise TagsmithError(
                f"{method} on {features} has no setting '{unknown[0]}': choose from {', '.join(setting_names)}"
            )
        if tune:
            grids = {name: SETTING_GRIDS[name] for name in entry.tuned_settings if name in setting_names}
            model_spec = replace(model_spec, choices=grids | model_spec.choices)
        if any(candidate.get("distance") == "wordnet" for candidate in model_spec.list_candidates()):
            open_wordnet(wordnet)  # raises if WordNet is not installed
        return model_spec

    @property
    def registry_entry(self) -> Method:
        """The registry's entry for ``method``."""
        return get_method(self.method)

    @property
    def uses_word_text(self) -> bool:
        """Whether the model uses text embeddings of the words, and can therefore score a word without examples."""
        return not self.registry_entry.create_scorer().needs_examples and not is_hub_encoder(self.features)

    def list_setting_names(self) -> list[str]:
        """Return the sorted names of all settings, including those of every candidate similarity and distance."""
        component_choices = {name: self.choices[name] for name in COMPONENT_CLASSES if name in self.choices}
        candidates = replace(self, choices=component_choices).list_candidates()
        return sorted({name for candidate in candidates for name in self._resolve_settings(candidate)})

    def list_candidates(self) -> list[dict[str, Any]]:
        """Return the distinct combinations of ``choices``, with values parsed and inapplicable settings omitted."""
        if (count := prod(map(len, self.choices.values()))) > MAX_CANDIDATES:
            raise TagsmithError(f"the settings have {count:,} combinations, but the limit is {MAX_CANDIDATES}")
        candidates = []
        for values in product(*self.choices.values()):
            settings = self._resolve_settings(dict(zip(self.choices, values, strict=True)))
            if (candidate := {name: settings[name] for name in self.choices if name in settings}) not in candidates:
                candidates.append(candidate)
        return candidates

    def build_scorer(self, values: SettingValues, words: Sequence[str], encode_texts: EncodeTexts) -> WordScorer:
        """Return an unfitted estimator with the settings ``values``.

        If it needs text embeddings or WordNet ancestors of ``words``, they are computed and set on it.
        """
        scorer, _ = configure_scorer(self.registry_entry, self.features, values)
        texts = [self.descriptions.get(word, "").lower() or get_prompt_text(word) for word in words]
        for estimator in list_estimators(scorer):
            if isinstance(estimator, Fusion) and self.uses_word_text:
                estimator.word_vectors = _compute_text_embeddings(texts, encode_texts)
            elif isinstance(estimator, WordNetDistance):
                estimator.ancestry = open_wordnet(self.wordnet).get_ancestry(texts)
        return scorer

    def select_settings(
        self, training_data: TrainingData, words: Sequence[str], encode_texts: EncodeTexts, reporter: Reporter
    ) -> SettingValues:
        """Return the candidate with the highest mean F-score on held-out photos of ``training_data``."""
        candidates = self.list_candidates()
        if len(candidates) == 1:
            return candidates[0]
        if not training_data.split_folds():
            raise TagsmithError(f"tuning the settings of {self.method} requires at least 2 tagged photos")
        mean_f_scores = []
        with reporter.progress(f"Tuning {self.method}", len(candidates), "fits") as advance:
            for candidate in candidates:
                rows, scores = self.build_scorer(candidate, words, encode_texts).predict_held_out(training_data)
                mean_f_scores.append(compute_mean_f(training_data.labels.positives[rows].toarray() > 0, scores))
                advance(1)
        best_candidate = candidates[int(np.argmax(mean_f_scores))]
        reporter.note(f"Chose {format_settings(best_candidate)} for {self.method} on held-out training photos.")
        return best_candidate

    def _resolve_settings(self, values: SettingValues) -> dict[str, Any]:
        return configure_scorer(self.registry_entry, self.features, values)[1]


def normalize_choices(settings: Mapping[str, Any] | None) -> dict[str, tuple[Any, ...]]:
    """Return ``settings`` with snake_case names, a tuple of values for each name, and ``"auto"`` expanded."""
    choices = {
        name.strip().lower().replace("-", "_"): tuple(value) if isinstance(value, list | tuple) else (value,)
        for name, value in (settings or {}).items()
    }
    if empty := [name for name, values in choices.items() if not values]:
        raise TagsmithError(f"the setting '{empty[0]}' has no value")
    return {name: expand_auto(name, values) for name, values in choices.items()}


def format_settings(values: SettingValues) -> str:
    """Return space-separated ``name=value`` pairs, in the syntax of ``--set``."""
    return " ".join(
        f"{name}={value:.10g}" if isinstance(value, float) else f"{name}={value}".lower()
        for name, value in values.items()
    )


def methods() -> list[dict[str, Any]]:
    """Return each method's name, summary, supported features, and default settings on its default features."""
    return [
        {
            "method": name,
            "summary": entry.summary,
            "features": list(entry.features),
            "settings": configure_scorer(entry, entry.features[0], {})[1],
        }
        for name, entry in METHODS.items()
    ]


def _compute_text_embeddings(texts: list[str], encode_texts: EncodeTexts) -> Matrix:
    """Return one embedding per text, encoding only the distinct texts that the built-in vocabulary lacks."""
    builtin_texts = map(get_prompt_text, builtin_vocabulary.load_words())
    vectors_by_text = dict(zip(builtin_texts, builtin_vocabulary.load_vectors(), strict=True))
    missing_texts = [text for text in dict.fromkeys(texts) if text not in vectors_by_text]
    vectors_by_text.update(zip(missing_texts, encode_texts(missing_texts), strict=True))
    return np.array([vectors_by_text[text] for text in texts])
