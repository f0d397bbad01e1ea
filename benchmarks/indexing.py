"""The throughput of `tagsmith index`, ONNX Runtime and transformers, as commands on the same files, with start-up.

python -m benchmarks.indexing SMALL_PHOTOS CAMERA_PHOTOS [--photos N] [--rounds N] [--input NAME]...

SMALL_PHOTOS supplies N unmodified JPEGs. The 12 MP JPEGs of CAMERA_PHOTOS are shifted and saved again, because tagsmith
encodes identical files only once: N / 2 as JPEG, N / 10 as HEIC with a thumbnail, and N / 10 as DNG with a preview.
"""

import json
from argparse import ArgumentParser
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from PIL import Image, ImageChops, ImageOps

from benchmarks.common.tables import print_table
from benchmarks.common.timing import BYTES_PER_MB, measure_module
from benchmarks.peers import onnx_encoder
from tagsmith import Reporter
from tagsmith.features.encoder_pool import EncoderPool
from tagsmith.features.specs import EMBEDDING
from tests.builders import write_dng

DEFAULT_PHOTO_COUNT = 300
DEFAULT_ROUND_COUNT = 2
BF16_TIME_LIMIT_SECONDS = 20  # a CPU without bf16 instructions emulates them, which is many times slower than fp32
MIN_CAMERA_PIXELS, MAX_CAMERA_PIXELS = 11e6, 13e6
SHIFT_STEP_PIXELS = 16
JPEG_QUALITY = 92
HEIC_OPTIONS = {"quality": 50, "thumbnails": [384], "enc_params": {"preset": "ultrafast"}}
MAX_DNG_PREVIEW_SIZE = 1620, 1620
HEADER = "files", "pipeline", "photos/s", "time against tagsmith", "peak MB"


class Measurement(NamedTuple):
    seconds: float
    peak_bytes: int
    is_extrapolated: bool  # the run reached its time limit, and the remaining photos are counted at its mean rate


def list_jpegs(directory):
    return sorted(path for path in Path(directory).rglob("*") if path.suffix.lower() in (".jpg", ".jpeg"))


def generate_shifted_images(camera_directory, count):
    """Yield the index and image of ``count`` distinct 12 MP images, and of at least one."""
    images = map(Image.open, list_jpegs(camera_directory))
    large_images = [image for image in images if MIN_CAMERA_PIXELS < image.width * image.height < MAX_CAMERA_PIXELS]
    for index, image in enumerate(islice(cycle(large_images), max(count, 1))):
        yield index, ImageChops.offset(image.convert("RGB"), SHIFT_STEP_PIXELS * index, 0)


def link_small_jpegs(source_directory, photo_count, output_directory):
    for index, path in enumerate(list_jpegs(source_directory)[:photo_count]):
        (output_directory / f"{index}.jpg").symlink_to(path.resolve())


