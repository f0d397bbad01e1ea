"""The ``train`` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

import tagsmith
from tagsmith.cli import options
from tagsmith.cli.terminal import TerminalReporter
from tagsmith.reporting import format_count

OutputPath = Annotated[Path, Option("--out", metavar="MODEL", help="The file to save the model in.")]


def train(
    directory: options.Directory,
    output_path: OutputPath,
    tags: options.Tags = None,
    sources: options.Sources = None,
    words: options.Words = None,
    builtin: options.Builtin = None,
    people: options.People = False,
    method: options.Method = None,
    features: options.Features = None,
    settings: options.Settings = None,
    tune: options.Tune = False,
    wordnet: options.WordNet = None,
    catalog: options.Catalog = None,
) -> None:
    """Learn a directory's keywords and save the model as one file.

    \b
    Examples:
      tagsmith train ~/Pictures --out mine.tagsmith
      tagsmith tag /media/card --model mine.tagsmith
    """
    from tagsmith.tagger.serialization import check_replaceable

    reporter = TerminalReporter()
    library = tagsmith.Library(directory, tags=tags, sources=sources, catalog=catalog, reporter=reporter)
    check_replaceable(output_path)  # fail before the slow encoding step
    training_options = options.build_training_options(words, builtin, people, method, features, settings, tune, wordnet)
    tagger = library.train(**training_options)
    tagger.save(output_path)
    reporter.note(f"Saved a model of {format_count(len(tagger.words), 'word')} as {output_path}.")
