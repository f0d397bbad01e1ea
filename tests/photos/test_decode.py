"""Decoding every supported format, orientation and colour mode to an upright sRGB array."""

import os
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms

from tagsmith.errors import UnreadableFileError
from tagsmith.photos.decode import decode_square
from tests.builders import (
    GREEN,
    QUADRANT_COLOURS,
    get_quadrant_colours,
    make_exif,
    make_quadrant_image,
    make_random_image,
    write_dng,
)

SUFFIXES = ["jpg", "png", "webp", "gif", "bmp", "tif", "heic", "avif", "jxl"]
# The transform from an upright image to the stored pixels, by Exif orientation.
TRANSFORM_BY_ORIENTATION = {
    1: lambda pixels: pixels,
    2: np.fliplr,
    3: lambda pixels: np.rot90(pixels, 2),
    4: np.flipud,
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: np.rot90,
    7: lambda pixels: np.rot90(pixels, 2).swapaxes(0, 1),
    8: lambda pixels: np.rot90(pixels, -1),
}


def make_stored_image(orientation, size=(320, 240)):
    return Image.fromarray(TRANSFORM_BY_ORIENTATION[orientation](np.asarray(make_quadrant_image(size))))


def assert_corner_colours(path, expected=QUADRANT_COLOURS, tolerance=12):
    pixels = decode_square(str(path), 224)
    assert (pixels.shape, pixels.dtype) == ((224, 224, 3), np.uint8)
    np.testing.assert_allclose(get_quadrant_colours(pixels), np.broadcast_to(expected, (4, 3)), atol=tolerance)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_decoder_is_selected_by_content_not_suffix(tmp_path, suffix):
    make_quadrant_image().save(tmp_path / f"a.{suffix}")
    assert_corner_colours((tmp_path / f"a.{suffix}").rename(tmp_path / "a.JPEG"))


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "heic", "avif"])
@pytest.mark.parametrize("orientation", TRANSFORM_BY_ORIENTATION)
def test_orientation_is_applied_once(tmp_path, suffix, orientation):
    make_stored_image(orientation).save(tmp_path / f"a.{suffix}", exif=make_exif(orientation))
    assert_corner_colours(tmp_path / f"a.{suffix}")


@pytest.mark.parametrize("options", [["--lossless_jpeg=1"], ["--lossless_jpeg=0", "-d", "1"]])
def test_jpeg_xl_orientation_is_applied_once(tmp_path, cjxl, options):
    make_stored_image(6).save(tmp_path / "a.jpg", exif=make_exif(6))
    cjxl(tmp_path / "a.jpg", tmp_path / "a.jxl", *options)
    assert_corner_colours(tmp_path / "a.jxl")


def test_malformed_exif_is_ignored(tmp_path):
    make_quadrant_image().save(tmp_path / "a.png", exif=b"Exif\0\0nonsense")
    assert_corner_colours(tmp_path / "a.png")


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_cmyk_is_converted_to_srgb(tmp_path, suffix):
    make_quadrant_image().convert("CMYK").save(tmp_path / f"a.{suffix}")
    assert_corner_colours(tmp_path / f"a.{suffix}")


