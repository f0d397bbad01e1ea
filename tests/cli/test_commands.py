"""The output, error messages and documentation of the commands."""

import csv
import io
import os
import pickle
import re
import resource

import pytest

from tests.builders import write_jpeg
from tests.processes import parse_jsonl_by_file, run_tagsmith

MAX_FILE_BYTES = 9000


def parse_csv(result):
    assert result.returncode == 0, result.stderr
    return list(csv.reader(io.StringIO(result.stdout)))


def get_error_under_file_size_limit(*arguments):
    """Run a command that must fail when no file can exceed ``MAX_FILE_BYTES``, and return its last line of stderr."""
    limits = MAX_FILE_BYTES, MAX_FILE_BYTES
    result = run_tagsmith(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limits))
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    return result.stderr.splitlines()[-1]


def list_imported_packages(result):
    """Return the top-level packages in the stderr of a run with ``PYTHONPROFILEIMPORTTIME``."""
    assert result.returncode == 0, result.stderr
    return set(re.findall(r"^import time: +\d+ \| +\d+ \| +(\w+)", result.stderr, re.MULTILINE))


def test_demo_tags_sample_photos_without_creating_a_catalog(catalog_directory):
    records = parse_jsonl_by_file(run_tagsmith("demo", "--format", "jsonl"))
    for file, expected_word in {"chelsea.png": "cat", "coffee.png": "coffee", "rocket.jpg": "rocket"}.items():
        assert expected_word in [tag["word"].rpartition("|")[2] for tag in records[file]["tags"][:2]]
    assert not catalog_directory.exists()


def test_saved_model_reproduces_suggestions_and_contains_no_paths(photo_directory, tmp_path):
    for seed, keywords in enumerate([["cat"], ["dog"], ["cat"], [], []]):
        write_jpeg(photo_directory / f"holiday-{seed}.jpg", seed, *keywords)
    model_path = tmp_path / "mine.tagsmith"
    assert run_tagsmith("train", photo_directory, "--out", model_path).returncode == 0

    arguments = "tag", photo_directory, "--all", "--top", 3, "--format", "jsonl"
    expected = parse_jsonl_by_file(run_tagsmith(*arguments))
    assert [len(record["tags"]) for record in expected.values()] == [3] * 5
    assert parse_jsonl_by_file(run_tagsmith(*arguments, "--model", model_path)) == expected
    assert not re.search(b"holiday|" + re.escape(bytes(tmp_path)), model_path.read_bytes())


def test_file_names_and_keywords_are_escaped_in_every_format(photo_directory):
    write_jpeg(photo_directory / "=1+1\x1b[2J.jpg", 0, "=cmd()", "[bold]x", "-5 °C")
    write_jpeg(photo_directory / os.fsdecode(b"caf\xe9.jpg"), 1, "犬")
    records = parse_jsonl_by_file(run_tagsmith("keywords", photo_directory, "--format", "jsonl", env={"LC_ALL": "C"}))
    assert records["=1+1\x1b[2J.jpg"]["keywords"] == ["=cmd()", "[bold]x", "-5 °C"]
    assert records["caf\udce9.jpg"]["keywords"] == ["犬"]

    table_lines = run_tagsmith("keywords", photo_directory).stdout.splitlines()
    assert table_lines[0] == "=1+1\\x1b[2J.jpg  =cmd(); [bold]x; -5 °C"

    rows = parse_csv(run_tagsmith("keywords", photo_directory, "--format", "csv"))
    assert rows[:2] == [["file", "tags"], ["'=1+1\x1b[2J.jpg", "'=cmd();[bold]x;'-5 °C"]]

    rows = parse_csv(run_tagsmith("tag", photo_directory, "--all", "--top", 3, "--format", "csv"))
    assert rows[0] == ["file", "word", "score"]
    assert {word for _, word, _ in rows[1:4]} == {"'=cmd()", "[bold]x", "'-5 °C"}


def test_table_aligns_double_width_characters(photo_directory):
    write_jpeg(photo_directory / "a.jpg", 0, "cat")
    write_jpeg(photo_directory / "犬.jpg", 1, "dog")
    assert run_tagsmith("keywords", photo_directory).stdout.splitlines() == ["a.jpg   cat", "犬.jpg  dog"]


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("tag nowhere", "no such directory: nowhere"),
        ("tag photos/a.jpg", "not a directory"),
        ("tag empty", "no photos in"),
        ("tag photos --model foreign", "foreign is not a tagsmith model"),
        ("tag photos --model nowhere", "cannot read nowhere: No such file"),
        ("tag photos --tags nowhere", "cannot read nowhere: No such file"),
        ("tag photos --words empty", "cannot read empty: Is a directory"),
        ("train photos --out photos/a.jpg", "photos/a.jpg exists and is not a tagsmith model"),
        ("train photos --out nowhere/model", "cannot write nowhere/model: no such directory: nowhere"),
        ("index photos --catalog foreign", "cannot create the catalog directory"),
        ("index photos --catalog .", "file is not a database"),
    ],
)
def test_expected_failure_prints_one_line(photo_directory, tmp_path, arguments, expected_message):
    write_jpeg(photo_directory / "a.jpg", 0)
    (tmp_path / "empty").mkdir()
    for name in ("foreign", "catalog.sqlite"):
        (tmp_path / name).write_bytes(pickle.dumps(list(range(999))))
    result = run_tagsmith(*arguments.split(), cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    assert line.startswith("tagsmith: ")
    assert expected_message in line


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("tag . --set alpha", "NAME=VALUE, such as alpha=400, got 'alpha'"),
        ("search . dog --tpo 3", "no such option: --tpo"),
    ],
)
def test_usage_error_exits_with_status_2(photo_directory, arguments, expected_message):
    result = run_tagsmith(*arguments.split(), cwd=photo_directory)
    assert (result.returncode, result.stdout) == (2, "")
    assert expected_message in result.stderr


def test_file_size_limit_is_reported_and_leaves_files_intact(photo_directory, tmp_path):
    write_jpeg(photo_directory / "a.jpg", 0, "cat")
    assert get_error_under_file_size_limit("index", photo_directory).startswith("tagsmith: cannot use the catalog")

    model_path = tmp_path / "model"
    train_arguments = "train", photo_directory, "--out", model_path
    assert run_tagsmith(*train_arguments).returncode == 0
    original_content = model_path.read_bytes()
    assert get_error_under_file_size_limit(*train_arguments).startswith("tagsmith: cannot write")
    assert model_path.read_bytes() == original_content
    assert sorted(path.name for path in tmp_path.iterdir()) == ["catalog", "model", "photos"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_stdout_write_error_is_reported(photo_directory):
    write_jpeg(photo_directory / "a.jpg", 0, "cat")
    with open("/dev/full", "w") as full_device:
        result = run_tagsmith("keywords", photo_directory, stdout=full_device)
    assert (result.returncode, result.stderr.splitlines()[-1]) == (1, "tagsmith: No space left on device")


@pytest.mark.parametrize("arguments", ["--help", "serve --help"])
def test_help_imports_no_slow_dependency(arguments):
    packages = list_imported_packages(run_tagsmith(*arguments.split(), env={"PYTHONPROFILEIMPORTTIME": "1"}))
    assert "typer" in packages
    assert packages.isdisjoint({"fastapi", "numpy", "openvino", "PIL", "rich", "scipy", "sklearn"})
