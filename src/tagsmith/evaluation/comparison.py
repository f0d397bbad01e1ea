"""Fitting of each configuration on a dataset's training photos, and its metrics on the test photos."""

from dataclasses import dataclass, replace
from functools import cached_property
from time import perf_counter
from typing import Any, Self

import numpy as np

from tagsmith.errors import TagsmithError
from tagsmith.evaluation.configurations import Configuration
from tagsmith.evaluation.dataset import Dataset, Split
from tagsmith.evaluation.metrics import DEFAULT_TOP_K, TOP_K_VALUES, Predictions, compute_masked_mean
from tagsmith.models.base.estimator import TrainingData
from tagsmith.models.base.inputs import Indices, Matrix
from tagsmith.models.base.metrics import Mask
from tagsmith.models.labels import Label
from tagsmith.models.representation.codebook import clear_codebook_cache
from tagsmith.reporting import Reporter, format_count
from tagsmith.tagger.settings import SettingValues

MAX_COMMON_WORDS = 30
BEST_WORD_COUNT = 49  # the size of the "best_49" subset


@dataclass(frozen=True)
class Run:
    """The predictions of one configuration for all test photos, with the total time over all splits."""

    configuration: Configuration
    settings: SettingValues  # as specified, or as tuned on the first split
    predictions: Predictions
    fit_seconds: float
    predict_seconds: float


