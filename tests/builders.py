"""Builders of synthetic images, photo files and XMP packets."""

import struct
from io import BytesIO
from itertools import permutations
from xml.sax.saxutils import escape

import numpy as np
from PIL import Image

import tagsmith.photos.header  # noqa: F401 (registers HEIF and JPEG XL)
from tagsmith.keywords.paths import remove_flat_duplicates

RED, GREEN, BLUE, GREY = QUADRANT_COLOURS = (220, 30, 30), (30, 200, 60), (40, 40, 210), (128, 128, 128)
CAPTURE_TIME = "2020:01:02 12:00:00"


def make_quadrant_image(size=(320, 240)):
    """Return an image with one colour of ``QUADRANT_COLOURS`` in each quadrant, to check its orientation."""
    return Image.fromarray(np.uint8(QUADRANT_COLOURS).reshape(2, 2, 3)).resize(size, Image.Resampling.NEAREST)


def get_quadrant_colours(pixels):
    """Return the colour at the centre of each quadrant of a square image, in row-major order."""
    centres = len(pixels) // 4, 3 * len(pixels) // 4
    return np.array([pixels[row, column] for row in centres for column in centres], int)


def make_random_image(seed, size=(96, 64)):
    colours = np.random.default_rng(seed).integers(0, 256, (4, 6, 3), np.uint8)
    return Image.fromarray(colours).resize(size, Image.Resampling.BICUBIC)


def make_two_tone_image(index):
    """Return a noisy image of one colour above another, and their names. ``number % 12`` selects the pair."""
    colours = {"red": RED, "green": GREEN, "blue": BLUE, "grey": GREY}
    names = list(list(permutations(colours, 2))[index % 12])
    halves = np.array([colours[name] for name in names]).repeat(64, axis=0)[:, None]
    return Image.fromarray(np.uint8(halves + np.random.default_rng(index).integers(-9, 9, (128, 192, 3)))), names


def make_random_keywords(rng, count):
    """Return up to ``count`` keyword paths with special characters and repeated levels. ``rng`` is a ``Random``."""

    def sample_level():
        special = "".join(rng.choices("aZé犬Жע😀,;/<&>\"'7", k=rng.randint(1, 5))) + rng.choice("aé7")
        return rng.choice([special, special, str(rng.randrange(3000)), "Dog", "dog", "Paris"])

    return remove_flat_duplicates("|".join(sample_level() for _ in range(rng.randint(1, 3))) for _ in range(count))


def make_packet(subject=None, hierarchy=None, tags_list=None, extra_xml=""):
    """Return an XMP packet with the keyword fields that are not None, followed by the XML in ``extra_xml``."""
    fields = {"dc:subject": subject, "lr:hierarchicalSubject": hierarchy, "digiKam:TagsList": tags_list}
    bags = "".join(
        f"<{name}><rdf:Bag>{''.join(f'<rdf:li>{escape(word)}</rdf:li>' for word in words)}</rdf:Bag></{name}>"
        for name, words in fields.items()
        if words is not None
    )
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/"
 xmlns:digiKam="http://www.digikam.org/ns/1.0/" xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/"
 xmlns:xmpMM="http://ns.adobe.com/xap/1.0/mm/" xmlns:mwg-rs="http://www.metadataworkinggroup.com/schemas/regions/">
{bags}{extra_xml}</rdf:Description></rdf:RDF></x:xmpmeta>""".encode()


def make_region_xml(name, region_type="Face"):
    return f"""<mwg-rs:Regions rdf:parseType="Resource"><mwg-rs:RegionList><rdf:Bag><rdf:li>
