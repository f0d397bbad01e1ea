"""The time and peak memory of each job through the command line, Python and HTTP, and of the peers in the same run.

python -m benchmarks.speed DATA [--only PART]...

DATA holds the directories corel5k, msrc and camera. Their features are cached in the default catalog between runs.
"""

import os
import shutil
from argparse import ArgumentParser
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import indexing
from benchmarks.common.dataset import TaggedDataset, write_tag_table
from benchmarks.common.embedded_dataset import EmbeddedDataset
from benchmarks.common.server import open_api_client, time_requests
from benchmarks.common.synthetic_library import create_synthetic_library
from benchmarks.common.tables import print_table
from benchmarks.common.timing import BYTES_PER_MB, measure_module, time_call
from benchmarks.peers.linear_probe import CONVERGED_TOLERANCE, SKLEARN_DEFAULT_TOLERANCE, predict_with_probe
from tagsmith import Library, evaluate

ROUND_COUNT = 3
HELP_ROUND_COUNT = 5
FREE_TEXT_QUERY = "a rainy day"
LARGE_PHOTO_COUNTS = 100_000, 1_000_000
LARGE_WORD_COUNT = 2000
PHOTOS_PER_TAGGED_PHOTO = 10


def measure_command(*arguments, rounds=1):
    """Run `tagsmith` with ``arguments``, and return the median seconds and the peak MB of ``rounds`` runs."""
    durations, peak_bytes = zip(*(measure_module("tagsmith", *arguments) for _ in range(rounds)), strict=True)
    return median(durations), max(peak_bytes) // BYTES_PER_MB


def measure_server(size_label, directory, options, words, *, has_images=True):
    with open_api_client(directory, *options) as (client, startup_seconds, monitor):
        rows = (
            (name, round(1000 * median_seconds), round(1000 * max_seconds))
            for name, median_seconds, max_seconds in time_requests(client, words, has_images=has_images)
        )
        print_table([f"`serve`, {size_label}", "median ms", "worst ms"], rows)
        print(f"\nIt was ready in {startup_seconds:.1f} s, and peaked at {monitor.peak_bytes // BYTES_PER_MB:,} MB.")


def measure_indexing(data_directory):
    print_table(indexing.HEADER, indexing.generate_rows(data_directory / "corel5k", data_directory / "camera"))


def measure_training(data_directory):
    corel = EmbeddedDataset.from_directory(data_directory / "corel5k")
    fusion_seconds, rows = time_call(corel.fit_classifier, rounds=ROUND_COUNT), []
    for tolerance in (CONVERGED_TOLERANCE, SKLEARN_DEFAULT_TOLERANCE):
        probe_seconds = time_call(predict_with_probe, corel.X, corel.Y, corel.X[:1], tolerance)
        rows.append((f"a tolerance of {tolerance:g}", probe_seconds, fusion_seconds, probe_seconds / fusion_seconds))
    print_table(["a logistic regression for each word", "s", "`fusion`, s", "times as fast"], rows)


def generate_read_only_jobs(library, word, photo):
    """Yield each job's name, its command-line arguments, the equivalent Python call, and its number of rounds."""
    image_path, model_path, text = library.catalog / "explanation.png", library.catalog / "model", FREE_TEXT_QUERY
    yield "`index`", ["index"], library.index, ROUND_COUNT
    yield "`keywords`", ["keywords"], library.keywords, ROUND_COUNT
    yield "`tag`", ["tag"], lambda: list(library.suggest()), ROUND_COUNT
    yield "`search` for a word", ["search", word], lambda: library.search(word), ROUND_COUNT
    yield "`search` for free text", ["search", text], lambda: library.search(text), ROUND_COUNT
    yield "`search --like`", ["search", "--like", photo], lambda: library.search(like=photo), ROUND_COUNT
    yield "`audit`", ["audit"], library.audit, ROUND_COUNT
    yield "`train`", ["train", "--out", model_path], lambda: library.train().save(model_path), ROUND_COUNT
    yield "`explain`", ["explain", photo, "--out", image_path], lambda: library.explain(photo).save(image_path), 1