@dataclass(frozen=True)
class Comparison:
    """The runs of several configurations on the same splits of a dataset."""

    dataset: Dataset
    splits: list[Split]
    runs: list[Run]
    seed: int

    @classmethod
    def from_configurations(
        cls,
        dataset: Dataset,
        configurations: list[Configuration],
        train_size: int | None,
        seed: int,
        reporter: Reporter,
    ) -> Self:
        """Split ``dataset``, extract its features, and fit and score every configuration.

        A photo that is unreadable for one configuration is excluded from all of them.
        """
        if not (dataset.count_training_examples() > 0).any():
            raise TagsmithError(f"there is nothing to measure in {dataset.name}: no keyword is on enough photos")
        # Raise any error about the splits before the slow feature extraction.
        _select_evaluated_words(dataset, dataset.create_splits(train_size, seed))

        model_specs = [configuration.model_spec for configuration in configurations]
        if dataset.is_test is None:
            use_embeddings = any(model_spec.features in ("embedding", "patches") for model_spec in model_specs)
            groups = dataset.compute_groups(np.arange(len(dataset.files)), use_embeddings=use_embeddings)
            dataset = replace(dataset, groups=groups)
        splits = dataset.create_splits(train_size, seed)
        for model_spec in model_specs:
            required_rows = [rows for split in splits for rows in (split.train, split.test)]
            if model_spec.registry_entry.uses_untagged:
                required_rows += [split.untagged for split in splits]
            is_usable = dataset.extract_features(model_spec.features, np.unique(np.concatenate(required_rows)))
            splits = [Split(*(rows[is_usable[rows]] for rows in split)) for split in splits]
        if any(not len(split.train) for split in splits):
            for model_spec in model_specs:
                if not model_spec.uses_word_text:
                    raise TagsmithError(f"{model_spec.method} needs tagged photos to train on, but there are none")

        comparison = cls(dataset, splits, [], seed)
        reporter.note(comparison.protocol)
        for configuration in configurations:
            reporter.note(f"Measuring {configuration.label} on {configuration.model_spec.features}.")
            comparison.runs.append(comparison._run_configuration(configuration, reporter))
        return comparison

    @cached_property
    def test_rows(self) -> Indices:
        """The dataset row of each row of a run's predictions."""
        return np.concatenate([split.test for split in self.splits])

    @cached_property
    def word_mask(self) -> Mask:
        """The evaluated words: those that occur on both training and test photos."""
        return _select_evaluated_words(self.dataset, self.splits)

    @property
    def protocol(self) -> str:
        """A sentence that states the numbers of words, training photos and test photos."""
        train_photos = format_count(len(self.splits[0].train), "photo")
        test_photos = format_count(len(self.test_rows), "photo")
        words = format_count(int(self.word_mask.sum()), "word")
        if self.dataset.is_test is None:
            folds = f"{len(self.splits)} folds that train on about {train_photos}"
            return f"Cross-validating {words} on {test_photos}, in {folds}."
        return f"Training on {train_photos}, and testing {words} on {test_photos}."

    @cached_property
    def word_subsets(self) -> dict[str, Mask]:
        """Kang's three subsets: the most frequent words, the remainder, and the words that any run recalls."""
        common_count = min(MAX_COMMON_WORDS, int(self.word_mask.sum() + 1) // 2)
        is_common = _select_largest(self.dataset.count_training_examples(), self.word_mask, common_count)
        is_recalled = np.any([run.predictions.compute_counts().true_positives > 0 for run in self.runs], axis=0)
        return {"common": is_common, "rare": self.word_mask & ~is_common, "union": self.word_mask & is_recalled}

    @cached_property
    def results(self) -> list[dict[str, Any]]:
        """All metrics of each run, as JSON-serializable values."""
        return [_convert_numpy_scalars(self._build_result(run)) for run in self.runs]

    def load_training_data(self, feature_name: str, rows: Indices) -> TrainingData:
        """Return the features, labels and groups of ``rows``."""
        dataset = self.dataset
        if dataset.is_test is None:
            groups = dataset.groups[rows]  # from_configurations has already computed them for cross-validation
        else:
            groups = dataset.compute_groups(rows, use_embeddings=feature_name == "embedding")
        return TrainingData.from_arrays(dataset.load_features(feature_name, rows), dataset.labels[rows], groups)

    def _run_configuration(self, configuration: Configuration, reporter: Reporter) -> Run:
        dataset, model_spec = self.dataset, configuration.model_spec
        settings_by_split, scores_by_split = [], []
        fit_seconds = predict_seconds = 0.0
        for split in self.splits:
            if not len(split.test):
                continue
            training_data = self.load_training_data(model_spec.features, split.train)
            test_features = dataset.load_features(model_spec.features, split.test)
            if model_spec.registry_entry.uses_untagged and len(split.untagged):
                untagged_features = dataset.load_features(model_spec.features, split.untagged)
                training_data = replace(training_data, untagged=untagged_features)
            settings = model_spec.select_settings(training_data, dataset.words, dataset.encode_texts, reporter)
            settings_by_split.append(settings)
            scorer = model_spec.build_scorer(settings, dataset.words, dataset.encode_texts)
            clear_codebook_cache()  # so that every fit time includes building the codebook
            fit_start = perf_counter()
            scorer.fit_training_data(training_data)
            predict_start = perf_counter()
            scores_by_split.append(scorer.score_in_chunks(test_features))
            predict_seconds += perf_counter() - predict_start
            fit_seconds += predict_start - fit_start
        labels = dataset.labels[self.test_rows].toarray()
        predictions = Predictions.from_scores(labels > 0, np.concatenate(scores_by_split), labels != Label.UNKNOWN)
        return Run(configuration, settings_by_split[0], predictions, fit_seconds, predict_seconds)

    def _build_result(self, run: Run) -> dict[str, Any]:
        predictions, model_spec = run.predictions, run.configuration.model_spec
        counts = predictions.compute_counts()
        _, _, f_scores = counts.compute_rates()
        is_recalled = self.word_mask & (counts.true_positives > 0)
        return {
            "method": model_spec.method,
            "features": model_spec.features,
            **predictions.compute_main_metrics(self.word_mask),
            "label": run.configuration.label,
            "settings": dict(run.settings),
            "intervals": predictions.compute_intervals(self.word_mask, self.seed),
            **self._compute_top_k_metrics(predictions, DEFAULT_TOP_K),
            "best_49": counts.compute_metrics(_select_largest(f_scores, self.word_mask, BEST_WORD_COUNT)),
            "map_recalled": compute_masked_mean(predictions.compute_average_precisions(), is_recalled),
            "words": self.word_mask.sum(),
            "train_photos": len(self.splits[0].train),
            "test_photos": len(self.test_rows),
            "fit_seconds": run.fit_seconds,
            "predict_seconds": run.predict_seconds,
            "cuts": [{"cut": top_k, **self._compute_top_k_metrics(predictions, top_k)} for top_k in TOP_K_VALUES],
        }

    def _compute_top_k_metrics(self, predictions: Predictions, top_k: int) -> dict[str, Any]:
        counts = predictions.compute_counts(top_k)
        subset_metrics = {
            name: counts.compute_metrics(mask) | {"words": mask.sum()} for name, mask in self.word_subsets.items()
        }
        return counts.compute_metrics(self.word_mask) | predictions.compute_photo_metrics(top_k) | subset_metrics


def _select_evaluated_words(dataset: Dataset, splits: list[Split]) -> Mask:
    test_rows = np.concatenate([split.test for split in splits])
    word_mask: Mask = (dataset.count_training_examples() > 0) & ((dataset.labels[test_rows] > 0).sum(axis=0) > 0)
    if not word_mask.any():
        raise TagsmithError(
            f"there is nothing to measure in {dataset.name}: no word is on both training and test photos"
        )
    return word_mask


def _select_largest(values: Matrix | Indices, mask: Mask, count: int) -> Mask:
    """Return a mask of the ``count`` largest ``values`` within ``mask``. Ties go to the lower index."""
    ranks = np.argsort(np.argsort(np.where(mask, -values, np.inf), kind="stable"))
    return mask & (ranks < count)


def _convert_numpy_scalars(value: Any) -> Any:
    match value:
        case dict():
            return {key: _convert_numpy_scalars(item) for key, item in value.items()}
        case list():
            return [_convert_numpy_scalars(item) for item in value]
        case np.generic():
            return value.item()
    return value
