import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator

from tagsmith import Reporter, Tagger, TagsmithError
from tagsmith.features.specs import FEATURE_SPECS
from tagsmith.models.base.inputs import as_bags
from tagsmith.tagger import builtin_vocabulary, serialization, stored_types
from tagsmith.tagger.model_spec import ModelSpec
from tagsmith.tagger.registry import METHODS
from tests.tagger.test_released_models import MODELS_DIRECTORY, read_tree

RELEASED_DIRECTORY = Path(__file__).parents[1] / "released"
WORDS = ["Tiere|Hund", "犬", "=cat"]
EMBEDDINGS = builtin_vocabulary.load_vectors()[:40]
TRAIN_COUNT = 30


def make_features(feature_name):
    spec = FEATURE_SPECS[feature_name]
    return as_bags(vector[: 4 * spec.width].reshape(4, -1) for vector in EMBEDDINGS) if spec.is_bag else EMBEDDINGS


def fit_tagger(method="fusion", features=None, settings=None):
    model_spec = ModelSpec.from_options(method, features, settings)
    X, Y = make_features(model_spec.features)[:TRAIN_COUNT], np.eye(len(WORDS))[np.arange(TRAIN_COUNT) % len(WORDS)]
    return Tagger.fit(model_spec, WORDS, X, Y, lambda texts: EMBEDDINGS[: len(texts)], Reporter())


@pytest.fixture
def model_path(tmp_path):
    fit_tagger().save(tmp_path / "model")
    return tmp_path / "model"


def rewrite_tree(path, modify_tree):
    with np.load(path) as archive:
        arrays = dict(archive)
    tree = json.loads(arrays["tagsmith"].tobytes())
    modify_tree(tree)
    with path.open("wb") as file:
        np.savez(file, **arrays | {"tagsmith": np.frombuffer(json.dumps(tree).encode(), np.uint8)})


def extract_names(node):
    """Return the nested type and field names of an estimator's node, or None for any other value."""
    match node:
        case {"model": type_name, "state": state}:
            return type_name, {name: extract_names(value) for name, value in state.items()}
    return None


def assert_same_predictions(actual_tagger, expected_tagger):
    X = make_features(expected_tagger.features)
    for options in ({}, {"top": 2}, {"top": 3}):
        expected = list(expected_tagger.predict_tags(X, **options))
        assert list(actual_tagger.predict_tags(X, **options)) == expected
    assert len(expected) == len(X)
    assert all(expected)


@pytest.mark.parametrize("method", [*METHODS, "fusion-crf"])
def test_round_trip_preserves_predictions_and_released_field_names(tmp_path, method):
    tagger = fit_tagger(method)
    tagger.save(tmp_path / "model")
    assert_same_predictions(Tagger.load(tmp_path / "model"), tagger)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    actual, expected = (read_tree(path) for path in (tmp_path / "model", MODELS_DIRECTORY / f"{method}.tagsmith"))
    assert (actual["version"], actual["state"].keys()) == (expected["version"], expected["state"].keys())
    assert extract_names(actual["state"]["model"]) == extract_names(expected["state"]["model"])


@pytest.mark.parametrize(
    ("method", "features", "settings"),
    [
        ("clp-crf", "blocks", {"distance": "flickr"}),
        ("clp-crf", "blocks", {"distance": "constant", "similarity": "discrete"}),
        ("fusion", "embedding", {"most_exact": 0}),
    ],
    ids=["flickr-distance", "discrete-similarity", "approximate-fusion"],
)
def test_round_trip_preserves_non_default_components(tmp_path, method, features, settings):
    tagger = fit_tagger(method, features, settings)
    tagger.save(tmp_path / "model")
    loaded = Tagger.load(tmp_path / "model")
    assert loaded.settings == settings
    assert_same_predictions(loaded, tagger)


@pytest.mark.parametrize("content", [b"", b"text", pickle.dumps({"a": 1})], ids=["empty", "text", "pickle"])
def test_load_rejects_other_file_types(tmp_path, content):
    (tmp_path / "other").write_bytes(content)
    with pytest.raises(TagsmithError, match="not a tagsmith model"):
        Tagger.load(tmp_path / "other")


