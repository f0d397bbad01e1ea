"""SigLIP 2's image and text encoders as floating-point OpenVINO graphs, built from its safetensors weights."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagsmith.features.encoders.openvino.runtime import ops, ov
from tagsmith.features.encoders.siglip import EMBEDDING_WIDTH, IMAGE_SIZE, TEXT_TOKEN_COUNT

type Node = Any  # an OpenVINO operation
type TensorLoader = Callable[[str], NDArray[np.float32]]

GRAPH_VERSION = 8  # increment it when a graph or its quantization scales change, to invalidate the cached graphs

_LAYER_COUNT = 12
_HEAD_COUNT = 12
_HEAD_WIDTH = EMBEDDING_WIDTH // _HEAD_COUNT
_PATCH_SIZE_PIXELS = 16
_LAYER_NORM_EPSILON = 1e-6


def build_image_graph(load_tensor: TensorLoader) -> ov.Model:
    """Build the graph from one uint8 RGB image to its embedding and its patch embeddings."""
    builder = ImageGraphBuilder(load_tensor)
    tokens = builder.encode_patches()
    return ov.Model([builder.pool_tokens(tokens), tokens], [builder.pixels])


def build_text_graph(load_tensor: TensorLoader) -> ov.Model:
    """Build the graph from one phrase's token embeddings to its embedding.

    The caller looks up the token embeddings, which keeps their 790 MB table out of the graph.
    """
    builder = TransformerBuilder(load_tensor, "text_model")
    token_embeddings = ops.parameter([1, TEXT_TOKEN_COUNT, EMBEDDING_WIDTH], np.float32)
    last_token = builder.apply_encoder_layers(token_embeddings, output_positions=[TEXT_TOKEN_COUNT - 1])
    embedding = builder.apply_linear(builder.apply_layer_norm(last_token, "final_layer_norm"), "head")
    return ov.Model([embedding], [token_embeddings])


class TransformerBuilder:
    """Adds transformer layers to a graph. Layer names are those of the weights file, relative to ``prefix``."""

    def __init__(self, load_tensor: TensorLoader, prefix: str) -> None:
        self._load_tensor = load_tensor
        self._prefix = prefix

    def get_tensor(self, name: str) -> NDArray[np.float32]:
        return self._load_tensor(f"{self._prefix}.{name}")

    def get_weight_and_bias(self, layer: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self.get_tensor(f"{layer}.weight"), self.get_tensor(f"{layer}.bias")

    def apply_linear(self, x: Node, layer: str) -> Node:
        return apply_affine(x, *self.get_weight_and_bias(layer))

    def apply_layer_norm(self, x: Node, layer: str) -> Node:
        weight, bias = self.get_weight_and_bias(layer)
        return ops.mvn(x, [2], normalize_variance=True, eps=_LAYER_NORM_EPSILON, eps_mode="inside_sqrt") * weight + bias

    def apply_mlp(self, x: Node, layer: str) -> Node:
        return self.apply_linear(ops.gelu(self.apply_linear(x, f"{layer}.fc1"), "tanh"), f"{layer}.fc2")

    def apply_encoder_layers(self, x: Node, output_positions: list[int] | None = None) -> Node:
        """Add the position embeddings and apply all the encoder layers.

        Args:
            output_positions: If given, the last layer computes only the tokens at these positions.
        """
        x = x + self.get_tensor("embeddings.position_embedding.weight")
        for layer_index in range(_LAYER_COUNT):
            layer = f"encoder.layers.{layer_index}"
            query_input = normalized = self.apply_layer_norm(x, f"{layer}.layer_norm1")
            if output_positions and layer_index == _LAYER_COUNT - 1:
                x, query_input = ops.gather(x, output_positions, 1), ops.gather(normalized, output_positions, 1)
            attention = _apply_attention(
                query=self.apply_linear(query_input, f"{layer}.self_attn.q_proj"),
                key=self.apply_linear(normalized, f"{layer}.self_attn.k_proj"),
                value=self.apply_linear(normalized, f"{layer}.self_attn.v_proj"),
            )
            x = x + self.apply_linear(attention, f"{layer}.self_attn.out_proj")
            x = x + self.apply_mlp(self.apply_layer_norm(x, f"{layer}.layer_norm2"), f"{layer}.mlp")
        return x


class ImageGraphBuilder(TransformerBuilder):
    """Builds the image encoder. ``pixels`` is the graph's input."""

    def __init__(self, load_tensor: TensorLoader) -> None:
        super().__init__(load_tensor, "vision_model")
        self.pixels = ops.parameter([1, IMAGE_SIZE, IMAGE_SIZE, 3], np.uint8)

    def encode_patches(self) -> Node:
        """Return the output token of each patch of ``pixels``."""
        scaled = ops.convert(self.pixels, np.float32) * ops.constant(2 / 255, np.float32) - ops.constant(1, np.float32)
        grid_size = IMAGE_SIZE // _PATCH_SIZE_PIXELS
        patch_rows = reshape_node(scaled, grid_size, _PATCH_SIZE_PIXELS, grid_size, _PATCH_SIZE_PIXELS * 3)
        patches = reshape_node(ops.transpose(patch_rows, [0, 2, 1, 3]), 1, grid_size * grid_size, -1)
        filters, bias = self.get_weight_and_bias("embeddings.patch_embedding")
        input_tokens = apply_affine(patches, filters.transpose(0, 2, 3, 1).reshape(EMBEDDING_WIDTH, -1), bias)
        return self.apply_layer_norm(self.apply_encoder_layers(input_tokens), "post_layernorm")

    def pool_tokens(self, tokens: Node) -> Node:
        """Return the image embedding, by attention pooling of ``tokens`` with one learned query.

        The query is constant, so it is folded into the key weights. The value projection is applied after the
        attention weights, to one weighted mean of the tokens per head.
        """
        weights = self.get_tensor("head.attention.in_proj_weight").reshape(3, _HEAD_COUNT, -1, EMBEDDING_WIDTH)
        query_weight, key_weight, value_weight = weights
        query_bias, _, value_bias = self.get_tensor("head.attention.in_proj_bias").reshape(3, _HEAD_COUNT, -1)
        query = (query_weight @ self.get_tensor("head.probe").ravel() + query_bias) * _HEAD_WIDTH**-0.5
        logits = ops.matmul(tokens, np.einsum("hd,hdw->hw", query, key_weight), transpose_a=False, transpose_b=True)
        token_means = ops.matmul(ops.softmax(logits, 1), tokens, transpose_a=True, transpose_b=False)
        token_means = reshape_node(token_means, _HEAD_COUNT, 1, EMBEDDING_WIDTH)
        values = reshape_node(apply_affine(token_means, value_weight, value_bias[:, None]), 1, 1, EMBEDDING_WIDTH)
        x = self.apply_linear(values, "head.attention.out_proj")
        return x + self.apply_mlp(self.apply_layer_norm(x, "head.layernorm"), "head.mlp")


def reshape_node(x: Node, *shape: int) -> Node:
    return ops.reshape(x, list(shape), special_zero=False)


def apply_affine(x: Node, weight: NDArray[np.float32], bias: NDArray[np.float32]) -> Node:
    """Return ``x @ weight.T + bias``."""
    return ops.matmul(x, np.ascontiguousarray(weight), transpose_a=False, transpose_b=True) + bias


def _apply_attention(query: Node, key: Node, value: Node) -> Node:
    heads = [ops.transpose(reshape_node(x, 1, -1, _HEAD_COUNT, _HEAD_WIDTH), [0, 2, 1, 3]) for x in (query, key, value)]
    return reshape_node(ops.transpose(ops.scaled_dot_product_attention(*heads), [0, 2, 1, 3]), 1, -1, EMBEDDING_WIDTH)
