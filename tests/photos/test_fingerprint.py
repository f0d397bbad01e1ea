"""A fingerprint depends on a file's image data and on nothing else."""

import hashlib
import shutil

import numpy as np
import pytest
from PIL import Image

from tagsmith.errors import UnreadableFileError
from tagsmith.photos.decode import decode_square
from tagsmith.photos.fingerprint import compute_fingerprint
from tagsmith.photos.source import open_source
from tests.builders import make_random_image, write_dng

SUFFIXES = ["jpg", "png", "webp", "gif", "tif", "heic", "avif", "jxl", "dng"]


def compute_file_fingerprint(path):
    with open_source(str(path)) as source:
        return compute_fingerprint(source)


def fingerprint_and_decode(path):
    return compute_file_fingerprint(path), decode_square(str(path), 224)


def write_random_photo(path, seed):
    image = make_random_image(seed, (640, 480))
    if path.suffix == ".dng":
        write_dng(path, image)
    else:
        image.save(path)
    return path


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_fingerprint_depends_on_image_data_not_metadata(tmp_path, exiftool, suffix):
    path = write_random_photo(tmp_path / f"a.{suffix}", 1)
    expected, original_content = compute_file_fingerprint(path), path.read_bytes()
    exiftool("-XMP:Subject=beach", "-EXIF:Artist=someone", "-Comment=hello", path)
    assert path.read_bytes() != original_content
    assert compute_file_fingerprint(path) == expected
    assert compute_file_fingerprint(write_random_photo(tmp_path / f"b.{suffix}", 2)) != expected


def test_metadata_edit_preserves_fingerprints_of_camera_files(tmp_path, shared_data_directory, exiftool):
    names = ["drewnoakes/IMG_1034.heic", "drewnoakes/multipage.tif", "photoprism/canon_eos_6d.dng"]
    names += ["exif-samples/HMD_Nokia_8.3_5G.jpg", "immich/10bit-HDR-P3-nclx.avif", "immich/8bit-sRGB.jxl"]
    copies = [shutil.copy(shared_data_directory / "camera" / name, tmp_path) for name in names]
    expected = list(map(compute_file_fingerprint, copies))
    exiftool("-XMP:Subject+=beach", "-EXIF:Artist=someone", *copies)
    assert list(map(compute_file_fingerprint, copies)) == expected


def test_fingerprint_ignores_jpeg_trailer(tmp_path):
    path = write_random_photo(tmp_path / "a.jpg", 1)
    expected = compute_file_fingerprint(path)
    path.write_bytes(path.read_bytes() + b"a motion photo's video\xff\xd9")
    assert compute_file_fingerprint(path) == expected


def test_fingerprint_ignores_raw_preview(tmp_path):
    first, second = (
        write_dng(tmp_path / f"{seed}.dng", make_random_image(0, (640, 480)), preview=make_random_image(seed))
        for seed in (1, 2)
    )
    assert first.read_bytes() != second.read_bytes()
    assert compute_file_fingerprint(first) == compute_file_fingerprint(second)


@pytest.mark.parametrize("suffix", ["png", "tif", "bmp"])
def test_fingerprint_changes_with_one_pixel_or_the_dimensions(tmp_path, suffix):
    images = [Image.new("RGB", size) for size in ((900, 600), (600, 900), (900, 600))]
    images[2].putpixel((455, 301), (1, 0, 0))
    for index, image in enumerate(images):
        image.save(tmp_path / f"{index}.{suffix}")
    assert len({compute_file_fingerprint(path) for path in tmp_path.glob(f"*.{suffix}")}) == 3


@pytest.mark.parametrize("suffix", [*SUFFIXES, "bmp"])
def test_file_truncated_at_any_offset_is_rejected(tmp_path, suffix):
    path = write_random_photo(tmp_path / f"a.{suffix}", 1)
    content = path.read_bytes()
    for length in np.random.default_rng(0).integers(1, len(content) * 0.9, 12):
        path.write_bytes(content[:length])
        with pytest.raises(UnreadableFileError, match=r"truncated|damaged|RAW data cannot be read"):
            fingerprint_and_decode(path)


def test_jpeg_fingerprint_matches_stored_format(tmp_path):
    (tmp_path / "a.jpg").write_bytes(b"\xff\xd8\xff\xe1\0\4ab\xff\xdb\0\3q\xff\xda\0\2scan\xff\xd9")
    assert compute_file_fingerprint(tmp_path / "a.jpg") == hashlib.sha256(b"\xff\xdb\0\3q\xff\xda\0\2scan").digest()
