"""The ``serve`` command."""

import sys
from typing import Annotated

from typer import Option

import tagsmith
from tagsmith.cli import options
from tagsmith.cli.terminal import TerminalReporter

Port = Annotated[int, Option("--port", metavar="N", help="The port to listen on. 0 selects a free port.")]
Host = Annotated[
    str, Option("--host", metavar="ADDRESS", help="The address to listen on. Any but loopback requires a token.")
]
Token = Annotated[
    str | None,
    Option(
        "--token",
        metavar="TOKEN",
        help="Require this token. Default: $TAGSMITH_TOKEN, or a random one if --host needs it.",
    ),
]
OpenBrowser = Annotated[
    bool | None, Option("--open/--no-open", help="Open the page in a browser. Default: when run in a terminal.")
]


def serve(
    directory: options.Directory,
    port: Port = 8765,
    host: Host = "127.0.0.1",
    token: Token = None,
    open_browser: OpenBrowser = None,
    tags: options.Tags = None,
    sources: options.Sources = None,
    words: options.Words = None,
    builtin: options.Builtin = None,
    people: options.People = False,
    catalog: options.Catalog = None,
) -> None:
    """Search your photos and review their keywords in a browser.

    The page is available while the photos are indexed. Press ? in it for the keyboard shortcuts.

    \b
    Examples:
      tagsmith serve ~/Pictures
      tagsmith serve ~/Pictures --host 0.0.0.0 --port 8000
    """
    tagsmith.serve(
        tagsmith.Library(directory, tags=tags, sources=sources, catalog=catalog, reporter=TerminalReporter()),
        host=host,
        port=port,
        token=token,
        open_browser=sys.stderr.isatty() if open_browser is None else open_browser,
        words=words,
        builtin=builtin,
        people=people,
    )
