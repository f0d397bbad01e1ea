"""The floating-point OpenVINO encoders, compared with the implementation in transformers."""

import numpy as np
import pytest
from PIL import Image

from tagsmith import Reporter
from tagsmith.features.encoders.download import WEIGHTS_FILENAME, get_encoder_file
from tagsmith.features.encoders.openvino.backend import OpenVinoEncoder
from tagsmith.features.encoders.patches import normalize_tokens
from tagsmith.features.encoders.siglip import IMAGE_SIZE, REPOSITORY, REVISION
from tagsmith.features.encoders.text import TextEncoder
from tagsmith.photos.decode import decode_square
from tagsmith.tagger import builtin_vocabulary
from tagsmith.tagger.vocabulary import get_prompt_text
from tests.features.encoders.helpers import encode_images

PHRASES = ["this is a photo of a cat.", "Schöne Wiese", "犬", "закат над морем", "2019", "a very long one " * 40]


@pytest.fixture(scope="module")
def reference_model(transformers):
    get_encoder_file(WEIGHTS_FILENAME, Reporter())
    return transformers.AutoModel.from_pretrained(REPOSITORY, revision=REVISION).requires_grad_(False)


@pytest.fixture(scope="module")
def image_encoder():
    return OpenVinoEncoder("image", Reporter(), precision="exact")


@pytest.fixture(scope="module")
def text_encoder():
    return TextEncoder(Reporter())


def compute_cosines(unit_vectors, expected):
    actual, expected = np.array(list(unit_vectors)), np.asarray(expected)
    assert actual.shape == expected.shape
    return (actual * expected).sum(axis=1) / np.linalg.norm(expected, axis=1)


def test_image_embeddings_match_transformers(transformers, reference_model, image_encoder, sample_paths):
    images = [decode_square(str(path), IMAGE_SIZE) for path in sample_paths.values()]
    # tagsmith decodes JPEGs at a reduced size, and applies the greyscale ICC profile of page.png. For those files the
    # reference starts from tagsmith's pixels.
    reference_images = [
        Image.open(path).convert("RGB") if path.suffix == ".png" and path.stem != "page" else Image.fromarray(image)
        for path, image in zip(sample_paths.values(), images, strict=True)
    ]
    processor = transformers.SiglipImageProcessorPil.from_pretrained(REPOSITORY, revision=REVISION)
    expected = reference_model.vision_model(**processor(reference_images, return_tensors="pt")).pooler_output
    assert compute_cosines(encode_images(image_encoder, images), expected).min() >= 0.999


def test_patch_embeddings_match_transformers(reference_model, image_encoder, sample_paths):
    import torch

    image = decode_square(str(sample_paths["chelsea"]), IMAGE_SIZE)
    expected = reference_model.vision_model(torch.tensor(image).permute(2, 0, 1)[None] / 127.5 - 1).last_hidden_state
    ((_, (_, tokens)),) = image_encoder.encode_all_outputs([(0, image)])
    assert compute_cosines(normalize_tokens(tokens), expected[0]).mean() >= 0.99


def test_text_embeddings_match_transformers(transformers, reference_model, text_encoder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(REPOSITORY, revision=REVISION)
    phrases = [phrase.lower() for phrase in PHRASES]
    token_ids = tokenizer(phrases, padding="max_length", truncation=True, max_length=64, return_tensors="pt").input_ids
    expected = reference_model.text_model(token_ids).pooler_output
    assert compute_cosines(text_encoder.encode_phrases(PHRASES), expected).min() >= 0.999


def test_embedding_is_independent_of_other_inputs(image_encoder, sample_paths):
    images = [decode_square(str(path), IMAGE_SIZE) for path in sample_paths.values()]
    expected = encode_images(image_encoder, images)[[9, 2]]
    np.testing.assert_array_equal(encode_images(image_encoder, [images[9], images[2]]), expected)


def test_packaged_word_vectors_match_text_encoder(text_encoder):
    words, packaged_vectors = builtin_vocabulary.load_words(), builtin_vocabulary.load_vectors()
    assert len(packaged_vectors) == len(words)
    subset = slice(None, None, -60)
    vectors = text_encoder.encode_words([get_prompt_text(word) for word in words[subset]])
    assert compute_cosines(vectors, packaged_vectors[subset]).min() >= 0.999