<rdf:Description mwg-rs:Name="{name}" mwg-rs:Type="{region_type}"/></rdf:li>
</rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions>"""


def make_exif(orientation=1, capture_time=None):
    tags = Image.Exif()
    tags[0x0112] = orientation
    if capture_time:
        tags.get_ifd(0x8769)[0x9003] = capture_time
    return tags.tobytes()


def write_jpeg(path, image, *keywords, capture_time=None, **fields):
    """Write a JPEG with ``keywords`` in its XMP, and return ``path``.

    Args:
        picture: An image, the path of an image file, or a seed for ``make_random_image``.
        captured: The EXIF capture time.
        fields: Further arguments of ``make_packet``.
    """
    if not isinstance(image, Image.Image):
        image = make_random_image(image) if isinstance(image, int) else Image.open(image)
    path.parent.mkdir(parents=True, exist_ok=True)
    xmp = make_packet(keywords or None, **fields) if keywords or fields else b""
    image.convert("RGB").save(path, "JPEG", xmp=xmp, exif=make_exif(capture_time=capture_time))
    return path


def write_dng(path, image, *, preview=None, orientation=1, capture_time="2020:01:02 03:04:05"):
    """Write a DNG with ``image`` as Bayer data, and return ``path``. ``preview`` defaults to a 16 x 12 copy."""
    linear = (np.asarray(image) / 255) ** 2.2 * 65535
    sensor = linear[..., 1].copy()
    sensor[::2, ::2], sensor[1::2, 1::2] = linear[::2, ::2, 0], linear[1::2, 1::2, 2]
    preview_jpeg = BytesIO()
    (preview or image.resize((16, 12))).save(preview_jpeg, "JPEG")
    preview_size = preview.size if preview else (16, 12)
    xyz_to_srgb = (32406, -15372, -4986, -9689, 18758, 415, 557, -2040, 10570)

    body = bytearray(b"II*\0\0\0\0\0")

    def append_data(data):
        """Append ``data``, padded to an even length, and return its offset."""
        body.extend(data + b"\0" * (len(data) % 2))
        return len(body) - len(data) - len(data) % 2

    def append_ifd(entries):
        """Append a TIFF image file directory of ``{tag: (field_type, *values)}``, and return its offset."""
        rows = []
        for tag, (field_type, *values) in sorted(entries.items()):
            data = (
                values[0] if field_type == 2 else struct.pack(f"<{len(values)}{'B HI     i'[field_type - 1]}", *values)
            )
            count = len(data) if field_type == 2 else len(values) // (2 if field_type == 10 else 1)
            field = data.ljust(4, b"\0") if len(data) <= 4 else struct.pack("<I", append_data(data))
            rows.append(struct.pack("<HHI", tag, field_type, count) + field)
        return append_data(struct.pack("<H", len(rows)) + b"".join(rows) + b"\0" * 4)

    def make_strip_tags(size, data, offset):
        return {256: (4, size[0]), 257: (4, size[1]), 273: (4, offset), 278: (4, size[1]), 279: (4, len(data))}

    sensor_data, sensor_offset = sensor.astype("<u2").tobytes(), 1 << 16
    raw_tags = make_strip_tags(image.size, sensor_data, sensor_offset)
    raw_tags |= {254: (4, 0), 258: (3, 16), 259: (3, 1), 262: (3, 32803)}
    raw_tags |= {277: (3, 1), 33421: (3, 2, 2), 33422: (1, 0, 1, 1, 2), 50717: (4, 65535)}
    main_tags = make_strip_tags(preview_size, preview_jpeg.getvalue(), append_data(preview_jpeg.getvalue()))
    main_tags |= {254: (4, 1), 258: (3, 8, 8, 8), 259: (3, 7), 262: (3, 6), 274: (3, orientation), 277: (3, 3)}
    main_tags |= {271: (2, b"Test\0"), 272: (2, b"Sensor\0"), 330: (4, append_ifd(raw_tags)), 50706: (1, 1, 4, 0, 0)}
    main_tags |= {34665: (4, append_ifd({0x9003: (2, capture_time.encode() + b"\0")}))}
    main_tags |= {50721: (10, *(part for value in xyz_to_srgb for part in (value, 10000))), 50778: (3, 21)}
    body[4:8] = struct.pack("<I", append_ifd(main_tags))
    path.write_bytes(body.ljust(sensor_offset, b"\0") + sensor_data)
    return path
