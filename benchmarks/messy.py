"""The accuracy of `fusion` on realistic libraries, simulated by degrading the labels and photos of clean data sets.

python -m benchmarks.messy COREL5K UCMERCED MSRC [--validate] [--only CASE]...
"""

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageEnhance

from benchmarks.common.dataset import extract_file_features
from benchmarks.common.embedded_dataset import METRIC_NAMES, EmbeddedDataset
from benchmarks.common.tables import print_table
from tagsmith.models.labels import Label
from tagsmith.tagger.hierarchy import WordHierarchy

CURVE_SIZES = 0, 10, 30, 100, 300, 1000
SMALL_TAGGED_COUNT, MEDIUM_TAGGED_COUNT = 100, 300
LABEL_DROPOUT_DRAW_COUNT = 3
RANDOM_WORD_FREQUENCIES = np.repeat([0.01, 0.03, 0.1, 0.3], 3)

DUPLICATES_PER_PHOTO = 5
MAX_CROP_FRACTION = 0.06  # on each side
BRIGHTNESS_RANGE = 0.85, 1.15
DUPLICATE_JPEG_QUALITY = 90

PARENT_COUNT = 26
HIERARCHY_DRAW_COUNT = 2


def compute_mean_metrics(datasets, **options):
    """Return the mean of ``METRIC_NAMES`` over ``datasets``. ``options`` are those of ``fit_classifier``."""
    return np.mean([dataset.evaluate_classifier(dataset.fit_classifier(**options)) for dataset in datasets], axis=0)


def measure_few_examples(datasets):
    rows = (
        (dataset.name, size, *compute_mean_metrics(dataset.draw_label_samples(size)))
        for dataset in datasets
        for size in dataset.list_curve_sizes(CURVE_SIZES)
    )
    print_table(["data", "tagged", *METRIC_NAMES], rows)


def measure_incomplete_keywords(datasets):
    """Drop each positive label with probability 0.5."""

    def build_row(dataset):
        masks = (np.random.default_rng(seed).random(dataset.Y.shape) < 0.5 for seed in range(LABEL_DROPOUT_DRAW_COUNT))
        return dataset.name, *compute_mean_metrics(replace(dataset, Y=dataset.Y & mask) for mask in masks)

    print_table(["half the keywords dropped", *METRIC_NAMES], map(build_row, datasets))


