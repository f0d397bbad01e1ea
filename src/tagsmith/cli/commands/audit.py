"""The ``audit`` command."""

from typing import Annotated, Literal

from typer import Option

import tagsmith
from tagsmith.cli import options
from tagsmith.cli.results import print_findings
from tagsmith.cli.terminal import TerminalReporter
from tagsmith.reporting import format_count

Problem = Annotated[
    Literal["wrong", "missing", "disputed"] | None,
    Option("--problem", help="List only this problem. A word is disputed where cotraining's two views disagree."),
]


def audit(
    directory: options.Directory,
    problem: Problem = None,
    top: options.Top = None,
    min_score: options.MinScore = None,
    tags: options.Tags = None,
    sources: options.Sources = None,
    words: options.Words = None,
    people: options.People = False,
    catalog: options.Catalog = None,
    output_format: options.Format = options.OutputFormat.TABLE,
) -> None:
    """List the keywords that are probably wrong or missing.

    Each tagged photo is scored by a model trained on the others, and the likeliest errors are listed first.
    It changes no photo or sidecar.

    \b
    Examples:
      tagsmith audit ~/Pictures
      tagsmith audit ~/Pictures --problem wrong --top 100 --format csv
    """
    reporter = TerminalReporter()
    library = tagsmith.Library(directory, tags=tags, sources=sources, catalog=catalog, reporter=reporter)
    findings = library.audit(problem=problem, top=top, min_score=min_score, words=words, people=people)
    print_findings(findings, output_format)
    reporter.note(f"Listed {format_count(len(findings), 'finding')}.")
