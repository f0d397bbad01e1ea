"""The ``write`` command."""

from typing import Annotated

from typer import Option

import tagsmith
from tagsmith.cli import options
from tagsmith.cli.results import print_changes
from tagsmith.cli.terminal import TerminalReporter

Application = Annotated[
    str | None,
    Option("--for", metavar="APP", help="lightroom, captureone, darktable, digikam, immich, photoprism or windows."),
]
Embed = Annotated[bool, Option("--embed", help="Write inside the photos, through ExifTool.")]
Plain = Annotated[bool, Option("--plain", help="Omit the tagsmith branch, and mark suggestions in a private property.")]
ConfirmedOnly = Annotated[
    bool, Option("--confirmed-only", help="Store the words that you confirmed, and no new suggestion.")
]


def write(
    directory: options.Directory,
    application: Application = None,
    embed: Embed = False,
    plain: Plain = False,
    dry_run: options.DryRun = False,
    confirmed_only: ConfirmedOnly = False,
    include_tagged: options.IncludeTagged = False,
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
    """Store suggested and confirmed words for photo software.

    It writes XMP sidecars, and modifies the photos only with --embed. `undo` removes the suggestions.

    \b
    Examples:
      tagsmith write ~/Pictures --dry-run
      tagsmith write ~/Pictures --for darktable
      tagsmith write ~/Pictures --for lightroom --embed
    """
    reporter = TerminalReporter()
    library = tagsmith.Library(directory, tags=tags, sources=sources, catalog=catalog, reporter=reporter)
    training_options = options.build_training_options(words, builtin, people, method, features, settings, tune, wordnet)
    result = library.write(
        app=application,
        embed=embed,
        plain=plain,
        dry_run=dry_run,
        confirmed_only=confirmed_only,
        all=include_tagged,
        top=top,
        min_score=min_score,
        model=model,
        **training_options,
    )
    print_changes(result, dry_run, output_format, reporter)
