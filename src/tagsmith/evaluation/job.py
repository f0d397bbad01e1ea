"""The ``evaluate`` job, which compares methods on a dataset."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tagsmith.errors import TagsmithError
from tagsmith.evaluation.comparison import Comparison
from tagsmith.evaluation.configurations import REFERENCE_METHODS, build_configurations
from tagsmith.evaluation.dataset import Dataset
from tagsmith.evaluation.directory_dataset import load_directory_dataset
from tagsmith.evaluation.mulan import find_files, read_mulan
from tagsmith.features.specs import get_feature_spec
from tagsmith.library.api import Library
from tagsmith.library.options import AnyPath, to_optional_path
from tagsmith.reporting import Reporter
from tagsmith.tagger.registry import BLOB_FEATURES, DEFAULT_METHOD


def evaluate(
    data: AnyPath,
    *,
    methods: str | Sequence[str] = (),
    features: str | Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    vary: Mapping[str, Any] | None = None,
    tune: bool = False,
    wordnet: AnyPath | None = None,
    train_size: int | None = None,
    seed: int = 0,
    report: AnyPath | None = None,
    tags: AnyPath | None = None,
    sources: AnyPath | Sequence[AnyPath] | None = None,
    people: bool = False,
    catalog: AnyPath | None = None,
    reporter: Reporter | None = None,
) -> list[dict[str, Any]]:
    """Evaluate methods on the same splits, and return one result per line of ``tagsmith evaluate --format jsonl``.

    The parameters not listed here are those of ``Library`` and ``Library.train``.

    Args:
        data: A directory of photos with a ``tags.csv``, of Mulan ARFF files, or of tagged photos.
        methods: The methods to compare. The default is ``fusion``, or for ARFF files the six methods that Kang
            compares on visual words.
        features: The feature types. Each method is evaluated on those that it supports. By default, each
            method uses its own default type.
        vary: A list of values for each setting to vary. Each combination of values gives one result.
        train_size: The number of training photos to sample at random. It does not reduce the vocabulary.
        seed: The random seed of the training sample, the folds and the bootstrap.
        report: The path of an HTML report to write.
    """
    reporter = reporter or Reporter()
    directory, report_path = Library(data).folder.resolve(), to_optional_path(report)
    methods, features = ([names] if isinstance(names, str) else names for names in (methods, features))
    for name, value in (("train-size", train_size or 0), ("seed", seed)):
        if value < 0:
            raise TagsmithError(f"{name} cannot be negative, got {value}")
    tags = tags or next((path for path in find_files(directory, ".csv") if path.name.lower() == "tags.csv"), None)
    is_mulan = bool(find_files(directory, ".arff")) and not tags
    for feature_name in features:
        if not is_mulan:
            get_feature_spec(feature_name)  # raises for an invalid name
        elif feature_name != BLOB_FEATURES:
            raise TagsmithError(
                f"{data} contains ARFF files, whose only features are '{BLOB_FEATURES}', not '{feature_name}'"
            )
    configurations = build_configurations(
        methods or (REFERENCE_METHODS if is_mulan else [DEFAULT_METHOD]),
        [BLOB_FEATURES] if is_mulan else features,
        settings,
        vary,
        tune=tune,
        wordnet=to_optional_path(wordnet),
    )
    if report_path:
        from tagsmith.evaluation.report import check_replaceable, write_report  # matplotlib is slow to import

        check_replaceable(report_path)

    library = None if is_mulan else Library(directory, tags=tags, sources=sources, catalog=catalog, reporter=reporter)
    with _open_dataset(directory, library, people=people) as dataset:
        comparison = Comparison.from_configurations(dataset, configurations, train_size, seed, reporter)
        if report_path:
            write_report(comparison, report_path, reporter)
            reporter.note(f"Wrote the report {report_path}.")
        return comparison.results


@contextmanager
def _open_dataset(directory: Path, library: Library | None, *, people: bool) -> Generator[Dataset]:
    """Yield the dataset of ``library``, or if that is None, the Mulan dataset in ``directory``."""
    if library is None:
        yield read_mulan(directory)
        return
    with library.open_snapshot() as (context, snapshot):
        yield load_directory_dataset(context, snapshot, people=people)
