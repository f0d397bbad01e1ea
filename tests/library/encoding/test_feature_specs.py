"""Block, patch and region features, and the options of regions, in the library's jobs."""

import pytest

from tagsmith import Library, TagsmithError, evaluate
from tests.processes import parse_jsonl_by_file, run_tagsmith


@pytest.mark.parametrize(("method", "features"), [("tm", "regions"), ("plsa-crf", "blocks"), ("crm", "patches")])
def test_features_are_extracted_once_and_saved_model_includes_codebook(
    two_tone_directory, tmp_path, recording_reporter, method, features
):
    library = Library(two_tone_directory, reporter=recording_reporter)
    assert library.index(features=features).encoded == 25
    library.train(method=method, features=features).save(tmp_path / "model")
    (photo,) = library.suggest(top=2, model=tmp_path / "model")
    assert {tag.word for tag in photo.tags} == {"red", "green"}
    assert recording_reporter.completed_counts["Encoding"] == 25
    if features == "patches":  # the same pass stores the embeddings
        assert library.index().encoded == 0


def test_each_set_of_region_options_is_extracted_once_and_saved_with_model(
    two_tone_directory, tmp_path, recording_reporter
):
    library = Library(two_tone_directory, reporter=recording_reporter)
    features = "regions:meanshift,luv,histogram,tamura,fourier"
    library.train(method="tm", features=features, settings={"word_weight": 0.9}).save(tmp_path / "model")
    assert library.index(features="regions:fourier,tamura,histogram,luv,meanshift").encoded == 1
    assert library.index(features="regions").encoded == 25
    result = run_tagsmith("tag", two_tone_directory, "--model", tmp_path / "model", "--top", 2, "--format", "jsonl")
    assert {tag["word"] for tag in parse_jsonl_by_file(result)["new.jpg"]["tags"]} == {"red", "green"}


def test_evaluate_returns_row_for_each_set_of_region_options(two_tone_directory):
    feature_names = ["regions:rgb,layout", "regions:glcm,moments"]
    results = evaluate(two_tone_directory, methods="crm", features=feature_names)
    assert [result["features"] for result in results] == feature_names
    assert min(result["map"] for result in results) > 0.8


def test_unknown_region_option_is_rejected_before_reading_files(two_tone_directory, recording_reporter):
    with pytest.raises(TagsmithError, match="regions has no option 'hsv'"):
        Library(two_tone_directory, reporter=recording_reporter).train(method="tm", features="regions:hsv")
    assert recording_reporter.completed_counts == {}
