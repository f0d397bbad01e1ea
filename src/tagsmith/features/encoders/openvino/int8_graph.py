"""SigLIP 2's image encoder with 8-bit integer linear layers.

A quantized layer is a 1 x 1 convolution, so it works on feature maps of shape (1, channels, 1, tokens). The rest of the
graph works on sequences of shape (1, tokens, channels).
"""

from collections.abc import Mapping
from typing import override

import numpy as np

from tagsmith.features.encoders.openvino.graph import ImageGraphBuilder, Node, TensorLoader, apply_affine, reshape_node
from tagsmith.features.encoders.openvino.quantization import (
    ActivationScale,
    apply_quantized_linear,
    get_scale_name,
    load_scales,
    quantize_activations,
)
from tagsmith.features.encoders.openvino.runtime import ops, ov


def build_int8_image_graph(load_tensor: TensorLoader) -> ov.Model:
    """Build the graph from one uint8 RGB image to its embedding. It does not output the patch embeddings."""
    builder = _Int8GraphBuilder(load_tensor, load_scales())
    return ov.Model([builder.pool_tokens(builder.encode_patches())], [builder.pixels])


class _Int8GraphBuilder(ImageGraphBuilder):
    """Quantizes the linear layers that have an entry in ``scales``."""

    def __init__(self, load_tensor: TensorLoader, scales: Mapping[str, ActivationScale]) -> None:
        super().__init__(load_tensor)
        self._scales = scales
        self._quantized_inputs: dict[str, Node] = {}

    @override
    def apply_linear(self, x: Node, layer: str) -> Node:
        if get_scale_name(layer) not in self._scales:
            return super().apply_linear(x, layer)
        return _convert_to_sequence(self._apply_convolution(self._quantize_input(x, layer), layer))

    @override
    def apply_mlp(self, x: Node, layer: str) -> Node:
        fc1, fc2 = f"{layer}.fc1", f"{layer}.fc2"
        if fc1 not in self._scales:
            return super().apply_mlp(x, layer)
        # Keeping the feature map layout lets OpenVINO fuse the activation and the quantization into fc1's convolution.
        hidden = ops.gelu(self._apply_convolution(self._quantize_input(x, fc1), fc1), "tanh")
        quantized_hidden = quantize_activations(hidden, self._scales[fc2], channel_axis=1)
        output = _convert_to_sequence(self._apply_convolution(quantized_hidden, fc2))

        # A few hidden units have hundreds of times the range of the others, whose precision they would reduce.
        # These outliers are computed in floating point.
        outliers = np.flatnonzero(self._scales[fc2].is_quantized == 0)
        if len(outliers) == 0:
            return output
        fc1_weight, fc1_bias = self.get_weight_and_bias(fc1)
        outlier_hidden = ops.gelu(apply_affine(x, fc1_weight[outliers], fc1_bias[outliers]), "tanh")
        outlier_weight = self.get_tensor(f"{fc2}.weight")[:, outliers].copy()
        return output + ops.matmul(outlier_hidden, outlier_weight, transpose_a=False, transpose_b=True)

    def _quantize_input(self, x: Node, layer: str) -> Node:
        """Return the sequence ``x`` as a quantized feature map. Layers with the same input get the same node."""
        scale_name = get_scale_name(layer)
        if scale_name not in self._quantized_inputs:
            # Quantizing first makes the transposition free, because OpenVINO stores the result with channels last.
            levels = quantize_activations(x, self._scales[scale_name], channel_axis=2)
            self._quantized_inputs[scale_name] = ops.transpose(reshape_node(levels, 1, 1, -1, x.shape[2]), [0, 3, 1, 2])
        return self._quantized_inputs[scale_name]

    def _apply_convolution(self, levels: Node, layer: str) -> Node:
        return apply_quantized_linear(levels, self._scales[get_scale_name(layer)], *self.get_weight_and_bias(layer))


def _convert_to_sequence(feature_map: Node) -> Node:
    return reshape_node(ops.transpose(feature_map, [0, 2, 3, 1]), 1, -1, feature_map.shape[1])
