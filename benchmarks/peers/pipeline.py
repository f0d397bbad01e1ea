"""The peer encoders' command line and input pipeline, in which Pillow prefetches images with one thread per core."""

import json
import os
import time
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from io import BytesIO
from itertools import batched
from pathlib import Path

import numpy as np
import pillow_heif
import rawpy
from PIL import Image, ImageOps

from tagsmith.features.encoders.siglip import IMAGE_SIZE
from tagsmith.photos.formats import is_raw

BATCH_SIZE = 8

pillow_heif.register_heif_opener()


def open_image(path, draft):
    """Open a photo. For a RAW file, ``draft`` selects the embedded preview instead of demosaicing."""
    if not is_raw(str(path)):
        return Image.open(path)
    with rawpy.imread(str(path)) as raw:
        if draft:
            return Image.open(BytesIO(raw.extract_thumb().data))
        return Image.fromarray(raw.postprocess(use_camera_wb=True))


def load_pixels(path, draft):
    """Return the encoder's input: an array of shape (3, ``IMAGE_SIZE``, ``IMAGE_SIZE``) with values in [-1, 1]."""
    with open_image(path, draft) as image:
        if draft:
            image.draft("RGB", (IMAGE_SIZE, IMAGE_SIZE))
        square = ImageOps.exif_transpose(image).convert("RGB").resize((IMAGE_SIZE,) * 2, Image.Resampling.BILINEAR)
    return np.asarray(square, np.float32).transpose(2, 0, 1) / 127.5 - 1


def run_pipeline(load_encoder):
    """Parse the command line, and encode the files of its directory.

    Args:
        load_encoder: Takes the ``model`` argument, and returns a function from a batch of pixels to embeddings.
    """
    parser = ArgumentParser()
    parser.add_argument("model")
    parser.add_argument("directory", type=Path)
    parser.add_argument("--draft", action="store_true", help="decode at reduced resolution")
    parser.add_argument("--seconds", type=float, default=np.inf, help="stop after the batch that exceeds this time")
    parser.add_argument("--report", type=Path, help="write the estimated seconds of the remaining photos to this file")
    arguments = parser.parse_args()

    encode_batch, paths = load_encoder(arguments.model), sorted(arguments.directory.iterdir())
    executor, start_time, encoded_count = ThreadPoolExecutor(os.cpu_count()), time.perf_counter(), 0
    for batch in batched(executor.map(partial(load_pixels, draft=arguments.draft), paths), BATCH_SIZE, strict=False):
        encoded_count += len(encode_batch(np.array(batch)))
        if (elapsed_seconds := time.perf_counter() - start_time) > arguments.seconds:
            break
    executor.shutdown(cancel_futures=True)
    if arguments.report:
        arguments.report.write_text(json.dumps(elapsed_seconds / encoded_count * (len(paths) - encoded_count)))
