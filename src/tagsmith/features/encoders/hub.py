"""Names and metadata of image encoders on the Hugging Face hub, available without loading their weights."""

import json
import re
from dataclasses import dataclass
from typing import Any, Self

from tagsmith.errors import TagsmithError
from tagsmith.reporting import Reporter

CONFIG_FILENAME = "config.json"

_PREPROCESSOR_CONFIG_FILENAME = "preprocessor_config.json"
_ENCODER_NAME_PATTERN = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@(\w[\w.-]*))?", re.ASCII)
_DEFAULT_HIDDEN_SIZE = 768  # transformers omits default values from a saved vision configuration


def is_hub_encoder(features: str) -> bool:
    """Return whether a feature name has the form ``owner/model`` or ``owner/model@revision``."""
    return _ENCODER_NAME_PATTERN.fullmatch(features) is not None


@dataclass(frozen=True)
class Checkpoint:
    """One commit of a hub encoder.

    Attributes:
        image_size: The side of the square input image, in pixels.
        width: The number of values in an embedding.
        image_mean: The mean to subtract from each channel, for pixel values in [0, 1].
        image_std: The standard deviation to divide each channel by.
    """

    repository: str
    commit: str
    image_size: int
    width: int
    image_mean: tuple[float, ...]
    image_std: tuple[float, ...]

    @classmethod
    def from_name(cls, name: str) -> Self:
        """Read the configuration of ``owner/model[@revision]``, downloading it if it is not cached.

        A name without a revision resolves to the cached commit, so an update on the hub does not change the features.
        """
        # Deferred so that looking up the built-in features does not import safetensors.
        from tagsmith.features.encoders.download import get_hub_file, translate_parse_errors

        repository, _, revision = name.partition("@")
        with translate_parse_errors(get_hub_file(repository, revision or "main", CONFIG_FILENAME, Reporter())) as path:
            commit, model_config = path.parent.name, json.loads(path.read_bytes())
        with translate_parse_errors(
            get_hub_file(repository, commit, _PREPROCESSOR_CONFIG_FILENAME, Reporter())
        ) as path:
            preprocessor_config = json.loads(path.read_bytes())
        try:
            return cls(
                repository,
                commit,
                image_size=_get_image_size(preprocessor_config),
                width=_get_embedding_width(model_config),
                image_mean=tuple(map(float, preprocessor_config["image_mean"])),
                image_std=tuple(map(float, preprocessor_config["image_std"])),
            )
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise TagsmithError(f"cannot use {repository} as an encoder: it is not an image model") from error


def _get_image_size(preprocessor_config: dict[str, Any]) -> int:
    crop_size = preprocessor_config.get("do_center_crop", True) and preprocessor_config.get("crop_size")
    size = crop_size or preprocessor_config["size"]
    return size if isinstance(size, int) else int(size.get("height") or size["shortest_edge"])


def _get_embedding_width(model_config: dict[str, Any]) -> int:
    vision_config = model_config.get("vision_config", model_config)
    if "hidden_sizes" in vision_config:
        return int(vision_config["hidden_sizes"][-1])
    return int(vision_config.get("hidden_size", _DEFAULT_HIDDEN_SIZE))
