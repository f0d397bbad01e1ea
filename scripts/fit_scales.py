"""Fit the activation scales of the 8-bit image encoder, on photos from the training splits of tagged data sets.

python -m scripts.fit_scales DATA...
"""

import sys
from collections import defaultdict

import numpy as np

from scripts.fit_patch_axes import sample_training_images
from tagsmith import Reporter
from tagsmith.features.encoders.download import open_weights
from tagsmith.features.encoders.openvino.graph import ImageGraphBuilder
from tagsmith.features.encoders.openvino.quantization import (
    MAX_ACTIVATION_LEVEL,
    SCALES_PATH,
    ActivationScale,
    compute_weight_steps,
    get_scale_name,
)
from tagsmith.features.encoders.openvino.runtime import ov

PHOTOS_PER_DATASET = 32
RANGE_HEADROOM_FACTOR = 1.3  # for photos whose activations exceed those of the sample
MIN_CHANNEL_RANGE = 1e-3
GELU_MINIMUM = -0.17
# Most hidden units are active in few photos, so each unit's range extends at least to this percentile of all maxima.
SHARED_RANGE_PERCENTILE = 95
OUTLIER_FACTOR = 3  # a unit whose maximum is this many times that percentile stays in floating point
# The first layer's units are less sparse, and dark or low-contrast photos need finer steps in it.
FIRST_FC2_LAYER = "encoder.layers.0.mlp.fc2"
FIRST_FC2_SHARED_RANGE_PERCENTILE = 50
SMOOTHING_PERCENTILES = (0, 30, 60, 80, 90, 97, 99.5)


class RecordingGraphBuilder(ImageGraphBuilder):
    """Records the input node and the weights of each linear layer, by scale name."""

    def __init__(self, load_tensor):
        super().__init__(load_tensor)
        self.inputs, self.weights = {}, defaultdict(list)

    def apply_linear(self, x, layer):
        self.inputs[get_scale_name(layer)] = x
        self.weights[get_scale_name(layer)].append(self.get_tensor(f"{layer}.weight"))
        return super().apply_linear(x, layer)


def collect_statistics(builder, images):
    """Return each recorded input's minimum, maximum, mean and mean square, with shape (images, 4, channels)."""
    model = ov.Model(list(builder.inputs.values()), [builder.pixels])
    compiled_model = ov.Core().compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    statistics = defaultdict(list)
    for image in images:
        for name, (x,) in zip(builder.inputs, compiled_model(image[None]).to_tuple(), strict=True):
            statistics[name].append([x.min(axis=0), x.max(axis=0), x.mean(axis=0), np.square(x).mean(axis=0)])
    return {name: np.array(rows) for name, rows in statistics.items()}


def fit_scale(name, statistics, weight):
    """Return the ``ActivationScale`` of one input, given the stacked weights of the layers that read it."""
    minimum, maximum, mean = statistics[:, 0].min(axis=0), statistics[:, 1].max(axis=0), statistics[:, 2].mean(axis=0)
    variance = np.maximum(statistics[:, 3].mean(axis=0) - mean**2, 0)
    if not name.endswith("fc2"):
        min_step = np.maximum(RANGE_HEADROOM_FACTOR * (maximum - minimum), MIN_CHANNEL_RANGE) / MAX_ACTIVATION_LEVEL
        step = select_steps(min_step, variance, weight)
        return ActivationScale((minimum + maximum - MAX_ACTIVATION_LEVEL * step) / 2, step, mean, np.ones_like(step))

    is_quantized = maximum < OUTLIER_FACTOR * np.percentile(maximum, SHARED_RANGE_PERCENTILE)
    percentile = FIRST_FC2_SHARED_RANGE_PERCENTILE if name == FIRST_FC2_LAYER else SHARED_RANGE_PERCENTILE
    upper_bound = np.maximum(RANGE_HEADROOM_FACTOR * maximum * is_quantized, np.percentile(maximum, percentile))
    min_step = (upper_bound - GELU_MINIMUM) / MAX_ACTIVATION_LEVEL
    step = select_steps(min_step, variance * is_quantized, weight * is_quantized)
    # The minimum is a multiple of the step, so zero, the most frequent activation, is represented exactly.
    return ActivationScale(np.floor(GELU_MINIMUM / step) * step, step, mean, is_quantized)


def select_steps(min_step, variance, weight):
    """Return the per-channel steps, at least ``min_step``, that minimize the expected squared error of the output.

    A larger step reduces its channel's precision, but equalizes the weights, which reduces their rounding error.
    """
    squared_column_norms = np.square(weight).sum(axis=0)
    clipped_variance = np.maximum(variance, np.median(variance) / 10)
    clipped_norms = np.maximum(squared_column_norms, np.median(squared_column_norms) / 1e3)
    balanced_step = (clipped_variance / clipped_norms) ** 0.25

    def estimate_error(step):
        activation_error = squared_column_norms @ np.minimum(step**2 / 12, variance)
        weight_error = np.square(compute_weight_steps(weight * step)).sum() / 12 * (variance / step**2).sum()
        return activation_error + weight_error

    multipliers = np.percentile(min_step / balanced_step, SMOOTHING_PERCENTILES)
    return min((np.maximum(min_step, multiplier * balanced_step) for multiplier in multipliers), key=estimate_error)


def main(directories):
    builder = RecordingGraphBuilder(open_weights(Reporter()).get_tensor)
    builder.encode_patches()
    statistics = collect_statistics(builder, sample_training_images(directories, PHOTOS_PER_DATASET))
    scales = {name: fit_scale(name, rows, np.vstack(builder.weights[name])) for name, rows in statistics.items()}
    np.savez_compressed(SCALES_PATH, **{name: np.array(scale, np.float32) for name, scale in scales.items()})


if __name__ == "__main__":
    main(sys.argv[1:])
