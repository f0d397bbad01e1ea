"""End-to-end tests on third-party data: original camera files, and a subset of Corel5k."""

import json
import re
import shutil

import numpy as np
import pytest

from benchmarks.common.dataset import TaggedDataset, write_tag_table
from tagsmith import Library, evaluate
from tagsmith.photos.decode import decode_square
from tagsmith.tagger import builtin_vocabulary
from tests.builders import write_jpeg
from tests.metadata import exclude_keyword_values, read_all_values
from tests.processes import parse_jsonl_by_file, run_tagsmith
from tests.writeback import write_words

TRUNCATED_FILES = {"exiv2/Canon-R6-pruned.CR3", "exiv2/IMG_1361.dng"}


def read_keywords_with_exiftool(exiftool, *arguments):
    """Return the keywords of every file that has any, as ExifTool reads them, merged by the documented rules."""
    fields = ["MWG:Keywords", "XMP:Subject", "HierarchicalSubject", "TagsList", "XPKeywords"]
    keywords_by_file = {}
    for record in json.loads(exiftool("-json", "-r", *(f"-{field}" for field in fields), *arguments)):
        mwg_keywords, subject, hierarchy, tags_list, xp_keywords = (
            list(map(str, np.atleast_1d(record.get(field.rpartition(":")[2], [])))) for field in fields
        )
        all_words = {*(mwg_keywords or subject), *hierarchy, *(path.replace("/", "|") for path in tags_list)}
        all_words |= {word for text in xp_keywords for word in text.split(";")}
        levels = {level for word in all_words if "|" in word for level in word.split("|")}
        if keywords := {word for word in all_words - levels if not word.startswith("darktable|")}:
            keywords_by_file[record["SourceFile"]] = keywords
    return keywords_by_file


def test_all_camera_files_except_truncated_ones_are_tagged(shared_data_directory):
    camera_directory = shared_data_directory / "camera"
    result = run_tagsmith("tag", camera_directory, "--all", "--top", 25, "--format", "jsonl")
    records = parse_jsonl_by_file(result)
    photos = {
        path.relative_to(camera_directory).as_posix() for path in camera_directory.glob("*/*") if path.suffix != ".xmp"
    }
    assert records.keys() == photos - TRUNCATED_FILES
    assert set(re.findall(r"^Skipped (.+?): truncated", result.stderr, re.MULTILINE)) == TRUNCATED_FILES

    for shape in ("Landscape", "Portrait"):
        tag_lists = (records[f"orientation/{shape}_{orientation}.jpg"]["tags"] for orientation in range(1, 9))
        # Only built-in words are compared. The files' own keywords, such as "test keyword 2", describe no content.
        builtin_words = builtin_vocabulary.load_words()
        rankings = [[tag["word"] for tag in tags if tag["word"] in builtin_words][:10] for tags in tag_lists]
        for ranking in rankings:
            assert ranking[0] in rankings[0][:2]
            assert len({*ranking} & {*rankings[0]}) >= 6


@pytest.mark.parametrize("shape", ["Landscape", "Portrait"])
def test_all_orientations_decode_to_the_same_image(shared_data_directory, shape):
    """The upright images differ only in a printed digit."""
    paths = (shared_data_directory / f"camera/orientation/{shape}_{orientation}.jpg" for orientation in range(1, 9))
    reference_image, *other_images = (decode_square(str(path), 224).astype(float) for path in paths)
    assert max(np.abs(image - reference_image).mean() for image in other_images) < 4
    assert np.abs(reference_image[:, ::-1] - reference_image).mean() > 20  # a mirrored image would be detected


def test_embedded_keywords_match_exiftool(shared_data_directory, exiftool):
    camera_directory = shared_data_directory / "camera"
    expected = read_keywords_with_exiftool(exiftool, "--ext", "xmp", camera_directory)
    assert len(expected) > 10
    actual = Library(camera_directory).keywords()
    assert {str(camera_directory / file): set(words) for file, words in actual.items()} == expected


