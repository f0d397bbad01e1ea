"""The annotation accuracy of each segmenter, colour space, region descriptor and codebook setting.

python -m benchmarks.feature_choices MSRC [DATA]...

The other data sets are used only for the codebook settings, on the default `regions` features.
"""

import sys
from functools import cache
from itertools import product
from time import process_time
from typing import NamedTuple

import numpy as np
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from benchmarks.common.dataset import TaggedDataset
from benchmarks.common.region_masks import RegionMasks, predict_region_words
from benchmarks.common.tables import print_table
from tagsmith import Reporter
from tagsmith.evaluation.metrics import Predictions
from tagsmith.features.descriptors.region_options import CHOICES, RegionOptions
from tagsmith.features.descriptors.regions import extract_region_features, segment_image
from tagsmith.features.merging import merge_regions
from tagsmith.features.specs import REGIONS
from tagsmith.models.base.estimator import TrainingData
from tagsmith.models.base.inputs import as_bags
from tagsmith.photos.decode import decode_square
from tagsmith.tagger.model_spec import ModelSpec

BASELINE_OPTIONS = "ncut"
REGION_OPTIONS = (
    *CHOICES["segmenter"],
    *(f"{space},{descriptor}" for descriptor, space in product(CHOICES["colour"], CHOICES["colour space"])),
    *("glcm", "tamura", "gabor,glcm,tamura", "moments", "fourier"),
)
REGION_METHODS = "tm", "crm"  # the first also assigns words to the regions
CODEBOOK_METHODS = "tm", "cmrm"
CODEBOOK_SETTINGS = (  # the first is the baseline
    {},
    {"codebook_size": "auto"},
    {"word_weight": 0.9},
    {"word_weight": 0.9, "codebook_size": "auto"},
)
BOOTSTRAP_RESAMPLE_COUNT = 400
INTERVAL_PERCENTILES = 2.5, 97.5


class Trial:
    """A method that is fitted on the training split and evaluated on the test split."""

    def __init__(self, dataset, X, test_X, method, settings=None):
        Y, test_Y = map(dataset.build_label_matrix, (dataset.train, dataset.test))
        spec = ModelSpec.from_options(method, "regions", settings)
        values = spec.select_settings(TrainingData.from_arrays(X, Y), dataset.words, dataset.encode_texts, Reporter())
        self.model = spec.build_scorer(values, dataset.words, dataset.encode_texts).fit(X, Y)
        predictions = Predictions.from_scores(test_Y, self.model.decision_function(test_X))
        word_mask = Y.any(axis=0) & test_Y.any(axis=0)
        self.metrics = predictions.compute_main_metrics(word_mask)
        rng, probabilities = np.random.default_rng(0), np.full(len(test_Y), 1 / len(test_Y))
        weights = rng.multinomial(len(test_Y), probabilities, BOOTSTRAP_RESAMPLE_COUNT).astype(float)
        self.resampled_map = predictions.compute_main_metrics(word_mask, weights)["map"]

    def format_cells(self, baseline):
        """Return the mean F-score, the mAP, and a paired bootstrap 95% interval of the mAP gain over ``baseline``."""
        gain, resampled_gains = (
            self.metrics["map"] - baseline.metrics["map"],
            self.resampled_map - baseline.resampled_map,
        )
        low, high = gain + np.percentile(resampled_gains - np.median(resampled_gains), INTERVAL_PERCENTILES)
        return self.metrics["mean_f"], self.metrics["map"], "" if self is baseline else f"{low:+.2f} to {high:+.2f}"


class RegionResult(NamedTuple):
    trials: list[Trial]  # one for each of REGION_METHODS
    word_grids: list[np.ndarray]  # the predicted word of each pixel of each test photo
    label_maps: list[np.ndarray]  # the region index of each pixel of each test photo
    seconds_per_photo: float  # the CPU time of segmentation and feature extraction


