import json
import pkgutil
from importlib import import_module
from inspect import getmembers, isclass, signature
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator

from tagsmith import Tagger, models
from tagsmith.models.base.inputs import as_bags
from tagsmith.tagger.registry import METHODS
from tagsmith.tagger.stored_types import STORED_TYPES, TYPES_BY_CLASS, TYPES_BY_NAME

MODELS_DIRECTORY = Path(__file__).parents[1] / "released" / "models-2"
EXPECTED = json.loads((MODELS_DIRECTORY / "expected.json").read_text("utf-8"))
TOLERANCE = 1e-4


def read_tree(path):
    """Return a saved model's JSON tree, with each array reference replaced by the array's dtype, shape and bytes."""
    with np.load(path) as arrays:

        def resolve_array(node):
            if node.keys() != {"array"}:
                return node
            array = arrays[node["array"]]
            return array.dtype, array.shape, array.tobytes()

        return json.loads(arrays["tagsmith"].tobytes(), object_hook=resolve_array)


def load_inputs(features):
    with np.load(MODELS_DIRECTORY / "inputs.npz") as arrays:
        inputs = arrays[features]
    return as_bags(inputs) if inputs.ndim == 3 else inputs


def find_estimator_classes():
    modules = (import_module(module.name) for module in pkgutil.walk_packages(models.__path__, f"{models.__name__}."))
    classes = {value for module in modules for _, value in getmembers(module, isclass)}
    return {cls for cls in classes if issubclass(cls, BaseEstimator) and cls.__module__.startswith(models.__name__)}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_released_model_gives_the_released_results(name):
    tagger, expected = Tagger.load(MODELS_DIRECTORY / f"{name}.tagsmith"), EXPECTED[name]
    assert (tagger.method, tagger.features) == (expected["method"], expected["features"])
    assert (tagger.words, tagger.settings) == (expected["words"], expected["settings"])
    X = load_inputs(tagger.features)
    np.testing.assert_allclose(tagger.model.thresholds_, expected["cutoffs"], rtol=1e-6)
    np.testing.assert_allclose(tagger.predict_proba(X), expected["probabilities"], atol=TOLERANCE)
    assert list(map(dict, tagger.predict_tags(X))) == [
        pytest.approx(dict(tags), abs=TOLERANCE) for tags in expected["tags"]
    ]


@pytest.mark.parametrize("name", EXPECTED)
def test_saving_a_released_model_again_preserves_its_tree_and_arrays(tmp_path, name):
    path = MODELS_DIRECTORY / f"{name}.tagsmith"
    Tagger.load(path).save(tmp_path / "model")
    assert read_tree(tmp_path / "model") == read_tree(path)


def test_every_method_has_a_fixture_and_every_fixture_has_expected_results():
    assert METHODS.keys() <= {expected["method"] for expected in EXPECTED.values()}
    assert {path.stem for path in MODELS_DIRECTORY.glob("*.tagsmith")} == EXPECTED.keys()


def test_every_concrete_estimator_class_has_exactly_one_row():
    classes = find_estimator_classes()
    base_classes = {base for cls in classes for base in cls.__bases__}
    assert classes - base_classes <= TYPES_BY_CLASS.keys() <= classes
    assert len(STORED_TYPES) == len(TYPES_BY_CLASS) == len(TYPES_BY_NAME)


@pytest.mark.parametrize("row", STORED_TYPES, ids=lambda row: row.name)
def test_a_row_maps_fields_one_to_one_and_covers_the_constructor_parameters(row):
    assert row.renamed.keys() <= set(row.fields)
    assert len(row.fields_by_attribute) == len(row.fields)
    assert signature(row.estimator_class).parameters.keys() <= row.fields_by_attribute.keys()
