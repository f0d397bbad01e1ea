import platform

import numpy as np
import pytest

from tagsmith.features.encoders.openvino.quantization import (
    MAX_ACTIVATION_LEVEL,
    ActivationScale,
    apply_quantized_linear,
    compute_weight_steps,
    quantize_activations,
)
from tagsmith.features.encoders.openvino.runtime import ops, ov


@pytest.mark.skipif(platform.machine().lower() not in ("x86_64", "amd64"), reason="needs an x86 CPU")
def test_maximum_activations_do_not_saturate_accumulator():
    weight = np.random.default_rng(0).choice(np.float32([-1, 0, 0.37, 0.5, 1]), (48, 64))
    zeros, ones = np.zeros(64, np.float32), np.ones(64, np.float32)
    scale = ActivationScale(minimum=zeros, step=ones, mean=zeros, is_quantized=ones)
    x = ops.parameter([1, 64, 1, 8], np.float32)
    levels = quantize_activations(x, scale, channel_axis=1)
    model = ov.Model([apply_quantized_linear(levels, scale, weight, np.zeros(48, np.float32))], [x])
    compiled_model = ov.Core().compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})

    (output,) = compiled_model(np.full(list(x.shape), MAX_ACTIVATION_LEVEL, np.float32)).to_tuple()

    steps = compute_weight_steps(weight)
    expected = MAX_ACTIVATION_LEVEL * (np.rint(weight / steps) * steps).sum(axis=1)
    np.testing.assert_allclose(output[0, :, 0, 0], expected, atol=0.01)
