"""A model that needs no encoder, and helpers that read and edit the output of ``write``."""

from functools import cache

import numpy as np

from tagsmith import Library, Reporter, Tagger
from tagsmith.features.descriptors.blocks import extract_block_features
from tagsmith.keywords.packet import Packet
from tagsmith.keywords.xmp import HIERARCHY, MARKS, read_packet_fields
from tagsmith.models.base.inputs import as_bags
from tagsmith.tagger.model_spec import ModelSpec
from tests.builders import make_random_image


@cache
def make_constant_tagger(*words):
    """Return a fitted tagger that ranks ``words`` in the given order for every photo."""
    bag = extract_block_features(np.asarray(make_random_image(0, (160, 160))))
    Y = np.tri(len(words))
    spec = ModelSpec.from_options("cooccurrence", "blocks")
    return Tagger.fit(spec, list(words), as_bags([bag] * len(Y)), Y, None, Reporter())


def write_words(photo_directory, *words, reporter=None, top=None, **options):
    """Write the first ``top`` of ``words`` as suggestions. By default, write all of them for all photos."""
    return Library(photo_directory, reporter=reporter).write(
        model=make_constant_tagger(*words), top=top or len(words), **{"all": True} | options
    )


def read_fields(path):
    """Return a sidecar's XMP fields, except the marks."""
    return {name: values for name, values in read_packet_fields(path.read_bytes()).items() if name != MARKS}


def read_hierarchy(path):
    return read_fields(path).get(HIERARCHY, [])


def read_directory(photo_directory):
    """Return the content of each file under ``photo_directory``, by relative path."""
    return {
        path.relative_to(photo_directory).as_posix(): path.read_bytes()
        for path in photo_directory.rglob("*")
        if path.is_file()
    }


def edit_like_application(path, *, delete=(), add=(), drop_marks=False):
    """Edit a sidecar as a photo manager does: write the hierarchy, and each of its levels as a flat keyword."""
    packet = Packet(path.read_bytes())
    hierarchy = [word for word in read_hierarchy(path) if word not in delete] + list(add)
    subject = list(dict.fromkeys(level for word in hierarchy for level in word.split("|")))
    fields = {name: values for name, values in packet.fields.items() if not (drop_marks and name == MARKS)}
    fields |= {HIERARCHY: hierarchy, "dc:subject": subject}
    packet.update({name: values for name, values in fields.items() if values})
    path.write_bytes(packet.serialize())
