"""The ``evaluate`` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import tagsmith
from tagsmith.cli import options
from tagsmith.cli.results import print_evaluation
from tagsmith.cli.terminal import TerminalReporter

DataDirectory = Annotated[
    Path,
    Argument(metavar="DATA", readable=False, help="A directory with a tags.csv, Mulan ARFF files or tagged photos."),
]
Methods = Annotated[
    list[str] | None,
    Option("--method", metavar="NAME", help="A method to evaluate; repeatable. Default: fusion, or six for ARFF."),
]
Features = Annotated[
    list[str] | None,
    Option("--features", metavar="NAME", help="The image features, such as embedding or regions; repeatable."),
]
Vary = Annotated[
    list[str] | None, Option("--vary", metavar="NAME=V,V", help="Evaluate each value of a setting separately.")
]
TrainSize = Annotated[
    int | None,
    Option("--train-size", metavar="N", help="Train on a random sample of N photos, with the whole vocabulary."),
]
Seed = Annotated[
    int, Option("--seed", metavar="S", help="The random seed for --train-size, the folds and the bootstrap.")
]
Report = Annotated[
    Path | None, Option("--report", metavar="HTML", help="Write a page of tables, curves and example photos.")
]


def evaluate(
    data_directory: DataDirectory,
    methods: Methods = None,
    features: Features = None,
    settings: options.Settings = None,
    vary: Vary = None,
    tune: options.Tune = False,
    wordnet: options.WordNet = None,
    train_size: TrainSize = None,
    seed: Seed = 0,
    report: Report = None,
    tags: options.Tags = None,
    sources: options.Sources = None,
    people: options.People = False,
    catalog: options.Catalog = None,
    output_format: options.Format = options.OutputFormat.TABLE,
) -> None:
    """Evaluate methods on a data set, or on your own tagged photos.

    Data without a predefined split is cross-validated.

    \b
    Examples:
      tagsmith evaluate ~/Pictures
      tagsmith evaluate corel5k-blobs --method tm --method rtm --report corel.html
      tagsmith evaluate corel5k --method plsa-crf --vary distance=flickr,ngd,constant
    """
    results = tagsmith.evaluate(
        data_directory,
        methods=methods or (),
        features=features or (),
        settings=options.parse_settings(settings),
        vary=options.parse_settings(vary),
        tune=tune,
        wordnet=wordnet,
        train_size=train_size,
        seed=seed,
        report=report,
        tags=tags,
        sources=sources,
        people=people,
        catalog=catalog,
        reporter=TerminalReporter(),
    )
    print_evaluation(results, output_format)
