"""A method's settings: the parameters of its estimator and of the nested estimators, in one flat namespace."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Literal, get_args

from sklearn.base import BaseEstimator

from tagsmith.errors import TagsmithError
from tagsmith.features.specs import get_feature_spec
from tagsmith.models.base.estimator import WordScorer
from tagsmith.models.base.parameters import check_value, get_scalar_parameters
from tagsmith.models.crf.distances import ConstantDistance, GoogleDistance, WordNetDistance
from tagsmith.models.crf.flickr import FlickrDistance
from tagsmith.models.propagation.clp import LABEL_KERNELS
from tagsmith.models.propagation.similarity import ContinuousSimilarity, DiscreteSimilarity, EmbeddingSimilarity
from tagsmith.tagger.registry import BLOB_FEATURES, Method, get_feature_family

type SettingValues = Mapping[str, Any]

# The settings that select a nested estimator. The first distance is the default, because it scores highest on held-out
# training photos.
COMPONENT_CLASSES: dict[str, dict[str, type]] = {
    "similarity": {
        "embedding": EmbeddingSimilarity,
        "discrete": DiscreteSimilarity,
        "continuous": ContinuousSimilarity,
    },
    "distance": {
        "ngd": GoogleDistance,
        "flickr": FlickrDistance,
        "wordnet": WordNetDistance,
        "constant": ConstantDistance,
    },
}

# The values that `--tune` and `auto` search, and that the evaluation report plots.
SETTING_GRIDS: dict[str, tuple[Any, ...]] = {
    "agreement": (0.0, 1e3, 1e4, 2e4, 5e4, 1e5, 2e5, 1e6),
    "alpha": (0.0, 10.0, 30.0, 100.0, 200.0, 400.0, 1000.0, 3000.0),
    "bandwidth": (0.05, 0.1, 0.2, 0.4),
    "codebook_size": (25, 50, 100, 200, 500, 1000, 2000),
    "distance": tuple(COMPONENT_CLASSES["distance"]),
    "gamma": (5.0, 10.0, 15.0, 20.0, 30.0),
    "iterations": (3, 10, 30, 100),
    "label_kernel": tuple(LABEL_KERNELS),
    "penalty": (0.02, 0.05, 0.2, 1.0),
    "prior_strength": (10.0, 50.0, 250.0),
    "smoothing": (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95),
    "topics": (50, 100, 200, 400, 800),
    "word_weight": (0.0, 0.5, 0.9),
}

# The similarities that each feature family supports. The first is the default.
_SIMILARITIES_BY_FAMILY = {"embedding": ("embedding",), BLOB_FEATURES: ("discrete", "embedding")}
_BAG_SIMILARITIES = "continuous", "discrete", "embedding"

# These override the estimators' own defaults.
_DEFAULTS_BY_FAMILY: dict[str, dict[str, Any]] = {
    "regions": {"codebook_size": 500},
    "blocks": {"codebook_size": 1000},
    "patches": {"codebook_size": 1000},
}

_BOOLEANS_BY_TEXT = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def configure_scorer(method: Method, features: str, values: SettingValues) -> tuple[WordScorer, dict[str, Any]]:
    """Return an unfitted estimator of ``method`` and the resolved values of all its settings.

    Args:
        method: The registry entry.
        features: The feature name, which determines some defaults and the supported similarities.
        values: The requested values, as objects or as text. Names that the estimator lacks are ignored.
    """
    scorer = method.create_scorer()
    requested = {**_get_feature_defaults(features), **values}
    component_choices = {
        "similarity": _SIMILARITIES_BY_FAMILY.get(get_feature_family(features), _BAG_SIMILARITIES),
        "distance": SETTING_GRIDS["distance"],
    }
    settings = {}
    for estimator in list_estimators(scorer):
        for name in sorted(COMPONENT_CLASSES.keys() & estimator.get_params(deep=False)):
            choices = component_choices[name]
            settings[name] = _parse_value(name, requested.get(name, choices[0]), Literal[choices])
            setattr(estimator, name, COMPONENT_CLASSES[name][settings[name]]())
    # The estimators are listed again, because the loop above replaces the nested ones.
    for estimator in list_estimators(scorer):
        for name, type_hint in get_scalar_parameters(type(estimator)).items():
            settings[name] = _parse_value(name, requested.get(name, getattr(estimator, name)), type_hint)
            setattr(estimator, name, settings[name])
    return scorer, settings


def expand_auto(name: str, values: Iterable[Any]) -> tuple[Any, ...]:
    """Return ``values`` with each ``"auto"`` replaced by the grid of the setting ``name``."""
    expanded = []
    for value in values:
        if not (isinstance(value, str) and value.strip().lower() == "auto"):
            expanded.append(value)
        elif name in SETTING_GRIDS:
            expanded += SETTING_GRIDS[name]
        else:
            raise TagsmithError(f"{name} has no standard values for 'auto': give a comma-separated list of values")
    return tuple(expanded)


def list_estimators(scorer: WordScorer) -> list[BaseEstimator]:
    """Return ``scorer`` followed by the estimators nested in its parameters, at any depth."""
    return [scorer, *(value for value in scorer.get_params().values() if isinstance(value, BaseEstimator))]


def _get_feature_defaults(features: str) -> SettingValues:
    defaults = _DEFAULTS_BY_FAMILY.get(get_feature_family(features), {})
    if ":" in features and (region_options := get_feature_spec(features).region_options):
        return defaults | {"colour_values": region_options.colour_width}
    return defaults


def _parse_value(name: str, value: Any, type_hint: Any) -> Any:
    """Return ``value``, converted if it is text, after validating it against ``type_hint``."""
    if isinstance(value, str):
        value = value.strip().lower()
        if type_hint is bool:
            value = _BOOLEANS_BY_TEXT.get(value, value)
        elif (value_type := get_args(type_hint)[0]) in (int, float):
            with suppress(ValueError):  # check_value reports the text
                value = value_type(value)
    try:
        check_value(name, value, type_hint)
    except ValueError as error:
        raise TagsmithError(str(error)) from error
    return value