def test_sidecar_keywords_match_exiftool(shared_data_directory, photo_directory, exiftool, recording_reporter):
    for seed, sidecar in enumerate(shared_data_directory.glob("camera/*/*.xmp")):
        shutil.copy(sidecar, photo_directory)
        write_jpeg(photo_directory / f"{sidecar.stem}{'' if sidecar.stem.endswith('.heic') else '.jpg'}", seed)
    (photo_directory / "2020.xmp").write_text(
        (shared_data_directory / "camera/immich/2020.xmp").read_text("utf-16"), "utf-8"
    )
    expected = read_keywords_with_exiftool(exiftool, "-ext", "xmp", photo_directory)
    # Restore the original, which is in UTF-16. ExifTool cannot read that encoding.
    shutil.copy(shared_data_directory / "camera/immich/2020.xmp", photo_directory)

    actual = Library(photo_directory, reporter=recording_reporter).keywords()
    assert {str((photo_directory / file).with_suffix(".xmp")): set(words) for file, words in actual.items()} == expected
    assert len(expected) > 10
    assert "Skipped" not in recording_reporter.text


@pytest.mark.parametrize("embed", [False, True], ids=["sidecars", "embedded"])
def test_write_and_undo_preserve_all_other_metadata(shared_data_directory, tmp_path, exiftool, embed):
    camera_directory = shutil.copytree(
        shared_data_directory / "camera", tmp_path / "camera", copy_function=shutil.copyfile
    )
    for path in (camera_directory, *camera_directory.iterdir()):
        path.chmod(0o755)
    for seed, sidecar in enumerate(sorted(camera_directory.glob("*/*.xmp"))):
        if sidecar.name != "2020.xmp" and not list(sidecar.parent.glob(f"{sidecar.stem.partition('.')[0]}.[!x]*")):
            write_jpeg(sidecar.with_name(f"{sidecar.stem}{'' if '.' in sidecar.stem else '.jpg'}"), seed)
    for name in ("immich/2020.xmp", "sources.csv", *TRUNCATED_FILES):
        (camera_directory / name).unlink()
    values_before = read_all_values(exiftool, camera_directory)
    human_keywords = Library(camera_directory).keywords(all=True)

    result = write_words(camera_directory, "Sea|Küste", embed=embed)
    values_after = read_all_values(exiftool, camera_directory)
    assert len(human_keywords) > 10
    assert {change.file for change in result.changes} == human_keywords.keys()
    assert result.skipped == []
    for change in result.changes:
        assert "tagsmith|Sea|Küste" in str(values_after[change.target]["XMP-lr:HierarchicalSubject"])
    assert {file: exclude_keyword_values(values_after[file]) for file in values_before} == {
        file: exclude_keyword_values(values_before[file]) for file in values_before
    }
    assert Library(camera_directory).keywords(all=True) == human_keywords

    Library(camera_directory).undo()
    assert read_all_values(exiftool, camera_directory) == values_before


def test_100_examples_improve_average_precision_on_corel5k(shared_data_directory, photo_directory, tmp_path):
    """``benchmarks.messy`` measures the full data set, which takes many minutes to encode."""
    corel = TaggedDataset.from_directory(shared_data_directory / "corel5k")
    sampled_files = np.random.default_rng(0).choice(list(corel.train), 100, replace=False)
    training_sample = {file: corel.train[file] for file in sampled_files}
    (photo_directory / "images").mkdir()
    for file in [*training_sample, *corel.test]:
        (photo_directory / file).symlink_to(corel.directory / file)

    precisions = []
    for table, min_precision in ((None, 0.48), (write_tag_table(tmp_path / "tags.csv", training_sample), 0.52)):
        suggestions = Library(photo_directory, tags=table).suggest(all=True, words=corel.words, top=len(corel.words))
        scores = corel.build_test_score_matrix({photo.file: dict(photo.tags) for photo in suggestions})
        precisions.append(corel.compute_test_metrics(scores)["map"])
        assert precisions[-1] >= min_precision
    assert 0.5 < precisions[0] < precisions[1] - 0.01


def test_methods_reach_minimum_mean_f_on_corel5k_blobs(shared_data_directory):
    min_mean_f = {"tm": 0.060, "cmrm": 0.070, "rtm": 0.075, "rstm": 0.088, "clp": 0.088}
    results = evaluate(shared_data_directory / "corel5k-blobs", methods=list(min_mean_f))
    assert {result["method"] for result in results} == min_mean_f.keys()
    assert {(result["words"], result["test_photos"]) for result in results} == {(260, 500)}
    assert [result["method"] for result in results if result["mean_f"] < min_mean_f[result["method"]]] == []
