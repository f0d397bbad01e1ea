"""The ``explain`` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import tagsmith
from tagsmith.cli import options
from tagsmith.cli.results import print_explanation
from tagsmith.cli.terminal import TerminalReporter

Photo = Annotated[Path, Argument(metavar="PHOTO", readable=False, help="A photo in FOLDER.")]
OutputPath = Annotated[Path, Option("--out", metavar="PNG", help="The image file to write.")]


def explain(
    directory: options.Directory,
    photo: Photo,
    output_path: OutputPath,
    top: options.Top = None,
    min_score: options.MinScore = None,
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
    output_format: options.Format = options.OutputFormat.TABLE,
) -> None:
    """Draw the evidence for a photo's suggestions.

    It shows the most influential tagged photos and, for a translation model, the word of each region.

    \b
    Examples:
      tagsmith explain ~/Pictures 2026/beach.jpg --out why.png
      tagsmith explain ~/Pictures 2026/beach.jpg --out why.png --method tm --features patches
    """
    from tagsmith.library.explain.explanation import check_replaceable

    reporter = TerminalReporter()
    library = tagsmith.Library(directory, tags=tags, sources=sources, catalog=catalog, reporter=reporter)
    check_replaceable(output_path)  # fail before the slow encoding step
    training_options = options.build_training_options(words, builtin, people, method, features, settings, tune, wordnet)
    explanation = library.explain(photo, top=top, min_score=min_score, **training_options)
    explanation.save(output_path)
    print_explanation(explanation, output_format)
    reporter.note(f"Saved the explanation as {output_path}.")
