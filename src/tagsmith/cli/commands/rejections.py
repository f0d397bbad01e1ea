"""The ``rejections`` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

import tagsmith
from tagsmith.cli import options
from tagsmith.cli.results import print_rejections
from tagsmith.cli.terminal import TerminalReporter
from tagsmith.reporting import format_count

Word = Annotated[str | None, Option("--word", metavar="WORD", help="List only the rejections of this word.")]
Photo = Annotated[
    Path | None, Option("--photo", metavar="PHOTO", readable=False, help="List only the rejections for this photo.")
]
Reverse = Annotated[bool, Option("--reverse", help="Allow the listed words to be suggested again.")]


def rejections(
    directory: options.Directory,
    word: Word = None,
    photo: Photo = None,
    reverse: Reverse = False,
    catalog: options.Catalog = None,
    output_format: options.Format = options.OutputFormat.TABLE,
) -> None:
    """List the suggestions that you rejected, or allow them again.

    Deleting a written suggestion in your photo software rejects it too.

    \b
    Examples:
      tagsmith rejections ~/Pictures
      tagsmith rejections ~/Pictures --word beach --reverse
    """
    reporter = TerminalReporter()
    library = tagsmith.Library(directory, catalog=catalog, reporter=reporter)
    results = library.rejections(word=word, photo=photo, reverse=reverse)
    print_rejections(results, output_format)
    reporter.note(f"{'Reversed' if reverse else 'Found'} {format_count(len(results), 'rejection')}.")
