"""Writing XMP into photo files, verified with ExifTool."""

import os
import re
import shutil

import pytest
from PIL import Image, ImageSequence

from tagsmith import Library, TagsmithError
from tests.builders import make_exif, make_packet, make_random_image, write_dng, write_jpeg
from tests.metadata import exclude_keyword_values, read_all_values
from tests.writeback import read_directory, read_hierarchy, write_words


def read_frames(path):
    with Image.open(path) as image:
        return [frame.tobytes() for frame in ImageSequence.Iterator(image)]


def write_two_frames(path, seed, **options):
    make_random_image(seed).save(path, save_all=True, append_images=[make_random_image(9)], **options)


def make_jumbf_box(box_type, content):
    return (8 + len(content)).to_bytes(4) + box_type + content


def test_write_and_undo_preserve_pixels_and_metadata_in_every_format(photo_directory, exiftool):
    write_two_frames(photo_directory / "two images.jpg", 0, format="MPO", exif=make_exif(6))
    write_two_frames(photo_directory / "-pages%d.tif", 1)
    make_random_image(2).save(photo_directory / "plain.webp")
    rgba_image = make_random_image(3).convert("RGBA")
    rgba_image.save(photo_directory / "tagged.webp", lossless=True, xmp=make_packet(["dog"]), exif=make_exif())
    write_two_frames(photo_directory / "animated.webp", 4)
    make_random_image(5).save(photo_directory / "really a PNG.jpg", "PNG")
    make_random_image(6).save(photo_directory / "é.heic")
    with write_jpeg(photo_directory / "motion.jpg", 7, "dog").open("ab") as file:
        file.write(b"\0\0\0\x18ftypmp42" + bytes(range(256)))
    frames_by_path = {path: read_frames(path) for path in photo_directory.iterdir()}
    write_dng(photo_directory / "raw.dng", make_random_image(8), preview=make_random_image(8))
    before = read_all_values(exiftool, photo_directory)
    assert len(before) == 9

    assert write_words(photo_directory, "sky", embed=True, dry_run=True).skipped == []
    assert read_all_values(exiftool, photo_directory) == before
    assert write_words(photo_directory, "sky", embed=True).skipped == []
    after = read_all_values(exiftool, photo_directory)
    assert all("tagsmith|sky" in str(values["XMP-lr:HierarchicalSubject"]) for values in after.values())
    assert {path: read_frames(path) for path in frames_by_path} == frames_by_path
    assert (photo_directory / "motion.jpg").read_bytes().endswith(bytes(range(256)))
    for name in before.keys() - {"plain.webp", "animated.webp"}:  # their headers gain the XMP flag
        assert exclude_keyword_values(after[name]) == exclude_keyword_values(before[name])
    assert write_words(photo_directory, "sky", embed=True).changes == []

    Library(photo_directory).undo()
    assert read_all_values(exiftool, photo_directory) == before
    assert {path: read_frames(path) for path in frames_by_path} == frames_by_path


@pytest.mark.parametrize(
    ("corrupting_command", "cause"),
    [
        ('"$REAL_EXIFTOOL" -q -overwrite_original -Orientation#=3 0', "also change .*Orientation"),
        ('cp "$ORIGINAL_PHOTO" 0', "did not store"),
        ("perl -0777 -pi -e 'substr($_, -9, 1) ^= chr 1' 0", "change its image data"),
        ("echo trailer >> 0", "also change .*Trailer"),
    ],
)
def test_photo_is_unchanged_if_exiftool_corrupts_staged_copy(
    photo_directory, tmp_path, monkeypatch, exiftool, corrupting_command, cause
):
    shutil.copy(write_jpeg(photo_directory / "a.jpg", 0), tmp_path / "original.jpg")
    wrapper = tmp_path / "bin/exiftool"
    wrapper.parent.mkdir()
    wrapper.write_text(
        f'#!/bin/sh\n"$REAL_EXIFTOOL" "$@"\ncase "$*" in *overwrite_original*) {corrupting_command};; esac\n'
    )
    wrapper.chmod(0o755)
    monkeypatch.setenv("REAL_EXIFTOOL", shutil.which("exiftool"))
    monkeypatch.setenv("ORIGINAL_PHOTO", str(tmp_path / "original.jpg"))
    monkeypatch.setenv("PATH", str(wrapper.parent), prepend=os.pathsep)
    before = read_directory(photo_directory)
    (skipped,) = write_words(photo_directory, "sky", embed=True).skipped
    assert re.search(cause, skipped.cause)
    assert read_directory(photo_directory) == before


def test_unsupported_format_gets_sidecar_and_overriding_sidecar_is_updated(photo_directory, exiftool):
    make_random_image(0).save(photo_directory / "a.gif")
    path = write_jpeg(photo_directory / "b.jpg", 1, "embedded")
    (photo_directory / "b.xmp").write_bytes(make_packet(["external"]))
    written = write_words(photo_directory, "sky", embed=True)
    assert [change.target for change in written.changes] == ["a.gif.xmp", "b.jpg", "b.xmp"]
    assert read_hierarchy(photo_directory / "b.xmp") == ["external", "tagsmith|sky"]
    assert b"external" not in path.read_bytes()

    before = path.read_bytes()
    write_words(photo_directory, "sea")
    assert path.read_bytes() == before
    assert Library(photo_directory).rejections() == []


def test_photo_with_content_credentials_is_skipped(photo_directory, exiftool):
    description_box = make_jumbf_box(b"jumd", b"c2pa" + bytes(12) + b"\3c2pa\0")
    payload = b"JP\0\1\0\0\0\1" + make_jumbf_box(b"jumb", description_box)
    path = write_jpeg(photo_directory / "a.jpg", 0)
    unsigned = path.read_bytes()
    signed = unsigned[:2] + b"\xff\xeb" + (2 + len(payload)).to_bytes(2) + payload + unsigned[2:]  # an APP11 segment
    path.write_bytes(signed)
    (skipped,) = write_words(photo_directory, "sky", embed=True).skipped
    assert "Content Credentials" in skipped.cause
    assert path.read_bytes() == signed


def test_embed_requires_exiftool(photo_directory, monkeypatch):
    write_jpeg(photo_directory / "a.jpg", 0)
    monkeypatch.setenv("PATH", str(photo_directory))
    with pytest.raises(TagsmithError, match="needs ExifTool"):
        write_words(photo_directory, "sky", embed=True)
