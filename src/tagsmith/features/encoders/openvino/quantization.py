"""Static 8-bit quantization of a linear layer. ``scripts/fit_scales.py`` fits the activation scales.

Each input channel has its own step size, which is folded into the weights, as in SmoothQuant (Xiao et al. 2023).
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagsmith.features.encoders.openvino.graph import Node
from tagsmith.features.encoders.openvino.runtime import ops

SCALES_PATH = Path(__file__).parent / "data" / "scales.npz"
MAX_ACTIVATION_LEVEL = 255

_MAX_WEIGHT_LEVEL = 127


class ActivationScale(NamedTuple):
    """The per-channel quantization of a layer's input. ``SCALES_PATH`` stores the fields as rows, in this order.

    Attributes:
        minimum: The value of level 0. Level ``n`` represents ``minimum + n * step``.
        mean: The mean over the calibration images.
        is_quantized: 1, or 0 for an outlier channel, which ``apply_quantized_linear`` ignores.
    """

    minimum: NDArray[np.float32]
    step: NDArray[np.float32]
    mean: NDArray[np.float32]
    is_quantized: NDArray[np.float32]


def load_scales() -> dict[str, ActivationScale]:
    """Return the packaged activation scales, keyed as by ``get_scale_name``."""
    with np.load(SCALES_PATH) as archive:
        return {name: ActivationScale(*rows) for name, rows in archive.items()}


def get_scale_name(layer: str) -> str:
    """Return the key of a linear layer's scale. The query, key and value projections have one input, so one scale."""
    return layer.rpartition(".")[0] if layer.endswith(("q_proj", "k_proj", "v_proj")) else layer


def compute_weight_steps(weight: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return each row's step size, such that no weight and no sum of an adjacent pair of weights exceeds 127 steps.

    A CPU without VNNI adds pairs of adjacent products in 16 bits, which could saturate. Within this bound every x86 CPU
    computes the same sums. It costs half a bit of precision, where 7-bit weights would cost a whole bit.
    """
    max_magnitudes = np.maximum(np.abs(weight).max(axis=1), np.abs(weight[:, ::2] + weight[:, 1::2]).max(axis=1))
    steps: NDArray[np.float32] = np.maximum(max_magnitudes, 1e-12)[:, None] / _MAX_WEIGHT_LEVEL
    return steps


def quantize_activations(x: Node, scale: ActivationScale, channel_axis: int) -> Node:
    """Return ``x`` as integer levels from 0 to ``MAX_ACTIVATION_LEVEL``."""
    shape = [-1 if axis == channel_axis else 1 for axis in range(len(x.shape))]
    minimum, maximum = scale.minimum.reshape(shape), (scale.minimum + MAX_ACTIVATION_LEVEL * scale.step).reshape(shape)
    level_count = MAX_ACTIVATION_LEVEL + 1
    return ops.fake_quantize(x, minimum, maximum, np.float32(0), np.float32(MAX_ACTIVATION_LEVEL), level_count)


def apply_quantized_linear(
    levels: Node, scale: ActivationScale, weight: NDArray[np.float32], bias: NDArray[np.float32]
) -> Node:
    """Apply a linear layer with int8 weights, as a 1 x 1 convolution.

    On AVX2, OpenVINO runs the convolution twice as fast as the equivalent matrix product.

    Args:
        levels: The result of ``quantize_activations`` with ``scale``, with the channels on axis 1.
    """
    weight = weight * scale.is_quantized
    scaled_weight = weight * scale.step
    weight_steps = compute_weight_steps(scaled_weight)
    weight_levels = np.rint(scaled_weight / weight_steps)
    # Bias correction: the output for the mean input is exact, whatever the rounding error of the weights.
    mean_levels = (scale.mean - scale.minimum) / scale.step
    bias = bias + weight @ scale.mean - weight_steps[:, 0] * (weight_levels @ mean_levels)
    int8_filters = ops.constant(weight_levels.astype(np.int8)[..., None, None])
    filters = ops.convert(int8_filters, np.float32) * weight_steps[..., None, None]
    return ops.convolution(levels, filters, [1, 1], [0, 0], [0, 0], [1, 1]) + bias[None, :, None, None]
