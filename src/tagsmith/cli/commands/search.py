"""The ``search`` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

import tagsmith
from tagsmith.cli import options
from tagsmith.cli.results import print_matches
from tagsmith.cli.terminal import TerminalReporter

Query = Annotated[
    list[str] | None, Argument(metavar="[QUERY]", help="Keywords, which must all apply, or free text. -word excludes.")
]
Like = Annotated[
    Path | None, Option("--like", metavar="PHOTO", readable=False, help="Find photos that resemble this one.")
]


def search(
    directory: options.Directory,
    query: Query = None,
    like: Like = None,
    top: options.Top = None,
    min_score: options.MinScore = None,
    tags: options.Tags = None,
    sources: options.Sources = None,
    words: options.Words = None,
    builtin: options.Builtin = None,
    people: options.People = False,
    model: options.Model = None,
    method: options.Method = None,
    features: options.Features = None,
    settings: options.Settings = None,
    tune: options.Tune = False,
    wordnet: options.WordNet = None,
    catalog: options.Catalog = None,
    output_format: options.Format = options.OutputFormat.TABLE,
) -> None:
    """Find photos by keyword, by description or by example.

    A keyword finds the photos that have it, and then those for which it is most probable.

    \b
    Examples:
      tagsmith search ~/Pictures dog beach -people
      tagsmith search ~/Pictures "ein rotes Fahrrad im Regen" --top 10
      tagsmith search ~/Pictures --like 2026/IMG_0042.jpg
    """
    if unknown_options := [term for term in query or () if term.startswith("--")]:
        raise BadParameter(f"no such option: {unknown_options[0]}")
    reporter = TerminalReporter()
    library = tagsmith.Library(directory, tags=tags, sources=sources, catalog=catalog, reporter=reporter)
    training_options = options.build_training_options(words, builtin, people, method, features, settings, tune, wordnet)
    matches = library.search(
        " ".join(query or ()), like=like, top=top, min_score=min_score, model=model, **training_options
    )
    if not matches:
        reporter.note("No photo matches.")
    print_matches(matches, output_format)
