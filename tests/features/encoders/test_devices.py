import pytest

from tagsmith import TagsmithError
from tagsmith.features.encoders import devices
from tests.builders import write_jpeg
from tests.processes import make_startup_environment, run_tagsmith


@pytest.mark.parametrize(
    ("arguments", "device", "required_by"),
    [
        (["--features", "facebook/dinov2-small"], "", "the encoder facebook/dinov2-small"),
        ([], "cuda", "TAGSMITH_DEVICE=cuda"),
    ],
)
def test_error_names_missing_gpu_extra(photo_directory, tmp_path, arguments, device, required_by):
    write_jpeg(photo_directory / "a.jpg", 0)
    env = make_startup_environment(tmp_path, "import sys; sys.modules['torch'] = None") | {"TAGSMITH_DEVICE": device}
    result = run_tagsmith("index", photo_directory, *arguments, env=env)
    assert result.returncode == 1
    assert result.stderr.endswith(
        f"{required_by} needs PyTorch and transformers: install tagsmith with its 'gpu' extra\n"
    )


@pytest.mark.usefixtures("transformers")
@pytest.mark.parametrize("device", ["abacus", "cuda:99", "meta"])
def test_rejects_unavailable_device(monkeypatch, device):
    monkeypatch.setenv("TAGSMITH_DEVICE", device)
    with pytest.raises(TagsmithError, match=f"'{device}', which PyTorch cannot use"):
        devices.get_torch_device()


@pytest.mark.usefixtures("transformers")
@pytest.mark.parametrize(
    ("has_driver", "has_cuda", "has_mps", "expected"),
    [(True, True, False, "cuda"), (True, False, True, "mps"), (True, False, False, None), (False, True, True, None)],
)
def test_auto_selects_available_gpu_only_with_driver(monkeypatch, has_driver, has_cuda, has_mps, expected):
    monkeypatch.delenv("TAGSMITH_DEVICE", raising=False)
    monkeypatch.setattr(devices, "has_gpu_driver", lambda: has_driver)
    monkeypatch.setattr("torch.cuda.is_available", lambda: has_cuda)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: has_mps)
    assert devices.get_torch_device() == expected