def test_lab_is_converted_to_srgb(tmp_path):
    lab_transform = ImageCms.buildTransform(ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB"), "RGB", "LAB")
    lab_transform.apply(make_quadrant_image()).save(tmp_path / "a.tif", icc_profile=None)
    assert_corner_colours(tmp_path / "a.tif")


def test_cmyk_icc_profile_is_applied(shared_data_directory):
    printed_red = get_quadrant_colours(
        decode_square(str(shared_data_directory / "camera/sharp/fogra-0-100-100-0.tif"), 224)
    )[0]
    assert 200 < printed_red[0] < 240  # conversion without the profile gives 255


def test_malformed_icc_profile_is_ignored(tmp_path):
    make_quadrant_image().save(tmp_path / "a.jpg", icc_profile=b"nonsense")
    assert_corner_colours(tmp_path / "a.jpg")


@pytest.mark.parametrize(
    ("suffix", "dtype", "white_level"),
    [("png", "<u2", 65535), ("tif", "<u2", 65535), ("tif", ">u2", 65535), ("tif", "i4", 65535), ("tif", "f4", 1)],
)
def test_high_bit_depth_greyscale_is_scaled_not_clipped(tmp_path, suffix, dtype, white_level):
    levels = np.kron([[0, 0.25], [0.5, 0.9]], np.ones((50, 50)))
    Image.fromarray((levels * white_level).astype(dtype)).save(tmp_path / f"a.{suffix}")
    assert_corner_colours(tmp_path / f"a.{suffix}", [[0], [64], [128], [230]], tolerance=1)


@pytest.mark.parametrize("suffix", ["png", "webp", "gif", "tif", "heic", "avif", "jxl"])
def test_transparency_is_composited_on_white(tmp_path, suffix):
    image = make_quadrant_image().convert("RGBA")
    image.paste((0, 0, 0, 0), (0, 0, 160, 120))
    image.save(tmp_path / f"a.{suffix}")
    assert_corner_colours(tmp_path / f"a.{suffix}", [(255, 255, 255), *QUADRANT_COLOURS[1:]])


def test_resizing_in_bands_matches_direct_resizing(tmp_path):
    image = make_random_image(0, (3000, 2900))
    image.save(tmp_path / "a.bmp")
    expected_pixels = np.asarray(image.resize((224, 224), Image.Resampling.BILINEAR), int)
    assert np.abs(decode_square(str(tmp_path / "a.bmp"), 224) - expected_pixels).max() <= 3


@pytest.mark.parametrize("orientation", [1, 3, 6, 8])
def test_raw_is_decoded_upright_from_its_preview(tmp_path, orientation):
    preview = make_stored_image(orientation, (240, 320) if orientation > 4 else (320, 240))
    path = write_dng(tmp_path / "a.DNG", make_random_image(0, (640, 480)), preview=preview, orientation=orientation)
    assert_corner_colours(path)


def test_raw_with_small_preview_is_developed_upright(tmp_path):
    path = write_dng(tmp_path / os.fsdecode(b"caf\xe9.dng"), make_stored_image(6, (480, 640)), orientation=6)
    assert get_quadrant_colours(decode_square(str(path), 224))[:3].argmax(axis=1).tolist() == [0, 1, 2]


def test_jpeg_with_raw_suffix_is_decoded_as_jpeg(tmp_path):
    Image.new("RGB", (50, 50), GREEN).save(tmp_path / "a.nef", "JPEG")
    assert_corner_colours(tmp_path / "a.nef", GREEN)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("a.jpg", b"", "empty"), ("a.jpg", b"<html>", "not an image"), ("a.cr2", b"nonsense" * 999, "RAW data")],
    ids=["empty", "text", "raw"],
)
def test_invalid_file_is_rejected_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UnreadableFileError, match=message):
        decode_square(str(tmp_path / name), 224)


def test_oversized_image_is_rejected_from_its_header(tmp_path):
    Image.new("L", (1, 1)).save(tmp_path / "a.png")
    data = bytearray((tmp_path / "a.png").read_bytes())
    data[16:24] = struct.pack(">II", 20_000, 15_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data)
    with pytest.raises(UnreadableFileError, match="too large: 20,000 x 15,000"):
        decode_square(str(tmp_path / "a.png"), 224)


@pytest.mark.parametrize("size", [(256, 256), (700, 333), (640, 480), (8, 9000)])
def test_jpeg_xl_size_is_read_without_decoding(tmp_path, monkeypatch, size):
    Image.new("L", size).save(tmp_path / "a.jxl", effort=1)
    (tmp_path / "a.jxl").write_bytes((tmp_path / "a.jxl").read_bytes()[:-5])  # so that decoding it would fail
    monkeypatch.setattr("tagsmith.photos.header.MAX_PIXELS", 1)
    with pytest.raises(UnreadableFileError, match=f"too large: {size[0]:,} x {size[1]:,}"):
        decode_square(str(tmp_path / "a.jxl"), 224)


def test_200_megapixel_photo_is_within_the_size_limit(tmp_path):
    Image.new("L", (16320, 12240), 90).save(tmp_path / "a.jpg")
    assert_corner_colours(tmp_path / "a.jpg", 90)