@pytest.mark.parametrize("content", [b"text", pickle.dumps({"a": 1})], ids=["text", "pickle"])
def test_save_does_not_overwrite_other_file_types(tmp_path, content):
    (tmp_path / "other").write_bytes(content)
    with pytest.raises(TagsmithError, match="exists and is not a tagsmith model"):
        fit_tagger().save(tmp_path / "other")
    assert (tmp_path / "other").read_bytes() == content


def test_save_overwrites_existing_model(model_path):
    fit_tagger("knn").save(model_path)
    assert Tagger.load(model_path).method == "knn"


@pytest.mark.parametrize(
    ("modify_tree", "message"),
    [
        (lambda tree: tree.update(version=99), r"newer tagsmith \(format version 99\)"),
        (lambda tree: tree["state"].update(encoder="another"), "features that this tagsmith cannot make"),
        (lambda tree: tree["state"]["model"].update(model="Pipeline"), "damaged.*unknown type 'Pipeline'"),
        (lambda tree: tree["state"]["model"].update(model="KernelRidge"), "damaged.*unknown type 'KernelRidge'"),
        (lambda tree: tree["state"]["model"]["state"].update(fit=1), "damaged.*field 'fit' in type 'WordChooser'"),
        (lambda tree: tree["state"].update(extra=1), "damaged.*unknown field 'extra'"),
        (lambda tree: tree["state"].pop("settings"), "damaged"),
        (lambda tree: tree["state"]["words"].pop(), "damaged"),
    ],
)
def test_load_rejects_invalid_tree(model_path, modify_tree, message):
    rewrite_tree(model_path, modify_tree)
    with pytest.raises(TagsmithError, match=message):
        Tagger.load(model_path)


def test_load_detects_flipped_bit(model_path):
    content = bytearray(model_path.read_bytes())
    content[len(content) // 2] ^= 1
    model_path.write_bytes(content)
    with pytest.raises(TagsmithError, match="damaged"):
        Tagger.load(model_path)


def test_save_rejects_unlisted_class_and_preserves_existing_file(model_path):
    tagger, content = Tagger.load(model_path), model_path.read_bytes()

    class Unlisted(type(tagger.model)):
        pass

    with pytest.raises(TagsmithError, match="class Unlisted has no row"):
        replace(tagger, model=Unlisted(None)).save(model_path)
    assert model_path.read_bytes() == content


def test_save_skips_private_attributes_and_rejects_unlisted_public_attributes(model_path):
    tagger, expected = Tagger.load(model_path), read_tree(model_path)
    tagger.model._cache = 1
    tagger.save(model_path)
    assert read_tree(model_path) == expected
    tagger.model.extra_ = 1
    with pytest.raises(TagsmithError, match=r"\.extra_ has no field"):
        tagger.save(model_path)


def test_renamed_class_and_attribute_retain_stored_names(tmp_path, monkeypatch):
    class Renamed(BaseEstimator):
        pass

    stored_type = stored_types.StoredType("Original", Renamed, ("size", "old_", "absent_"), renamed={"old_": "new_"})
    monkeypatch.setitem(stored_types.TYPES_BY_CLASS, Renamed, stored_type)
    monkeypatch.setitem(stored_types.TYPES_BY_NAME, "Original", stored_type)
    estimator = Renamed()
    estimator.size, estimator.new_ = 1, 2
    serialization.write_state(tmp_path / "model", {"model": estimator})
    assert read_tree(tmp_path / "model")["state"]["model"] == {"model": "Original", "state": {"size": 1, "old_": 2}}
    with serialization.open_state(tmp_path / "model") as state:
        loaded = state["model"]
    assert (type(loaded), vars(loaded)) == (Renamed, {"size": 1, "new_": 2})


@pytest.mark.parametrize("method", ["fusion", "fusion-crf", "clp"])
def test_version_1_model_reproduces_released_predictions_before_and_after_saving(tmp_path, method):
    released_path, resaved_path = RELEASED_DIRECTORY / f"model-1-{method}.tagsmith", tmp_path / "resaved"
    expected = json.loads((RELEASED_DIRECTORY / "model-1-tags.json").read_text("utf-8"))[method]
    Tagger.load(released_path).save(resaved_path)
    for path in (released_path, resaved_path):
        actual = Tagger.load(path).predict_tags(np.load(RELEASED_DIRECTORY / "model-1-photos.npy"), top=4)
        assert list(map(dict, actual)) == [pytest.approx(dict(tags), abs=1e-4) for tags in expected]
