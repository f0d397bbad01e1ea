"""The ``keywords`` command."""

from typing import Annotated

from typer import Option

import tagsmith
from tagsmith.cli import options
from tagsmith.cli.results import print_decisions, print_keywords
from tagsmith.cli.terminal import TerminalReporter

IncludeUntagged = Annotated[bool, Option("--all", help="List the photos without keywords too.")]
IncludeDecisions = Annotated[bool, Option("--decisions", help="List the words that you confirmed and rejected too.")]


def keywords(
    directory: options.Directory,
    include_untagged: IncludeUntagged = False,
    include_decisions: IncludeDecisions = False,
    tags: options.Tags = None,
    sources: options.Sources = None,
    catalog: options.Catalog = None,
    output_format: options.Format = options.OutputFormat.TABLE,
) -> None:
    """List the keywords that people have assigned.

    \b
    Examples:
      tagsmith keywords ~/Pictures --format csv > keywords.csv
      tagsmith keywords ~/Pictures --decisions --format jsonl
    """
    reporter = TerminalReporter()
    library = tagsmith.Library(directory, tags=tags, sources=sources, catalog=catalog, reporter=reporter)
    keywords_by_file = library.keywords(all=include_untagged)
    if not keywords_by_file:
        reporter.note("No photo here has a keyword in its file or sidecar.")
    if include_decisions:
        print_decisions(keywords_by_file, library.decisions(), output_format)
    else:
        print_keywords(keywords_by_file, output_format)
