import numpy as np
import pytest

from tagsmith import TagsmithError, methods
from tagsmith.models.base.estimator import TrainingData
from tagsmith.tagger.model_spec import ModelSpec


def build(model_spec):
    (values,) = model_spec.list_candidates()
    return model_spec.build_scorer(values, [], encode_texts=None)


def test_text_settings_are_parsed_and_set_on_nested_estimators():
    settings = {
        "Label-Kernel": "Delta",
        "rare_first": "no",
        "similarity": "discrete",
        "smoothing": " 0.3",
        "looks": "2",
        "distance": "flickr",
    }
    crf = build(ModelSpec.from_options("clp-crf", "blocks", settings))
    assert (crf.scorer.label_kernel, crf.scorer.rare_first, crf.distance.looks) == ("delta", False, 2)
    assert (crf.scorer.similarity.smoothing, crf.scorer.similarity.codebook_size) == (0.3, 1000)


@pytest.mark.parametrize(("features", "expected_size"), [("regions", 500), ("blocks", 1000)])
@pytest.mark.parametrize("method", ["tm", "plsa"])
def test_default_codebook_size_depends_on_features(method, features, expected_size):
    assert build(ModelSpec.from_options(method, features)).codebook_size == expected_size


@pytest.mark.parametrize("entry", methods(), ids=lambda entry: entry["method"])
def test_listed_defaults_round_trip_through_text(entry):
    text_settings = {name: str(value) for name, value in entry["settings"].items()}
    assert ModelSpec.from_options(entry["method"], settings=text_settings).list_candidates() == [entry["settings"]]


@pytest.mark.parametrize(
    ("method", "features"), [(entry["method"], features) for entry in methods() for features in entry["features"]]
)
def test_tune_yields_several_candidates_for_every_method_except_cooccurrence(method, features):
    candidates = ModelSpec.from_options(method, features, tune=True).list_candidates()
    assert (len(candidates) > 1) == (method != "cooccurrence")


def test_candidates_omit_settings_of_unselected_components():
    model_spec = ModelSpec.from_options("clp", "regions", {"similarity": ["discrete", "embedding"], "gamma": [5, 9]})
    assert model_spec.list_candidates() == [
        {"similarity": "discrete"},
        {"similarity": "embedding", "gamma": 5},
        {"similarity": "embedding", "gamma": 9},
    ]


def test_select_settings_returns_best_candidate_on_held_out_photos(recording_reporter):
    Y = np.eye(20)[np.arange(200) % 20]
    X = Y + 0.1 * np.random.default_rng(0).random(Y.shape)
    training_data = TrainingData.from_arrays(X, sum(np.roll(Y, shift, axis=1) for shift in range(5)))
    model_spec = ModelSpec.from_options("knn", settings={"gamma": [0.001, 15, 0.002]})
    assert model_spec.select_settings(training_data, [], None, recording_reporter) == {"gamma": 15}
    assert "Chose gamma=15 for knn" in recording_reporter.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("plsa-crf-crf",), "no method 'plsa-crf-crf'"),
        (("tm", "embedding"), "choose from regions, blocks, patches$"),
        (("tm", None, {"gamma": 1}), "no setting 'gamma': choose from alpha, codebook_size, iterations, power"),
        (("tm", None, {"alpha": "nan"}), "alpha must be a number from 0 to 1,000,000,000"),
        (("tm", None, {"iterations": "2.5"}), "iterations must be an integer"),
        (("tm", None, {"alpha": []}), "'alpha' has no value"),
        (("tm", None, {"alpha": list(range(99)), "iterations": list(range(99))}), "9,801 combinations.*limit is 500"),
        (("clp", None, {"similarity": "discrete"}), "similarity must be one of embedding"),
        (("plsa-crf", None, {"distance": "unknown"}), "one of ngd, flickr, wordnet, constant"),
    ],
)
def test_from_options_rejects_invalid_options(arguments, message):
    with pytest.raises(TagsmithError, match=message):
        ModelSpec.from_options(*arguments)
