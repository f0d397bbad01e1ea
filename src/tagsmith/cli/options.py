"""The arguments and options that several commands share, and their conversion to library arguments."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from tagsmith.library.options import TrainingOptions


class OutputFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSONL = "jsonl"


# Typer inspects these aliases at run time. Each states its flag, so that renaming a parameter cannot change it.
Directory = Annotated[
    Path, Argument(metavar="FOLDER", readable=False, help="A directory of photos, with its subdirectories.")
]
Catalog = Annotated[
    Path | None,
    Option(
        "--catalog", metavar="DIR", help="The catalog's directory. Default: $TAGSMITH_CATALOG, or your data directory."
    ),
]
Format = Annotated[OutputFormat, Option("--format", help="The format of the results.")]
Tags = Annotated[
    Path | None, Option("--tags", metavar="TABLE", help="More human keywords for this run: a CSV, TSV or XLSX table.")
]
Sources = Annotated[
    list[str] | None,
    Option("--from", metavar="SOURCE", help="More human keywords for this run: folders, txt, or a digikam4.db."),
]
Words = Annotated[Path | None, Option("--words", metavar="FILE", help="More words for the vocabulary, one per line.")]
Model = Annotated[Path | None, Option("--model", metavar="MODEL", help="Use a saved model instead of training one.")]
Method = Annotated[str | None, Option("--method", metavar="NAME", help="One of `tagsmith methods`. Default: fusion.")]
Features = Annotated[
    str | None,
    Option(
        "--features",
        metavar="NAME",
        help="The image features: embedding, patches, blocks, regions[:OPTIONS] or a hub encoder.",
    ),
]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="NAME=V[,V]",
        help="A setting of the method. Of several values, the best on held-out photos is used.",
    ),
]
Tune = Annotated[bool, Option("--tune", help="Choose the method's main setting on held-out photos.")]
WordNet = Annotated[
    Path | None, Option("--wordnet", metavar="DIR", help="WordNet's directory, for --set distance=wordnet.")
]
Builtin = Annotated[
    bool | None,
    Option(
        "--builtin/--no-builtin",
        help="Use the built-in vocabulary too. Default: only with no --words and fewer than 50 tagged photos.",
    ),
]
People = Annotated[bool, Option("--people", help="Learn people's names too. They will be suggested for strangers.")]
DryRun = Annotated[bool, Option("--dry-run", help="List the changes, and write no sidecar or photo.")]
IncludeTagged = Annotated[bool, Option("--all", help="Suggest words for the tagged photos too.")]
Top = Annotated[int | None, Option("--top", metavar="K", help="Select the K best results, whatever their scores.")]
MinScore = Annotated[
    float | None, Option("--min-score", metavar="P", help="Select the results that score at least P, from 0 to 1.")
]


def parse_settings(assignments: list[str] | None) -> dict[str, list[str]]:
    """Parse ``NAME=V[,V]`` strings into the values of each name. The values of a repeated name are concatenated."""
    settings: dict[str, list[str]] = {}
    for assignment in assignments or ():
        name, _, values = assignment.partition("=")
        if not values:
            raise BadParameter(f"expected a setting as NAME=VALUE, such as alpha=400, got '{assignment}'")
        settings.setdefault(name, []).extend(values.split(","))
    return settings


def build_training_options(
    words: Words,
    builtin: Builtin,
    people: People,
    method: Method,
    features: Features,
    settings: Settings,
    tune: Tune,
    wordnet: WordNet,
) -> TrainingOptions:
    """Convert the values of the training flags to the keyword arguments of ``Library.train``."""
    return TrainingOptions(
        words=words,
        builtin=builtin,
        people=people,
        method=method,
        features=features,
        settings=parse_settings(settings),
        tune=tune,
        wordnet=wordnet,
    )
