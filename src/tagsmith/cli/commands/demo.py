"""The ``demo`` command."""

import tagsmith
from tagsmith.cli import options
from tagsmith.cli.results import print_suggestions
from tagsmith.cli.terminal import TerminalReporter


def demo(
    top: options.Top = None,
    min_score: options.MinScore = None,
    output_format: options.Format = options.OutputFormat.TABLE,
) -> None:
    """Tag the sample photographs of scikit-image and scikit-learn.

    \b
    Example:
      tagsmith demo --top 3
    """
    print_suggestions(tagsmith.demo(top=top, min_score=min_score, reporter=TerminalReporter()), output_format)
