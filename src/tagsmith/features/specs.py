"""Specifications of the feature types, and their lookup by name."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from tagsmith.errors import TagsmithError
from tagsmith.features.descriptors.region_options import DEFAULT_REGION_OPTIONS, RegionOptions
from tagsmith.features.encoders.devices import require_gpu_extra
from tagsmith.features.encoders.hub import Checkpoint, is_hub_encoder
from tagsmith.features.encoders.siglip import EMBEDDING_WIDTH, ENCODER_ID, IMAGE_SIZE, REPOSITORY, REVISION


@dataclass(frozen=True)
class FeatureSpec:
    """The input, output and identity of one feature extractor.

    Attributes:
        extractor_id: Stored in catalogs and saved models, which combine only features with the same identifier. Any
            change to an extractor's output therefore needs a new identifier.
        image_size: The side of the square input image, in pixels.
        width: The number of values in a feature vector.
        is_bag: Whether a photo has one vector per region, block or patch, instead of a single vector.
        needs_encoder: Whether extraction runs a neural image encoder.
        checkpoint: Set for an encoder other than SigLIP 2. Its embeddings cannot be compared with word vectors.
        region_options: Set for features that are computed from a segmentation.
    """

    extractor_id: str
    image_size: int
    width: int
    is_bag: bool
    needs_encoder: bool
    checkpoint: Checkpoint | None = None
    region_options: RegionOptions | None = None


EMBEDDING = FeatureSpec(ENCODER_ID, IMAGE_SIZE, EMBEDDING_WIDTH, is_bag=False, needs_encoder=True)
PATCHES = FeatureSpec(f"{ENCODER_ID}/patches-1", IMAGE_SIZE, width=64, is_bag=True, needs_encoder=True)
BLOCKS = FeatureSpec("blocks-1", image_size=160, width=36, is_bag=True, needs_encoder=False)
REGIONS = FeatureSpec(
    "regions-1",
    image_size=128,
    width=DEFAULT_REGION_OPTIONS.width,
    is_bag=True,
    needs_encoder=False,
    region_options=DEFAULT_REGION_OPTIONS,
)

FEATURE_SPECS = {"embedding": EMBEDDING, "patches": PATCHES, "blocks": BLOCKS, "regions": REGIONS}


def get_feature_spec(name: str) -> FeatureSpec:
    """Return the specification of the named features.

    Args:
        name: A key of ``FEATURE_SPECS``, ``regions:OPTION,...``, or a hub encoder as ``owner/model[@revision]``.

    Raises:
        TagsmithError: The name is invalid, or the hub encoder cannot be used.
    """
    if name in FEATURE_SPECS:
        return FEATURE_SPECS[name]
    if name in (REPOSITORY, f"{REPOSITORY}@{REVISION}"):
        return EMBEDDING
    if is_hub_encoder(name):
        return _load_hub_spec(name)
    base_name, _, options = name.partition(":")
    if base_name == "regions":
        return _build_regions_spec(RegionOptions.from_string(options))
    if base_name in FEATURE_SPECS:
        raise TagsmithError(f"{base_name} takes no options, got '{name}': only regions does")
    raise TagsmithError(
        f"unknown features '{name}': choose from {', '.join(FEATURE_SPECS)}, "
        "or name a hub encoder such as facebook/dinov2-small"
    )


def find_feature_spec(name: str) -> FeatureSpec | None:
    """Return the specification of the features that a saved model names, or None if this version does not know them.

    A hub encoder that cannot be used still raises ``TagsmithError``, since its name is valid.
    """
    if is_hub_encoder(name):
        return get_feature_spec(name)
    with suppress(TagsmithError):
        return get_feature_spec(name)
    return None


def is_supported(spec: FeatureSpec) -> bool:
    """Return whether this version extracts exactly the features of ``spec``, which may come from another machine."""
    if spec.region_options:
        return spec == find_feature_spec(f"regions:{spec.region_options}")
    return spec.checkpoint is not None or spec in FEATURE_SPECS.values()


def _build_regions_spec(options: RegionOptions) -> FeatureSpec:
    if options == DEFAULT_REGION_OPTIONS:
        return REGIONS
    return replace(
        REGIONS, extractor_id=f"{REGIONS.extractor_id}/{options}", width=options.width, region_options=options
    )


@cache
def _load_hub_spec(name: str) -> FeatureSpec:
    require_gpu_extra(f"the encoder {name}")
    checkpoint = Checkpoint.from_name(name)
    return FeatureSpec(
        f"{checkpoint.repository}@{checkpoint.commit}/squash-{checkpoint.image_size}",
        checkpoint.image_size,
        checkpoint.width,
        is_bag=False,
        needs_encoder=True,
        checkpoint=checkpoint,
    )
