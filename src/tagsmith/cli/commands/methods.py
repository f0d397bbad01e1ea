"""The ``methods`` command."""

import tagsmith
from tagsmith.cli import options
from tagsmith.cli.results import print_methods
from tagsmith.cli.terminal import TerminalReporter


def methods(output_format: options.Format = options.OutputFormat.TABLE) -> None:
    """List the methods, with their features and settings.

    \b
    Example:
      tagsmith methods --format jsonl
    """
    print_methods(tagsmith.methods(), output_format)
    if output_format is options.OutputFormat.TABLE:
        TerminalReporter().note("Default features are listed first. Add -crf to any method to refine its words.")
