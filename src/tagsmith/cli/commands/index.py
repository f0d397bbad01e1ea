"""The ``index`` command."""

from typing import Annotated

from typer import Option

import tagsmith
from tagsmith.cli import options
from tagsmith.cli.results import format_skipped_count
from tagsmith.cli.terminal import TerminalReporter
from tagsmith.reporting import format_count

Retry = Annotated[bool, Option("--retry", help="Retry the files that were recorded as unreadable.")]
Scheduler = Annotated[
    str | None,
    Option(
        "--scheduler",
        metavar="ADDRESS",
        help="Encode on this Dask scheduler's workers, which must have the photos at the same path.",
    ),
]


def index(
    directory: options.Directory,
    features: options.Features = None,
    retry: Retry = False,
    scheduler: Scheduler = None,
    tags: options.Tags = None,
    sources: options.Sources = None,
    catalog: options.Catalog = None,
) -> None:
    """Encode a directory's new photos in advance.

    Other commands do this on demand. If you interrupt it, the next run resumes.

    \b
    Examples:
      tagsmith index ~/Pictures
      tagsmith index /mnt/photos --scheduler tcp://10.0.0.2:8786
    """
    reporter = TerminalReporter()
    library = tagsmith.Library(directory, tags=tags, sources=sources, catalog=catalog, reporter=reporter)
    result = library.index(features=features, retry=retry, scheduler=scheduler)
    summary = f"Indexed {format_count(result.photos, 'photo')}, {result.encoded:,} of them new."
    reporter.note(summary + format_skipped_count(len(result.skipped)))
