"""Image encoders on PyTorch and transformers: SigLIP 2 on a GPU, and other encoders from the hub."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from tagsmith.errors import TagsmithError, format_error
from tagsmith.features.encoders.download import WEIGHTS_FILENAME, get_hub_file, open_weights
from tagsmith.features.encoders.hub import CONFIG_FILENAME, Checkpoint
from tagsmith.reporting import Reporter

_SIGLIP_VISION_PREFIX = "vision_model."


class TorchEncoder:
    """A transformers vision model, with the same ``encode_all_outputs`` method as ``OpenVinoEncoder``.

    The batch size is 1, so an embedding never depends on the other inputs.

    Args:
        image_mean: The mean to subtract from each channel, for pixel values in [0, 1].
        image_std: The standard deviation to divide each channel by.
    """

    def __init__(self, model: Any, image_mean: Sequence[float], image_std: Sequence[float], device: str) -> None:
        self._device = device
        with self._translate_out_of_memory():
            self._model = model.eval().to(device)
            self._pixel_mean = 255 * torch.tensor(image_mean, device=device)
            self._pixel_std = 255 * torch.tensor(image_std, device=device)

    def encode_all_outputs[Key](
        self, inputs: Iterable[tuple[Key, NDArray[Any]]]
    ) -> Iterator[tuple[Key, list[NDArray[np.float32]]]]:
        """Yield ``(key, [embedding, tokens])`` for each ``(key, image)``, in order."""
        return ((key, self.encode_image(image)) for key, image in inputs)

    def encode_image(self, image: NDArray[np.uint8]) -> list[NDArray[np.float32]]:
        """Return the unit-length embedding and the tokens of an RGB image.

        The embedding is the pooler's output, or the first token if the model has no pooler.
        """
        with torch.inference_mode(), self._translate_out_of_memory():
            pixels = (torch.tensor(image, device=self._device) - self._pixel_mean) / self._pixel_std
            outputs = self._model(pixel_values=pixels.permute(2, 0, 1)[None])
            tokens, pooled = outputs.last_hidden_state[0], outputs.get("pooler_output")
            embedding = (tokens[0] if pooled is None else pooled).flatten()
            return [(embedding / embedding.norm()).cpu().numpy(), tokens.cpu().numpy()]

    @contextmanager
    def _translate_out_of_memory(self) -> Generator[None]:
        try:
            yield
        except torch.OutOfMemoryError as error:
            raise TagsmithError(
                f"the device {self._device} is out of memory: free memory on it, or set TAGSMITH_DEVICE=openvino"
            ) from error


def load_siglip_encoder(device: str, reporter: Reporter) -> TorchEncoder:
    """Load SigLIP 2's image encoder on a PyTorch device."""
    with open_weights(reporter) as weights:
        names = (name for name in weights.offset_keys() if name.startswith(_SIGLIP_VISION_PREFIX))
        state_dict = {name: torch.from_numpy(weights.get_tensor(name)) for name in names}
    with _silence_transformers() as transformers:
        # The default configuration is this model's, so no configuration file is downloaded.
        config = transformers.SiglipVisionConfig()
        model = transformers.SiglipVisionModel.from_pretrained(None, config=config, state_dict=state_dict)
    return TorchEncoder(model, image_mean=[0.5], image_std=[0.5], device=device)


def load_hub_encoder(checkpoint: Checkpoint, device: str, reporter: Reporter) -> TorchEncoder:
    """Load a hub encoder on a PyTorch device, and check its output width on a black image."""
    get_hub_file(checkpoint.repository, checkpoint.commit, CONFIG_FILENAME, reporter)
    snapshot_directory = get_hub_file(checkpoint.repository, checkpoint.commit, WEIGHTS_FILENAME, reporter).parent
    try:
        model = _load_vision_model(snapshot_directory)
        encoder = TorchEncoder(model, checkpoint.image_mean, checkpoint.image_std, device)
        embedding, _ = encoder.encode_image(np.zeros((checkpoint.image_size, checkpoint.image_size, 3), np.uint8))
        if embedding.shape != (checkpoint.width,):
            raise ValueError(f"its configuration specifies {checkpoint.width} output values, got {len(embedding)}")
    except Exception as error:  # a model that is not an image encoder can raise any exception
        raise TagsmithError(f"cannot use {checkpoint.repository} as an encoder: {format_error(error)}") from error
    return encoder


def _load_vision_model(directory: Path) -> Any:
    # Given a local directory, transformers does not contact the hub.
    with _silence_transformers() as transformers:
        model, loading_info = transformers.AutoModel.from_pretrained(
            str(directory), dtype=torch.float32, use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
    # transformers initializes missing weights at random. A classifier lacks only the pooler, which is optional.
    if missing_keys := sorted(loading_info["missing_keys"]):
        if not all(key.startswith("pooler.") for key in missing_keys):
            raise ValueError(f"its weights lack {missing_keys[0]}")
        model.pooler = None
    return getattr(model, "vision_model", model)


@contextmanager
def _silence_transformers() -> Generator[Any]:
    """Yield the transformers module, with its progress bars and its report of unused weights disabled."""
    import transformers  # deferred until the download module has disabled the hub client's telemetry

    logging = transformers.logging
    verbosity, progress_bars_enabled = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield transformers
    finally:
        logging.set_verbosity(verbosity)
        if progress_bars_enabled:
            logging.enable_progress_bar()