def measure_misleading_names(datasets):
    """Permute the text embeddings of all, none or half of the words. The last two are scored on the other half."""

    def compute_permuted_map(dataset, permuted_columns, word_mask):
        W = dataset.W.copy()
        W[permuted_columns] = dataset.W[np.roll(permuted_columns, 1)]
        return dataset.compute_map(replace(dataset, W=W).score_test_split(), word_mask)

    results = []
    for seed, dataset in enumerate(datasets[0].draw_label_samples(MEDIUM_TAGGED_COUNT)):
        order = np.random.default_rng(seed).permutation(len(dataset.words))
        first_half = order[: len(order) // 2]
        is_second_half = ~np.isin(np.arange(len(order)), first_half)
        cases = (order, None), (order[:0], is_second_half), (first_half, is_second_half)
        results.append([compute_permuted_map(dataset, *case) for case in cases])
    labels = "every name shuffled", "half the words, no name shuffled", "the same half, the other half shuffled"
    header = f"{datasets[0].name}, {MEDIUM_TAGGED_COUNT} tagged", "mAP"
    print_table(header, zip(labels, np.mean(results, axis=0), strict=True))


def measure_non_visual_words(datasets):
    """Add words that are assigned to tagged photos at random, and that have the text embeddings of real words."""
    word_count = len(RANDOM_WORD_FREQUENCIES)

    def build_row(dataset, size):
        rng, sample = np.random.default_rng(0), dataset.sample_labels(size)
        random_labels = (rng.random((len(sample.Y), word_count)) < RANDOM_WORD_FREQUENCIES) & sample.is_tagged[:, None]
        Y, W = np.hstack([sample.Y, random_labels]), np.vstack([sample.W, rng.permutation(sample.W)[:word_count]])
        classifier = replace(sample, Y=Y, W=W).fit_classifier()
        predicted_fraction = classifier.predict(sample.test_X)[:, -word_count:].mean()
        is_random_word = classifier.scorer_.get_unlearnable_columns() >= len(sample.words)
        return sample.name, size, predicted_fraction, int(is_random_word.sum()), int((~is_random_word).sum())

    columns = "share of photos given one", f"of {word_count}, called not learnable", "real words called so"
    rows = (build_row(dataset, size) for dataset in datasets for size in (SMALL_TAGGED_COUNT, len(dataset.Y)))
    print_table(["data", "tagged", *columns], rows)


def encode_near_duplicates(paths):
    """Return the embeddings of ``DUPLICATES_PER_PHOTO`` copies of each photo, with random crops and brightness."""
    rng, files = np.random.default_rng(0), []
    with TemporaryDirectory() as temporary_directory:
        for index, path in enumerate(np.repeat(paths, DUPLICATES_PER_PHOTO)):
            image = Image.open(path).convert("RGB")
            box = (rng.uniform(0, MAX_CROP_FRACTION, 4) * [1, 1, -1, -1] + [0, 0, 1, 1]) * (image.size * 2)
            duplicate = ImageEnhance.Brightness(image.crop(tuple(box))).enhance(rng.uniform(*BRIGHTNESS_RANGE))
            files.append(f"{index}.jpg")
            duplicate.save(Path(temporary_directory, files[-1]), quality=DUPLICATE_JPEG_QUALITY)
        return extract_file_features(Path(temporary_directory).resolve(), files)


def measure_bursts(datasets):
    """Add near-duplicates of each tagged photo, and fit with and without grouping them in cross-validation."""

    def generate_rows(dataset, size):
        sample = dataset.sample_labels(size)
        duplicate_X = encode_near_duplicates(sample.paths[sample.is_tagged])
        duplicate_Y = np.repeat(sample.Y[sample.is_tagged], DUPLICATES_PER_PHOTO, axis=0)
        augmented = replace(sample, X=np.vstack([sample.X, duplicate_X]), Y=np.vstack([sample.Y, duplicate_Y]))
        yield sample.name, size, "none", *compute_mean_metrics([sample])
        yield sample.name, size, "held out together", *compute_mean_metrics([augmented])
        yield sample.name, size, "held out apart", *compute_mean_metrics([augmented], group_duplicates=False)

    cases = [(datasets[0], MEDIUM_TAGGED_COUNT), *((dataset, SMALL_TAGGED_COUNT) for dataset in datasets[1:])]
    rows = (row for dataset, size in cases for row in generate_rows(dataset, size))
    print_table(["data", "tagged", "near-copies", *METRIC_NAMES], rows)


def measure_domain_shift(datasets):
    """Count the words per photo that each data set's model suggests for each data set's test split."""

    def build_row(source):
        classifier = source.fit_classifier()
        return source.name, *(classifier.predict(target.test_X).sum(axis=1).mean() for target in datasets)

    header = "words a photo, from the model of", *(f"on {dataset.name}" for dataset in datasets)
    print_table(header, map(build_row, datasets))


def measure_hierarchy(datasets):
    """Cluster the words under ``PARENT_COUNT`` parents, and tag half the photos with the parents alone."""
    dataset, child_labels = datasets[0], {"unknown, as in tagsmith": Label.UNKNOWN, "a no": 0}
    results = {name: [] for name in child_labels}
    for seed in range(HIERARCHY_DRAW_COUNT):
        rng = np.random.default_rng(seed)
        centred_W = dataset.W - dataset.W.mean(axis=0)
        parents = (centred_W @ centred_W[rng.permutation(len(centred_W))[:PARENT_COUNT]].T).argmax(axis=1)
        membership = parents[:, None] == np.arange(PARENT_COUNT)
        parent_Y, W = dataset.Y @ membership, np.vstack([dataset.W, membership.T @ dataset.W])
        has_only_parents = rng.random((len(dataset.Y), 1)) < 0.5
        child_words = [f"{parent}|{column}" for column, parent in enumerate(parents)]
        hierarchy = WordHierarchy([*child_words, *map(str, range(PARENT_COUNT))])
        for name, child_label in child_labels.items():
            child_Y = np.where(has_only_parents, parent_Y[:, parents] * child_label, dataset.Y)
            probabilities = replace(dataset, Y=np.hstack([child_Y, parent_Y]), W=W).score_test_split()
            scores = hierarchy.propagate_to_ancestors(probabilities)[:, : len(child_words)]
            results[name].append([dataset.compute_map(scores), scores[dataset.test_Y].mean()])
    rows = ((name, *np.mean(draws, axis=0)) for name, draws in results.items())
    print_table(["under a parent alone, a child is", "children's mAP", "mean score of a true child"], rows)


CASES = {
    "few_examples": measure_few_examples,
    "incomplete_keywords": measure_incomplete_keywords,
    "misleading_names": measure_misleading_names,
    "non_visual_words": measure_non_visual_words,
    "bursts": measure_bursts,
    "domain_shift": measure_domain_shift,
    "hierarchy": measure_hierarchy,
}


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("directories", metavar="DATA", nargs="+")
    parser.add_argument("--validate", action="store_true", help="measure on held-out training photos")
    parser.add_argument("--only", action="append", choices=CASES)
    arguments = parser.parse_args()
    datasets = [EmbeddedDataset.from_directory(path, validate=arguments.validate) for path in arguments.directories]
    for name, measure_case in CASES.items():
        if name in (arguments.only or CASES):
            measure_case(datasets)


if __name__ == "__main__":
    main()
