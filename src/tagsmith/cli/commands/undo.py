"""The ``undo`` command."""

import tagsmith
from tagsmith.cli import options
from tagsmith.cli.results import print_changes
from tagsmith.cli.terminal import TerminalReporter


def undo(
    directory: options.Directory,
    dry_run: options.DryRun = False,
    catalog: options.Catalog = None,
    output_format: options.Format = options.OutputFormat.TABLE,
) -> None:
    """Remove the suggestions that `write` stored.

    Your own keywords, the confirmed words and all other metadata are kept.

    \b
    Example:
      tagsmith undo ~/Pictures --dry-run
    """
    reporter = TerminalReporter()
    result = tagsmith.Library(directory, catalog=catalog, reporter=reporter).undo(dry_run=dry_run)
    print_changes(result, dry_run, output_format, reporter)
