"""The PyTorch backend, which serves GPUs and hub encoders, run on the CPU."""

import numpy as np
import pytest
from PIL import Image

from tagsmith import Library, Reporter, TagsmithError
from tagsmith.features.encoder_pool import EncoderPool
from tagsmith.features.specs import PATCHES, get_feature_spec
from tagsmith.library.encoding.pipeline import load_features
from tagsmith.photos.decode import decode_square
from tests.builders import write_jpeg
from tests.processes import run_tagsmith

pytestmark = pytest.mark.usefixtures("transformers")

DINO = "facebook/dinov2-small"
TINY_COMMIT = "a" * 40
TINY_CONFIG = {
    "hidden_size": 24,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "intermediate_size": 8,
    "image_size": 32,
}


def load_image_encoder(spec):
    return EncoderPool().get_image_encoder(spec, Reporter(), bulk=False, precision="exact")


def read_stored_features(photo_directory, spec):
    with Library(photo_directory).open_snapshot() as (context, snapshot):
        return load_features(context, snapshot.photos, spec)


def encode_with_new_encoder(spec, image):
    ((_, outputs),) = load_image_encoder(spec).encode_all_outputs([(0, image)])
    return outputs


@pytest.fixture
def save_to_hub_cache(transformers, tmp_path, monkeypatch):
    """A function that saves a model in a temporary hub cache, and returns its feature name and snapshot directory."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)

    def save_model(name, model):
        snapshot_directory = tmp_path / "hub" / f"models--tiny--{name}" / "snapshots" / TINY_COMMIT
        model.save_pretrained(snapshot_directory)
        transformers.ViTImageProcessorPil(size={"height": 32, "width": 32}).save_pretrained(snapshot_directory)
        return f"tiny/{name}@{TINY_COMMIT}", snapshot_directory

    return save_model


@pytest.fixture
def tiny_vit(transformers):
    return transformers.ViTModel(transformers.ViTConfig(**TINY_CONFIG))


def test_siglip_outputs_match_openvino(sample_paths, monkeypatch):
    image = decode_square(str(sample_paths["chelsea"]), PATCHES.image_size)
    monkeypatch.setenv("TAGSMITH_DEVICE", "cpu")
    torch_outputs = encode_with_new_encoder(PATCHES, image)
    monkeypatch.setenv("TAGSMITH_DEVICE", "openvino")
    openvino_outputs = encode_with_new_encoder(PATCHES, image)

    assert [output.shape for output in torch_outputs] == [(768,), (196, 768)]
    for actual, expected in zip(torch_outputs, openvino_outputs, strict=True):
        np.testing.assert_allclose(actual, expected, atol=2e-3 * np.abs(expected).max())


def test_changing_device_reuses_stored_embeddings(photo_directory):
    write_jpeg(photo_directory / "a.jpg", 0)
    assert Library(photo_directory).index().encoded == 1
    write_jpeg(photo_directory / "b.jpg", 1)
    result = run_tagsmith("index", photo_directory, env={"TAGSMITH_DEVICE": "cpu", "HF_HUB_OFFLINE": "1"})
    assert "Encoding with PyTorch on cpu." in result.stderr
    assert result.stderr.splitlines()[-1] == "Indexed 2 photos, 1 of them new."
    assert Library(photo_directory).index().encoded == 0


def test_hub_encoder_matches_transformers_and_works_offline(transformers, photo_directory, sample_paths):
    path = write_jpeg(photo_directory / "a.jpg", sample_paths["chelsea"])
    assert Library(photo_directory).index(features=DINO).encoded == 1
    spec = get_feature_spec(DINO)
    assert spec.extractor_id == f"{DINO}@{spec.checkpoint.commit}/squash-224"
    (embedding,) = read_stored_features(photo_directory, spec)

    processor = transformers.BitImageProcessorPil.from_pretrained(DINO, do_resize=False, do_center_crop=False)
    inputs = processor(Image.fromarray(decode_square(str(path), 224)), return_tensors="pt")
    expected = transformers.AutoModel.from_pretrained(DINO)(**inputs).pooler_output[0].detach().numpy()
    assert embedding @ expected / np.linalg.norm(expected) >= 0.999

    write_jpeg(photo_directory / "b.jpg", 1)
    for name in (DINO, f"{DINO}@{spec.checkpoint.commit}"):
        result = run_tagsmith("index", photo_directory, "--features", name, env={"HF_HUB_OFFLINE": "1"})
        assert result.returncode == 0, result.stderr
    assert Library(photo_directory).index(features=DINO).encoded == 0


@pytest.mark.parametrize(
    ("model_class", "config"),
    [
        ("ViTForImageClassification", TINY_CONFIG),
        ("CLIPModel", {"vision_config": TINY_CONFIG, "text_config": TINY_CONFIG}),
        ("ResNetModel", {"hidden_sizes": [8, 24], "depths": [1, 1]}),
    ],
    ids=["vit", "clip", "resnet"],
)
def test_hub_encoder_is_deterministic_across_loads(transformers, save_to_hub_cache, sample_paths, model_class, config):
    model_type = getattr(transformers, model_class)
    name, _ = save_to_hub_cache(model_class, model_type(model_type.config_class(**config)))
    spec = get_feature_spec(name)
    image = decode_square(str(sample_paths["chelsea"]), spec.image_size)
    first_embedding, second_embedding = (encode_with_new_encoder(spec, image)[0] for _ in range(2))
    assert first_embedding.shape == (spec.width,) == (24,)
    assert np.linalg.norm(first_embedding) == pytest.approx(1, abs=1e-5)
    np.testing.assert_array_equal(first_embedding, second_embedding)


def test_does_not_execute_repository_code(save_to_hub_cache, tiny_vit, tmp_path):
    name, snapshot_directory = save_to_hub_cache("custom", tiny_vit)
    marker_path = tmp_path / "executed"
    (snapshot_directory / "custom.py").write_text(f"open({str(marker_path)!r}, 'w')")
    (snapshot_directory / "config.json").write_text(
        '{"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config", "AutoModel": "custom.Model"}}'
    )
    with pytest.raises(TagsmithError, match="cannot use tiny/custom"):
        load_image_encoder(get_feature_spec(name))
    assert not marker_path.exists()


def test_does_not_load_pickled_weights(save_to_hub_cache, tiny_vit):
    name, snapshot_directory = save_to_hub_cache("pickled", tiny_vit)
    (snapshot_directory / "model.safetensors").rename(snapshot_directory / "pytorch_model.bin")
    with pytest.raises(TagsmithError, match="cannot download the encoder tiny/pickled"):
        load_image_encoder(get_feature_spec(name))