def generate_daily_rows(dataset, library, options):
    """Yield each job's name, its seconds and peak MB as a command, and its seconds in Python."""
    directory = library.folder
    cold_measurement = measure_command("tag", directory, *options)
    for cache_name in ("taggers", "scores"):  # so that the Python call also has to train
        shutil.rmtree(library.catalog / "learned" / cache_name)
    yield "`tag`, learning anew", *cold_measurement, time_call(lambda: list(library.suggest()))

    jobs = generate_read_only_jobs(library, dataset.words[3], next(iter(dataset.test)))
    for name, (command, *arguments), run_job, rounds in jobs:
        measurement = measure_command(command, directory, *arguments, *options, rounds=rounds)
        yield name, *measurement, time_call(run_job, rounds=rounds)

    write_measurement = measure_command("write", directory, *options)
    undo_measurement = measure_command("undo", directory, "--catalog", library.catalog)
    yield "`write`", *write_measurement, time_call(library.write)
    yield "`undo`", *undo_measurement, time_call(library.undo)
    yield "`evaluate`", *measure_command("evaluate", dataset.directory), time_call(evaluate, dataset.directory)


def measure_daily_commands(data_directory):
    print_table(["command", "s", "peak MB"], [("`--help`", *measure_command("--help", rounds=HELP_ROUND_COUNT))])
    for name in ("msrc", "corel5k"):
        dataset = TaggedDataset.from_directory(data_directory / name)
        # The temporary library copies the image and text embeddings with the catalog, so encoding is not timed.
        dataset.extract_features(dataset.files)
        dataset.load_training_arrays()
        with dataset.create_temporary_library(dataset.files) as untagged_library:
            directory, catalog_directory = untagged_library.folder, untagged_library.catalog
            table_path = write_tag_table(catalog_directory / "tags.csv", dataset.train)
            library = Library(directory, tags=table_path, catalog=catalog_directory)
            library.index()
            options = ["--tags", table_path, "--catalog", catalog_directory]
            size_label = f"{len(dataset.files):,} photos"
            header = size_label, "command, s", "peak MB", "Python, s"
            print_table(header, generate_daily_rows(dataset, library, options))
            measure_server(size_label, directory, options, dataset.words)


def stat_all_files(directory):
    for parent, _, names in os.walk(directory):
        for name in names:
            os.stat(os.path.join(parent, name))


def generate_large_library_rows(directory, options):
    yield "a bare walk with `stat`", time_call(stat_all_files, directory, rounds=ROUND_COUNT), ""
    yield "`index`, after a change", *measure_command("index", directory, *options)
    yield "`index`, unchanged", *measure_command("index", directory, *options, rounds=ROUND_COUNT)
    yield "`train`", *measure_command("train", directory, "--out", directory.with_name("model"), *options)
    yield "`tag --all`, once it has learned", *measure_command("tag", directory, "--all", "--format", "jsonl", *options)


def measure_large_libraries(_data_directory):
    for photo_count in LARGE_PHOTO_COUNTS:
        with TemporaryDirectory() as temporary_directory:
            directory, catalog_directory, words = create_synthetic_library(
                temporary_directory, photo_count, photo_count // PHOTOS_PER_TAGGED_PHOTO, LARGE_WORD_COUNT
            )
            options = ["--catalog", catalog_directory]
            header = f"{photo_count:,} synthetic photos", "s", "peak MB"
            print_table(header, generate_large_library_rows(directory, options))
            measure_server(f"{photo_count:,} photos", directory, options, words, has_images=False)


PARTS = {
    "indexing": measure_indexing,
    "learning": measure_training,
    "daily": measure_daily_commands,
    "large": measure_large_libraries,
}


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", metavar="DATA", type=Path)
    parser.add_argument("--only", action="append", choices=PARTS)
    arguments = parser.parse_args()
    for name, measure_part in PARTS.items():
        if name in (arguments.only or PARTS):
            measure_part(arguments.data_directory)


if __name__ == "__main__":
    main()
