"""Combining a file's embedded keywords with those of its sidecars."""

import os

import pytest

from tagsmith import Library
from tests.builders import CAPTURE_TIME, make_packet, make_random_image, write_dng, write_jpeg


def test_sidecars_override_each_field_separately(photo_directory):
    for stem in "abcd":
        write_jpeg(photo_directory / f"{stem}.JPG", ord(stem), "flat", hierarchy=["Embedded|Path"])
    (photo_directory / "a.xmp").write_bytes(make_packet(["short"]))
    (photo_directory / "b.xmp").write_bytes(make_packet(["short"], ["Short|Path"]))
    (photo_directory / "b.jpg.XMP").write_bytes(make_packet(["long"]))
    (photo_directory / "c.JPG.xmp").write_bytes(make_packet([], []))
    (photo_directory / "d.JPG.xmp").write_bytes(make_packet())
    assert Library(photo_directory).keywords(all=True) == {
        "a.JPG": ["Embedded|Path", "short"],
        "b.JPG": ["Short|Path", "long"],
        "c.JPG": [],
        "d.JPG": ["Embedded|Path", "flat"],
    }


@pytest.mark.parametrize(
    ("jpeg_capture_time", "extra_xml", "expected_files"),
    [
        (CAPTURE_TIME, "", ["a.dng", "a.jpg"]),
        ("2021:01:01 00:00:00", "", ["a.dng"]),
        (None, "<photoshop:SidecarForExtension>JPG</photoshop:SidecarForExtension>", ["a.jpg"]),
    ],
)
def test_short_sidecar_applies_to_files_of_one_photo(photo_directory, jpeg_capture_time, extra_xml, expected_files):
    write_dng(photo_directory / "a.dng", make_random_image(0), capture_time=CAPTURE_TIME)
    write_jpeg(photo_directory / "a.jpg", 1, capture_time=jpeg_capture_time)
    (photo_directory / "a.xmp").write_bytes(make_packet(["dog"], extra_xml=extra_xml))
    assert list(Library(photo_directory).keywords().items()) == [(file, ["dog"]) for file in expected_files]


def test_sidecar_matching_unrelated_photos_is_skipped(photo_directory, recording_reporter):
    write_jpeg(photo_directory / "a.jpg", 0)
    make_random_image(1).save(photo_directory / "a.png")
    (photo_directory / "a.xmp").write_bytes(make_packet(["dog"]))
    assert Library(photo_directory, reporter=recording_reporter).keywords() == {}
    assert "Skipped a.xmp: several photos" in recording_reporter.text


def test_malformed_sidecar_is_reported_and_overrides_nothing(photo_directory, recording_reporter):
    write_jpeg(photo_directory / "a.jpg", 0, "dog")
    (photo_directory / "a.jpg.xmp").write_bytes(make_packet(["cat"])[:-9])
    assert Library(photo_directory, reporter=recording_reporter).keywords() == {"a.jpg": ["dog"]}
    assert "Skipped a.jpg.xmp: its XMP is not valid XML" in recording_reporter.text


def test_edit_is_detected_despite_same_size_and_modification_time(photo_directory):
    path = write_jpeg(photo_directory / "a.jpg", 0, "dog")
    (photo_directory / "a.xmp").write_bytes(make_packet(["owl"]))
    assert Library(photo_directory).keywords() == {"a.jpg": ["owl"]}
    (photo_directory / "a.xmp").unlink()
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b">dog<", b">cat<"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert Library(photo_directory).keywords() == {"a.jpg": ["cat"]}