class RegionStudy:
    """Evaluates region options on a data set with masks. Segmentations are cached, and shared between descriptors."""

    def __init__(self, dataset):
        self.dataset, self.masks = dataset, RegionMasks(dataset)
        self.images = [decode_square(str(dataset.directory / file), REGIONS.image_size) for file in dataset.files]
        self.get_segmentations, self.get_result = cache(self._segment_images), cache(self._evaluate_options)

    def build_annotation_row(self, options_text):
        result = self.get_result(options_text)
        pairs = zip(result.trials, self.get_result(BASELINE_OPTIONS).trials, strict=True)
        cells = [cell for trial, baseline in pairs for cell in trial.format_cells(baseline)]
        pixel_accuracy = self.masks.compute_pixel_accuracy(result.word_grids)
        return f"`{options_text}`", *cells, f"{pixel_accuracy:.1%}", round(1000 * result.seconds_per_photo)

    def build_merging_row(self, segmenter):
        result = self.get_result(segmenter)
        merged_maps = [
            np.argmax([segment.mask for segment in merge_regions(word_grid)], axis=0) for word_grid in result.word_grids
        ]
        stages = result.label_maps, merged_maps
        region_counts = (np.mean([label_map.max() + 1 for label_map in label_maps]) for label_maps in stages)
        return f"`{segmenter}`", *(f"{count:.1f}" for count in region_counts), *map(self._compute_rand_index, stages)

    def _compute_rand_index(self, label_maps):
        """Return the mean adjusted Rand index over the photos whose mask has more than one word."""
        pairs = self.masks.align_grids(label_maps)
        return np.mean([adjusted_rand_score(mask, regions) for mask, regions in pairs if len(np.unique(mask)) > 1])

    def _segment_images(self, segmenter):
        options = RegionOptions.from_string(segmenter)
        return map_with_cpu_time(lambda image: segment_image(image, options), self.images)

    def _evaluate_options(self, options_text):
        options, dataset, train_count = RegionOptions.from_string(options_text), self.dataset, len(self.dataset.train)
        label_maps, segmentation_seconds = self.get_segmentations(options.segmenter)
        bags, extraction_seconds = map_with_cpu_time(
            lambda image, label_map: extract_region_features(image, options, label_map), self.images, label_maps
        )
        features = as_bags(bag.astype(np.float16) for bag in bags)  # the catalog's precision
        X, test_X, test_label_maps = features[:train_count], features[train_count:], label_maps[train_count:]
        trials = [Trial(dataset, X, test_X, method) for method in REGION_METHODS]
        word_grids = [
            predict_region_words(trials[0].model, bag, dataset.words)[label_map]
            for bag, label_map in zip(test_X, test_label_maps, strict=True)
        ]
        return RegionResult(trials, word_grids, test_label_maps, segmentation_seconds + extraction_seconds)


def map_with_cpu_time(function, *iterables):
    """Return the list of ``map(function, *iterables)``, and the mean CPU seconds of one call."""
    argument_rows = list(zip(*iterables, strict=True))
    function(*argument_rows[0])  # a warm-up call, which excludes deferred imports from the timing
    start_time = process_time()
    results = [function(*arguments) for arguments in argument_rows]
    return results, (process_time() - start_time) / len(results)


def generate_codebook_rows(dataset):
    X, test_X = (dataset.extract_features(files, "regions") for files in (dataset.train, dataset.test))
    baselines = {}
    for settings in CODEBOOK_SETTINGS:
        cells = []
        for method in CODEBOOK_METHODS:
            trial = Trial(dataset, X, test_X, method, settings)
            cells += [trial.model.codebook_size, *trial.format_cells(baselines.setdefault(method, trial))]
        settings_text = " ".join(f"`{name}={value}`" for name, value in settings.items())
        yield dataset.name, settings_text or "none", *cells


def main(*directories):
    datasets = [TaggedDataset.from_directory(directory) for directory in directories]
    study = RegionStudy(datasets[0])
    columns = [name for method in REGION_METHODS for name in (f"`{method}` F", "MAP", "gain")]
    print_table(["options", *columns, "pixels", "ms"], map(study.build_annotation_row, REGION_OPTIONS))
    header = "segmenter", "regions", "merged", "Rand index", "merged"
    print_table(header, map(study.build_merging_row, CHOICES["segmenter"]))
    columns = [name for method in CODEBOOK_METHODS for name in (f"`{method}` size", "F", "MAP", "gain")]
    rows = (row for dataset in datasets for row in generate_codebook_rows(dataset))
    print_table(["data", "settings", *columns], rows)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
