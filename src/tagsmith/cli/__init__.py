"""The ``tagsmith`` command: argument parsing, calls to the library, and output."""

import io
import logging
import sys
from contextlib import suppress
from typing import Annotated

import typer

from tagsmith.cli.commands.audit import audit
from tagsmith.cli.commands.demo import demo
from tagsmith.cli.commands.evaluate import evaluate
from tagsmith.cli.commands.explain import explain
from tagsmith.cli.commands.index import index
from tagsmith.cli.commands.keywords import keywords
from tagsmith.cli.commands.methods import methods
from tagsmith.cli.commands.rejections import rejections
from tagsmith.cli.commands.search import search
from tagsmith.cli.commands.serve import serve
from tagsmith.cli.commands.tag import tag
from tagsmith.cli.commands.train import train
from tagsmith.cli.commands.undo import undo
from tagsmith.cli.commands.write import write
from tagsmith.cli.terminal import escape_control_characters
from tagsmith.errors import TagsmithError, format_error

# In the order in which `--help` lists them.
_COMMANDS = demo, index, keywords, tag, search, audit, serve, write, undo, rejections, train, explain, evaluate, methods

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in _COMMANDS:
    # A search query may contain `-word`, which would otherwise be parsed as an option.
    app.command(context_settings={"ignore_unknown_options": command is search})(command)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        from importlib.metadata import version

        print(f"tagsmith {version('tagsmith')}")
        raise typer.Exit


@app.callback()
def _declare_global_options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Learn your own photo keywords, and suggest them for the rest of your photos."""


def main() -> None:
    """Run the command in ``sys.argv``. An expected failure prints one line and exits with status 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    logging.getLogger("huggingface_hub").disabled = True
    try:
        app(prog_name="tagsmith")
    except TagsmithError as error:
        sys.exit(escape_control_characters(f"tagsmith: {error}"))
    except OSError as error:
        with suppress(OSError):
            sys.stdout.close()  # if writing to stdout failed, the flush at exit would report the error again
        path_prefix = f"{error.filename}: " if error.filename else ""
        sys.exit(escape_control_characters(f"tagsmith: {path_prefix}{format_error(error)}"))
    except MemoryError:
        sys.exit("tagsmith: out of memory")
