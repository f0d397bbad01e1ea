import csv
import io
import json

import pytest
from sklearn.metrics import average_precision_score

from tagsmith import TagsmithError, evaluate
from tagsmith.models.translation.ibm_model1 import TranslationModel
from tests.evaluation.conftest import TEST_COUNT, TRAIN_COUNT, VISUAL_WORD_COUNT, WORDS
from tests.processes import run_tagsmith


def test_evaluate_fits_on_training_file_and_scores_test_file(mulan_directory, arff_rows):
    (result,) = evaluate(mulan_directory, methods="tm")
    X, Y = arff_rows[:, :VISUAL_WORD_COUNT], arff_rows[:, VISUAL_WORD_COUNT:]
    scores = TranslationModel().fit(X[:TRAIN_COUNT], Y[:TRAIN_COUNT]).decision_function(X[TRAIN_COUNT:])
    assert result["map"] == pytest.approx(average_precision_score(Y[TRAIN_COUNT:], scores))
    assert result["features"] == "blobs"
    assert (result["words"], result["train_photos"], result["test_photos"]) == (len(WORDS), TRAIN_COUNT, TEST_COUNT)
    assert [point["cut"] for point in result["cuts"]] == list(range(1, 11))
    assert result["cuts"][4]["f1"] == result["f1"]
    assert result["mean_f"] == pytest.approx((result["common"]["mean_f"] + result["rare"]["mean_f"]) / 2)
    assert result["common"]["precision"] > result["rare"]["precision"]


def test_train_size_preserves_vocabulary_and_depends_on_seed(mulan_directory):
    first, same_seed, other_seed = (
        evaluate(mulan_directory, methods="tm", train_size=3, seed=seed)[0] for seed in (1, 1, 2)
    )
    assert (first["words"], first["train_photos"]) == (len(WORDS), 3)
    assert first["map"] == same_seed["map"] != other_seed["map"]


def test_settings_apply_only_to_methods_that_support_them(mulan_directory):
    results = evaluate(
        mulan_directory, methods=["rtm", "clp"], settings={"alpha": 7}, vary={"label_kernel": ["delta", "count"]}
    )
    assert [(result["label"], result["settings"]) for result in results] == [
        ("rtm", {"alpha": 7}),
        ("clp label_kernel=delta", {"label_kernel": "delta"}),
        ("clp label_kernel=count", {"label_kernel": "count"}),
    ]
    assert results[1]["map"] != results[2]["map"] == evaluate(mulan_directory, methods="knn")[0]["map"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "crm"}, "crm needs photos"),
        ({"features": "blocks"}, "only features are 'blobs', not 'blocks'"),
        ({"settings": {"colour": 1}}, "none of the selected methods has the setting 'colour'"),
        ({"methods": "rtm", "vary": {"alpha": list(range(201))}}, "201 models, but the limit is 200"),
        ({"train_size": 201}, "there are 200 tagged photos"),
        ({"train_size": 0}, "needs tagged photos"),
        ({"train_size": -2}, "train-size cannot be negative, got -2"),
        ({"seed": -1}, "seed cannot be negative, got -1"),
        ({"methods": "tm-crf", "settings": {"distance": "wordnet"}, "wordnet": "missing"}, "wordnet-base"),
    ],
)
def test_evaluate_rejects_invalid_options(mulan_directory, options, message):
    with pytest.raises(TagsmithError, match=message):
        evaluate(mulan_directory, **options)


def test_command_prints_same_results_in_every_format(mulan_directory):
    jsonl_output, table_output, csv_output = (
        run_tagsmith("evaluate", mulan_directory, "--format", output_format).stdout
        for output_format in ("jsonl", "table", "csv")
    )
    results = list(map(json.loads, jsonl_output.splitlines()))
    assert [result["method"] for result in results] == ["cooccurrence", "tm", "cmrm", "rtm", "rstm", "clp"]
    assert table_output.splitlines()[2].split()[:3] == ["tm", "blobs", f"{results[1]['precision']:.3f}"]
    row = next(csv.DictReader(io.StringIO(csv_output)))
    assert float(row["map_low"]) < float(row["map"]) == pytest.approx(results[0]["map"], abs=1e-5)
