"""Reading keywords from the XMP, IPTC and Exif metadata inside photo files."""

import pytest

from tagsmith.keywords.embedded import read_embedded_metadata
from tagsmith.keywords.human_keywords import get_human_keywords
from tagsmith.keywords.precedence import merge_unmarked_packets
from tagsmith.photos.decode import decode_square
from tagsmith.photos.source import open_source
from tests.builders import make_packet, make_random_image, write_dng, write_jpeg


def read_metadata(path):
    with open_source(str(path)) as source:
        return read_embedded_metadata(source.data)


def read_keywords(path):
    metadata = read_metadata(path)
    assert metadata.error == ""
    return get_human_keywords(merge_unmarked_packets({"photo": metadata.fields}))


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "gif", "tif", "heic", "avif", "jxl", "dng"])
def test_xmp_is_read_from_every_container(tmp_path, exiftool, suffix):
    path = tmp_path / f"é.{suffix}"
    if suffix == "dng":
        write_dng(path, make_random_image(0))
    else:
        make_random_image(0).save(path)
    assert read_keywords(path) == []
    exiftool("-XMP:Subject=犬", "-XMP:HierarchicalSubject=Orte|Köln", path)
    assert read_keywords(path) == ["Orte|Köln", "犬"]


def test_xmp_is_read_from_bigtiff(tmp_path):
    make_random_image(0).save(tmp_path / "a.tif", big_tiff=True, tiffinfo={700: make_packet(["scan"])})
    assert read_keywords(tmp_path / "a.tif") == ["scan"]


def test_keywords_are_read_from_extended_xmp(tmp_path, exiftool):
    expected_keywords = [f"{number} {'x' * 200}" for number in range(700)]
    (tmp_path / "source.xmp").write_bytes(make_packet(expected_keywords))
    exiftool("-tagsFromFile", tmp_path / "source.xmp", "-XMP:Subject", write_jpeg(tmp_path / "a.jpg", 0))
    assert read_keywords(tmp_path / "a.jpg") == expected_keywords


def test_xp_keywords_are_merged_with_xmp_keywords(tmp_path, exiftool):
    exiftool("-XPKeywords=Büro;海; Dog", write_jpeg(tmp_path / "a.jpg", 0, "dog"))
    assert read_keywords(tmp_path / "a.jpg") == ["dog", "Büro", "海"]


@pytest.mark.parametrize("options", [[], ["-charset", "iptc=utf8"], ["-CodedCharacterSet=utf8"]])
def test_iptc_is_decoded_as_latin1_or_utf8(tmp_path, exiftool, options):
    exiftool(*options, "-IPTC:Keywords=Zürich", "-IPTC:Keywords=été", write_jpeg(tmp_path / "a.jpg", 0))
    assert read_keywords(tmp_path / "a.jpg") == ["Zürich", "été"]


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
@pytest.mark.parametrize(("digest", "expected_keyword"), [(None, "xmp"), ("new", "xmp"), ("ab" * 16, "iptc")])
def test_iptc_overrides_xmp_only_if_its_digest_is_stale(tmp_path, exiftool, suffix, digest, expected_keyword):
    path = tmp_path / f"a.{suffix}"
    make_random_image(0).save(path)
    exiftool("-XMP:Subject=xmp", "-IPTC:Keywords=iptc", *([f"-IPTCDigest={digest}"] if digest else []), path)
    assert read_keywords(path) == [expected_keyword] == exiftool("-s3", "-MWG:Keywords", path).decode().split()


def test_truncated_iptc_keyword_is_restored_from_xmp(tmp_path, exiftool):
    long_keyword = "a very long keyword " * 4 + "indeed"
    path = write_jpeg(tmp_path / "a.jpg", 0, long_keyword)
    exiftool(f"-IPTC:Keywords={long_keyword}", "-IPTC:Keywords=new", f"-IPTCDigest={'ab' * 16}", path)
    assert read_keywords(path) == [long_keyword, "new"]


def test_malformed_xmp_affects_neither_exif_nor_decoding(tmp_path, exiftool):
    path = write_jpeg(tmp_path / "a.jpg", 0, "dog")
    exiftool("-XPKeywords=beach", path)
    path.write_bytes(path.read_bytes().replace(b"</rdf:Bag>", b"</rdf:Bug>"))
    metadata = read_metadata(path)
    assert "not valid XML" in metadata.error
    assert get_human_keywords(merge_unmarked_packets({"photo": metadata.fields})) == ["beach"]
    assert decode_square(str(path), 32).shape == (32, 32, 3)