def write_camera_jpegs(source_directory, photo_count, output_directory):
    for index, image in generate_shifted_images(source_directory, photo_count // 2):
        image.save(output_directory / f"{index}.jpg", quality=JPEG_QUALITY)


def write_heics(source_directory, photo_count, output_directory):
    for index, image in generate_shifted_images(source_directory, photo_count // 10):
        image.info.clear()
        image.save(output_directory / f"{index}.heic", **HEIC_OPTIONS)


def write_dngs(source_directory, photo_count, output_directory):
    for index, image in generate_shifted_images(source_directory, photo_count // 10):
        write_dng(output_directory / f"{index}.dng", image, preview=ImageOps.contain(image, MAX_DNG_PREVIEW_SIZE))


INPUT_TYPES = {
    "small": ("small JPEGs", link_small_jpegs),
    "jpeg": ("JPEGs of 12 MP", write_camera_jpegs),
    "heic": ("HEICs of 12 MP", write_heics),
    "raw": ("DNGs of 12 MP", write_dngs),
}


def generate_commands(photo_directory, model_path, catalog_directory, report_path):
    """Yield each pipeline's name, and its module with its arguments."""
    limit_options = "--seconds", BF16_TIME_LIMIT_SECONDS, "--report", report_path
    peer_commands = {
        "ONNX Runtime fp32": ["benchmarks.peers.onnx_encoder", model_path, photo_directory],
        "transformers fp32": ["benchmarks.peers.transformers_encoder", "float32", photo_directory],
        "transformers bf16": ["benchmarks.peers.transformers_encoder", "bfloat16", photo_directory, *limit_options],
    }
    yield "tagsmith", ["tagsmith", "index", photo_directory, "--catalog", catalog_directory]
    for name, command in peer_commands.items():
        yield name, command
        yield f"{name}, `draft`", [*command, "--draft"]


def measure_pipelines(photo_directory, model_path):
    """Run each pipeline once, tagsmith with an empty catalog, and return the measurements by pipeline name."""
    measurements = {}
    with TemporaryDirectory() as temporary_directory:
        catalog_directory, report_path = Path(temporary_directory, "catalog"), Path(temporary_directory, "report.json")
        for name, command in generate_commands(photo_directory, model_path, catalog_directory, report_path):
            report_path.write_text("0")
            seconds, peak_bytes = measure_module(*command)
            remaining_seconds = json.loads(report_path.read_text())
            measurements[name] = Measurement(seconds + remaining_seconds, peak_bytes, remaining_seconds > 0)
    return measurements


def compare_pipelines(input_label, photo_directory, model_path, round_count):
    """Yield the cells of ``HEADER`` for each pipeline, from its median time and its maximum memory."""
    rounds = [measure_pipelines(photo_directory, model_path) for _ in range(round_count)]
    file_count = len(list(photo_directory.iterdir()))
    tagsmith_seconds = median(measurements["tagsmith"].seconds for measurements in rounds)
    for name in rounds[0]:
        durations, peak_bytes, is_extrapolated = zip(*(measurements[name] for measurements in rounds), strict=True)
        seconds = median(durations)
        yield (
            f"{file_count:,} {input_label}",
            f"{name}, extrapolated" if any(is_extrapolated) else name,
            f"{file_count / seconds:.1f}",
            f"{seconds / tagsmith_seconds:.2f}",
            f"{max(peak_bytes) / BYTES_PER_MB:,.0f}",
        )


def generate_rows(
    small_directory,
    camera_directory,
    photo_count=DEFAULT_PHOTO_COUNT,
    round_count=DEFAULT_ROUND_COUNT,
    input_types=tuple(INPUT_TYPES),
):
    """Yield the cells of ``HEADER`` for each input type and pipeline."""
    with TemporaryDirectory() as model_directory:
        # ONNX Runtime's graph and tagsmith's are both built once, before the timed runs.
        model_path = Path(model_directory, "model.onnx")
        onnx_encoder.export_model(model_path)
        EncoderPool().get_image_encoder(EMBEDDING, Reporter(), bulk=False)
        for input_type in input_types:
            label, create_files = INPUT_TYPES[input_type]
            source_directory = small_directory if input_type == "small" else camera_directory
            with TemporaryDirectory() as photo_directory:
                create_files(source_directory, photo_count, Path(photo_directory))
                yield from compare_pipelines(label, Path(photo_directory), model_path, round_count)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("small", metavar="SMALL_PHOTOS")
    parser.add_argument("camera", metavar="CAMERA_PHOTOS")
    parser.add_argument("--photos", type=int, default=DEFAULT_PHOTO_COUNT)
    parser.add_argument("--rounds", type=int, default=DEFAULT_ROUND_COUNT)
    parser.add_argument("--input", action="append", choices=INPUT_TYPES)
    arguments = parser.parse_args()
    input_types = arguments.input or INPUT_TYPES
    print_table(
        HEADER, generate_rows(arguments.small, arguments.camera, arguments.photos, arguments.rounds, input_types)
    )


if __name__ == "__main__":
    main()
