"""The 8-bit image encoder, compared with the floating-point one, and the choice between them."""

import numpy as np
import pytest

from tagsmith import Reporter, TagsmithError
from tagsmith.features.encoder_pool import EncoderPool
from tagsmith.features.encoders.openvino.backend import OpenVinoEncoder
from tagsmith.features.encoders.siglip import IMAGE_SIZE
from tagsmith.features.specs import EMBEDDING
from tagsmith.photos.decode import decode_square
from tests.features.encoders.helpers import encode_images


def encode_query_image(image):
    encoder = EncoderPool().get_image_encoder(EMBEDDING, Reporter(), bulk=False)
    ((_, vector),) = encoder.encode([(None, image)])
    return vector


@pytest.fixture(scope="module")
def images(sample_paths):
    """The sample photos, followed by a black and a white image."""
    uniform_images = [np.full((IMAGE_SIZE, IMAGE_SIZE, 3), value, np.uint8) for value in (0, 255)]
    return [*(decode_square(str(path), IMAGE_SIZE) for path in sample_paths.values()), *uniform_images]


@pytest.fixture(scope="module")
def exact_embeddings(images):
    return encode_images(OpenVinoEncoder("image", Reporter(), precision="exact"), images)


@pytest.fixture(scope="module")
def fast_encoder():
    return OpenVinoEncoder("image", Reporter(), precision="fast")


@pytest.fixture(scope="module")
def fast_embeddings(fast_encoder, images):
    return encode_images(fast_encoder, images)


def test_fast_embeddings_are_close_to_exact_embeddings(fast_embeddings, exact_embeddings):
    cosines = (fast_embeddings * exact_embeddings).sum(axis=1)
    assert cosines.mean() >= 0.99
    assert cosines[:-2].min() >= 0.985
    assert cosines.min() >= 0.97  # all the patches of a uniform image have the same rounding error


def test_fast_embedding_is_independent_of_other_inputs(fast_encoder, fast_embeddings, images):
    np.testing.assert_array_equal(encode_images(fast_encoder, [images[9], images[2]]), fast_embeddings[[9, 2]])


def test_query_embedding_matches_bulk_embedding(fast_embeddings, images, monkeypatch):
    monkeypatch.setenv("TAGSMITH_PRECISION", "fast")
    monkeypatch.setenv("TAGSMITH_DEVICE", "openvino")
    np.testing.assert_allclose(encode_query_image(images[0]), fast_embeddings[0], atol=1e-5)


def test_environment_variable_selects_exact_precision(exact_embeddings, images, monkeypatch):
    monkeypatch.setenv("TAGSMITH_PRECISION", "exact")
    np.testing.assert_array_equal(encode_images(OpenVinoEncoder("image", Reporter()), images[:1]), exact_embeddings[:1])


def test_rejects_unknown_precision(monkeypatch):
    monkeypatch.setenv("TAGSMITH_PRECISION", "int4")
    with pytest.raises(TagsmithError, match="TAGSMITH_PRECISION is 'int4': choose from fast, exact"):
        OpenVinoEncoder("image", Reporter())


def test_arm_uses_floating_point_graph(exact_embeddings, images, monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    (embedding,) = encode_images(OpenVinoEncoder("image", Reporter(), precision="fast"), images[:1])
    assert embedding @ exact_embeddings[0] >= 0.9995
