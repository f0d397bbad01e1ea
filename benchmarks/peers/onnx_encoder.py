"""tagsmith's image encoder in fp32 on ONNX Runtime, using all cores.

python -m benchmarks.peers.onnx_encoder MODEL.onnx DIRECTORY [--draft]

Exporting and inference import their own dependencies, so that the timed process does not load PyTorch.
"""

from benchmarks.peers.pipeline import BATCH_SIZE, run_pipeline
from tagsmith.features.encoders.siglip import IMAGE_SIZE, REPOSITORY, REVISION


def export_model(path):
    """Write the encoder to ``path`` in ONNX format, with a dynamic batch dimension."""
    import torch
    from transformers import SiglipVisionModel

    model = SiglipVisionModel.from_pretrained(REPOSITORY, revision=REVISION).eval()
    example = torch.zeros(BATCH_SIZE, 3, IMAGE_SIZE, IMAGE_SIZE)
    torch.onnx.export(model, (example,), path, input_names=["pixels"], dynamic_shapes=[{0: "batch"}], verbose=False)


def load_encoder(model_path):
    from onnxruntime import InferenceSession, SessionOptions

    options = SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the decoding threads share the cores
    session = InferenceSession(model_path, options)
    return lambda pixels: session.run(None, {"pixels": pixels})[1]


if __name__ == "__main__":
    run_pipeline(load_encoder)
