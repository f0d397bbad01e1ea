"""The configurations to compare: each combination of a method, a feature type and values of the varied settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from tagsmith.errors import TagsmithError
from tagsmith.tagger.model_spec import ModelSpec, format_settings, normalize_choices
from tagsmith.tagger.registry import BLOB_FEATURES, METHODS, get_feature_family, get_method

REFERENCE_METHODS = "cooccurrence", "tm", "cmrm", "rtm", "rstm", "clp"  # those that Kang compares on visual words
MAX_CONFIGURATIONS = 200


@dataclass(frozen=True)
class Configuration:
    """One row of a comparison: a model specification, and its values of the varied settings."""

    model_spec: ModelSpec
    varied_settings: dict[str, Any]

    @property
    def label(self) -> str:
        """The method's name followed by the varied settings, such as ``clp label_kernel=delta``."""
        return f"{self.model_spec.method} {format_settings(self.varied_settings)}".strip()


def build_configurations(
    methods: Sequence[str],
    features: Sequence[str],
    settings: Mapping[str, Any] | None,
    vary: Mapping[str, Any] | None,
    *,
    tune: bool,
    wordnet: Path | None,
) -> list[Configuration]:
    """Return the distinct configurations that the arguments of ``evaluate`` describe.

    Each feature type and each setting applies to the methods that support it. One that no method supports is an
    error.
    """
    fixed_choices, varied_choices = normalize_choices(settings), normalize_choices(vary)
    pairs = [(method, name) for method in dict.fromkeys(methods) for name in _select_features(method, features)]
    supported_features = {feature_name for _, feature_name in pairs}
    if unsupported := [name for name in features if name not in supported_features]:
        raise TagsmithError(f"none of the selected methods supports the features '{unsupported[0]}'")
    if (count := len(pairs) * prod(map(len, varied_choices.values()))) > MAX_CONFIGURATIONS:
        raise TagsmithError(f"the comparison would have {count:,} models, but the limit is {MAX_CONFIGURATIONS}")

    configurations: list[Configuration] = []
    for (method, feature_name), values in product(pairs, product(*varied_choices.values())):
        requested = fixed_choices | normalize_choices(dict(zip(varied_choices, values, strict=True)))
        setting_names = ModelSpec(method, feature_name, requested).list_setting_names()
        applicable = {name: choices for name, choices in requested.items() if name in setting_names}
        model_spec = ModelSpec.from_options(method, feature_name, applicable, tune=tune, wordnet=wordnet)
        varied_settings = {
            name: value for name, value in model_spec.list_candidates()[0].items() if name in varied_choices
        }
        if (configuration := Configuration(model_spec, varied_settings)) not in configurations:
            configurations.append(configuration)

    model_specs = [configuration.model_spec for configuration in configurations]
    for name in fixed_choices | varied_choices:
        if not any(name in model_spec.choices for model_spec in model_specs):
            available = sorted(set().union(*(model_spec.list_setting_names() for model_spec in model_specs)))
            raise TagsmithError(
                f"none of the selected methods has the setting '{name}': choose from {', '.join(available)}"
            )
    return configurations


def _select_features(method: str, features: Sequence[str]) -> list[str]:
    """Return those of ``features`` that ``method`` supports, or its default if ``features`` is empty."""
    supported = get_method(method).features
    if BLOB_FEATURES in features and BLOB_FEATURES not in supported:
        alternatives = ", ".join(name for name, entry in METHODS.items() if BLOB_FEATURES in entry.features)
        raise TagsmithError(
            f"{method} needs photos, but ARFF files contain only visual words: choose from {alternatives}"
        )
    selected = [name for name in dict.fromkeys(features) if get_feature_family(name) in supported]
    # If none is supported, the first is returned so that ModelSpec.from_options reports it.
    return selected or [(features or supported)[0]]
