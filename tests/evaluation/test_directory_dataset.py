import pytest

from tagsmith import TagsmithError, evaluate
from tests.builders import make_random_image, make_two_tone_image, write_jpeg


def test_table_with_split_column_defines_photos_labels_and_split(photo_directory, tmp_path):
    lines = ["File;Split;Tags", "broken.jpg;test;red"]
    (photo_directory / "broken.jpg").write_bytes(b"")
    for index in range(24):
        image, words = make_two_tone_image(index)
        write_jpeg(photo_directory / f"{index}.jpg", image, "embedded")
        split, keywords = "Train" if index < 18 else "test", [*words, "test only"] if index > 20 else words
        lines.append(f'{index}.jpg;{split};"{";".join(keywords)}"')
    (photo_directory / "tags.csv").write_text("\n".join(lines))
    report_path = tmp_path / "report.html"
    results = evaluate(photo_directory, methods="tm", features=["blocks", "regions"], report=report_path)
    assert [(result["features"], result["words"], result["test_photos"]) for result in results] == [
        ("blocks", 4, 6),
        ("regions", 4, 6),
    ]
    assert min(result["map"] for result in results) > 0.9
    assert report_path.read_text("utf-8").count('src="data:image/jpeg') == 6


@pytest.mark.parametrize(
    ("split", "message"), [("test", r"line 3 .* puts 0\.jpg in both splits"), ("tset", "line 3 .* the split 'tset'")]
)
def test_evaluate_rejects_invalid_split_column(photo_directory, split, message):
    write_jpeg(photo_directory / "0.jpg", 0)
    (photo_directory / "tags.csv").write_text(f"File;Split;Tags\n0.jpg;train;red\n0.jpg;{split};red")
    with pytest.raises(TagsmithError, match=message):
        evaluate(photo_directory, methods="tm")


def test_library_without_table_is_cross_validated(photo_directory, recording_reporter):
    write_jpeg(photo_directory / "untagged.jpg", 0)
    with pytest.raises(TagsmithError, match="nothing to measure"):
        evaluate(photo_directory)
    for index in range(12):
        image, words = make_two_tone_image(index)
        write_jpeg(photo_directory / f"{index}.jpg", image, *words)
    results = [
        evaluate(photo_directory, methods=method, reporter=recording_reporter)[0] for method in ("fusion", "mbrm")
    ]
    assert [(result["features"], result["test_photos"]) for result in results] == [("embedding", 12), ("blocks", 12)]
    assert min(result["map"] for result in results) > 0.7
    assert "in 5 folds" in recording_reporter.text


def test_grouping_by_capture_time_prevents_leakage_between_burst_frames(photo_directory):
    """Each burst's keyword is independent of its image, so only leakage across folds can produce a high mAP."""
    for index in range(48):
        burst, frame = divmod(index, 4)
        for subdirectory, capture_time in (("timed", f"2020:01:{burst + 1:02} 12:00:0{frame}"), ("untimed", None)):
            write_jpeg(
                photo_directory / subdirectory / f"{index}.jpg",
                make_random_image(burst, (96 + frame, 64)),
                "ab"[burst % 2],
                capture_time=capture_time,
            )
    timed, untimed = (
        evaluate(photo_directory / subdirectory, methods="knn", features="blocks")[0]
        for subdirectory in ("timed", "untimed")
    )
    assert timed["map"] < 0.8
    assert untimed["map"] > 0.95
