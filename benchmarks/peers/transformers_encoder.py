"""tagsmith's image encoder on transformers, using all cores.

python -m benchmarks.peers.transformers_encoder float32|bfloat16 DIRECTORY [--draft]
"""

import os

import torch
from transformers import SiglipVisionModel

from benchmarks.peers.pipeline import run_pipeline
from tagsmith.features.encoders.siglip import REPOSITORY, REVISION


def load_encoder(dtype_name):
    torch.set_num_threads(os.cpu_count())
    dtype = getattr(torch, dtype_name)
    model = SiglipVisionModel.from_pretrained(REPOSITORY, revision=REVISION, dtype=dtype, local_files_only=True).eval()

    @torch.inference_mode()
    def encode_batch(pixels):
        return model(torch.from_numpy(pixels).to(dtype)).pooler_output.float().numpy()

    return encode_batch


if __name__ == "__main__":
    run_pipeline(load_encoder)
