"""Removing the unused scans of a progressive JPEG."""

import numpy as np
import pytest
from PIL import Image

from tagsmith.errors import UnreadableFileError
from tagsmith.photos.decode import decode_square
from tagsmith.photos.header import open_image
from tagsmith.photos.progressive import strip_unused_scans
from tagsmith.photos.source import open_source
from tests.builders import make_exif, make_random_image

SIDE = 32


def make_noisy_image(size):
    noise = np.random.default_rng(0).integers(-40, 40, (*size[::-1], 3))
    return Image.fromarray(np.uint8(np.clip(np.asarray(make_random_image(0, size)) + noise, 0, 255)))


@pytest.mark.parametrize("size", [(403, 301), (403, 255)], ids=["scale 1/8", "scale 1/4"])
@pytest.mark.parametrize(
    ("mode", "options"),
    [
        *(("RGB", {"subsampling": subsampling}) for subsampling in ("4:4:4", "4:2:2", "4:2:0")),
        ("RGB", {"restart_marker_blocks": 7}),
        ("RGB", {"exif": make_exif(6), "comment": b"\xff\xda\x00\x08\x01\x01\x00\x01\x3f\x00\xff\xd9"}),
        ("L", {}),
        ("CMYK", {}),
    ],
)
def test_progressive_jpeg_decodes_to_same_pixels_as_baseline(tmp_path, size, mode, options):
    for name in ("progressive", "baseline"):
        make_noisy_image(size).convert(mode).save(tmp_path / name, "JPEG", progressive=name == "progressive", **options)
    np.testing.assert_array_equal(
        decode_square(str(tmp_path / "progressive"), SIDE), decode_square(str(tmp_path / "baseline"), SIDE)
    )


def test_stripping_removes_most_of_the_data(tmp_path):
    make_noisy_image((400, 300)).save(tmp_path / "a.jpg", progressive=True, quality=90)
    with open_source(str(tmp_path / "a.jpg")) as source:
        stripped_image = strip_unused_scans(open_image(source), source.data, SIDE)
        assert len(stripped_image.fp.getvalue()) < len(source.data) / 3


@pytest.mark.parametrize("retained_fraction", [0.2, 0.5, 0.95])
def test_truncation_in_any_scan_is_detected(tmp_path, retained_fraction):
    make_noisy_image((400, 300)).save(tmp_path / "a.jpg", progressive=True)
    data = (tmp_path / "a.jpg").read_bytes()
    (tmp_path / "a.jpg").write_bytes(data[: int(retained_fraction * len(data))])
    with pytest.raises(UnreadableFileError, match="truncated"):
        decode_square(str(tmp_path / "a.jpg"), SIDE)
