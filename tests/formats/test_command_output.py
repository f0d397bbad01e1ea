"""The JSONL and CSV output of every command equals that of the released version."""

import csv
import json
from contextlib import chdir
from io import StringIO
from unittest.mock import ANY

import pytest

from tests.formats.released import OUTPUT_DIRECTORY, read_json, run_command

LIBRARY_COMMANDS = {
    "keywords": ["keywords", "--all"],
    "decisions": ["keywords", "--decisions"],
    "tag": ["tag", "--all", "--min-score", "0.3", "--no-builtin"],
    "search": ["search", "Spaceflight", "--top", "5", "--no-builtin"],
    "audit": ["audit", "--top", "5"],
    "write": ["write", "--dry-run", "--top", "1", "--no-builtin"],
    "undo": ["undo", "--dry-run"],
    "rejections": ["rejections"],
    "explain": ["explain", "long/cat.jpg", "--out", "explanation.png", "--top", "3", "--no-builtin"],
    "evaluate": ["evaluate", "--tags", OUTPUT_DIRECTORY / "evaluation-split.csv"],
}
UNSTABLE_KEYS = {"fit_seconds", "predict_seconds", "summary"}  # timings and prose


def run_sample_command(name, output_format, library):
    if name == "methods":
        return run_command("methods", "--format", output_format)
    command, *arguments = LIBRARY_COMMANDS[name]
    with chdir(library.folder.parent):
        return run_command(command, library.folder, *arguments, "--catalog", library.catalog, "--format", output_format)


def parse_output(text, output_format):
    """Return one list of ``[key, value]`` pairs per line, so that comparisons include the order of the keys."""
    if output_format == "jsonl":
        records = map(json.loads, text.splitlines())
    else:
        rows = csv.DictReader(StringIO(text))
        records = ({column: parse_cell(cell) for column, cell in row.items()} for row in rows)
    return [[[key, value] for key, value in record.items()] for record in records]


def parse_cell(cell):
    try:
        return float(cell)
    except ValueError:
        return cell


def add_tolerance(value):
    """Return an expected value that allows rounding errors in floats, and any value under ``UNSTABLE_KEYS``."""
    match value:
        case [str(key), _] if key in UNSTABLE_KEYS:
            return [key, ANY]
        case list():
            return [add_tolerance(item) for item in value]
        case dict():
            return {key: add_tolerance(item) for key, item in value.items()}
        case float():
            return pytest.approx(value, rel=1e-3)
        case _:
            return value


def read_sample(name, output_format):
    return parse_output((OUTPUT_DIRECTORY / f"{name}.{output_format}").read_text(encoding="utf-8"), output_format)


@pytest.mark.parametrize("output_format", ["jsonl", "csv"])
@pytest.mark.parametrize("name", [*LIBRARY_COMMANDS, "methods"])
def test_output_equals_released_sample(name, output_format, library):
    expected = read_sample(name, output_format)
    assert expected
    assert parse_output(run_sample_command(name, output_format, library), output_format) == add_tolerance(expected)


@pytest.mark.parametrize("output_format", ["jsonl", "csv"])
def test_demo_has_the_keys_of_tag(output_format):
    """Its scores are not compared, because they depend on the precision of the encoder on this CPU."""
    lines = parse_output(run_command("demo", "--top", "1", "--format", output_format), output_format)
    assert {tuple(dict(line)) for line in lines} == {tuple(dict(read_sample("tag", output_format)[0]))}


def test_every_released_command_with_a_format_option_is_covered():
    flags = read_json(OUTPUT_DIRECTORY / "command-flags.json")
    covered = {"demo", "methods", *(arguments[0] for arguments in LIBRARY_COMMANDS.values())}
    assert covered == {command for command in flags if "--format" in flags[command]}
