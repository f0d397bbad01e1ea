"""The manual's examples run, and its commands, options, signatures, links and paths match the code."""

import inspect
import re
import shlex
import shutil
import signal
import subprocess
import sys
from annotationlib import Format
from pathlib import Path
from typing import get_args

import httpx
import pytest
import typer.main

import tagsmith
from tagsmith import Library
from tagsmith.cli import app
from tagsmith.library.review.service import Review
from tests.builders import make_two_tone_image, write_jpeg

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")]}
COMMANDS = typer.main.get_command(app).commands


def find_code_blocks(language):
    return [
        pytest.param(code, id=f"{path.name}-{number}")
        for path, text in sorted(PAGES.items())
        for number, code in enumerate(re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE), 1)
    ]


def get_flags(command):
    return {flag for option in command.params for flag in option.opts + option.secondary_opts if flag.startswith("--")}


@pytest.fixture(scope="module")
def template_directory(tmp_path_factory):
    """The directories that the examples name, and a catalog that has encoded them."""
    directory = tmp_path_factory.mktemp("manual")
    for seed in range(6):
        image, colours = make_two_tone_image(seed)
        write_jpeg(directory / f"photos/{seed}.jpg", image, *colours)
    write_jpeg(directory / "photos/2026/beach.jpg", make_two_tone_image(12)[0])
    write_jpeg(directory / "card/a.jpg", make_two_tone_image(13)[0])
    Library(directory / "photos", catalog=directory / "catalog").train()
    return directory


@pytest.mark.parametrize("code", find_code_blocks("python"))
def test_python_example_runs(code, template_directory, tmp_path):
    shutil.copytree(template_directory, tmp_path, dirs_exist_ok=True)
    is_server = "serve(" in code
    if is_server:  # log the address, and take any free port
        code = "import logging; logging.basicConfig(level='INFO')\n" + re.sub(r"port=\d+", "port=0", code)
    command = [sys.executable, "-W", "error::DeprecationWarning:__main__", "-c", code]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            if is_server:
                url = next(match[0] for line in process.stderr if (match := re.search(r"http://127.0.0.1:\d+", line)))
                assert httpx.get(f"{url}/api/status", timeout=60, trust_env=False).json()["folder"].endswith("photos")
                process.send_signal(signal.SIGINT)
            stdout, stderr = process.communicate(timeout=600)
        finally:
            process.kill()
    assert process.returncode == 0, stderr
    assert is_server or stdout.strip()


@pytest.mark.parametrize("name", COMMANDS)
def test_command_and_its_options_are_documented(name):
    page = PAGES[ROOT / "docs/commands.md"]
    assert re.search(rf"^\| `tagsmith {name}\b", page, re.MULTILINE)
    assert get_flags(COMMANDS[name]) <= set(re.findall(r"--[a-z-]+", page))


def test_documented_options_exist():
    documented = set(re.findall(r"--[a-z-]+[a-z]", PAGES[ROOT / "docs/commands.md"]))
    assert documented - {"--help", "--version"} == set().union(*map(get_flags, COMMANDS.values()))


def test_shell_examples_use_options_that_their_commands_have():
    lines = [line for block in find_code_blocks("sh") for line in block.values[0].replace("\\\n", "").splitlines()]
    examples = [shlex.split(line, comments=True) for line in lines if line.startswith("tagsmith ")]
    assert len(examples) > 20
    for _, name, *arguments in examples:
        assert {argument for argument in arguments if argument.startswith("--")} <= get_flags(COMMANDS[name]), name


def get_parameter_names(function):
    """Return the parameters' names, with the keys of ``**options: Unpack[...]`` in place of ``options``."""
    names = set()
    for name, parameter in inspect.signature(function, annotation_format=Format.FORWARDREF).parameters.items():
        is_unpacked = parameter.kind == parameter.VAR_KEYWORD
        names |= get_args(parameter.annotation)[0].__optional_keys__ if is_unpacked else {name}
    return names - {"self"}


def test_documented_signatures_match_the_code():
    library_section, review_section, _ = PAGES[ROOT / "docs/python.md"].split("\n## ")
    for owner, section in ((Library, library_section), (Review, review_section)):
        first_cells = "".join(line.split(" | ")[0] for line in section.splitlines() if line.startswith("| `"))
        calls = re.findall(r"`(\.?\w+)\((.*?)\)`", first_cells)
        for name, arguments in calls:
            function = getattr(owner, name[1:]) if name.startswith(".") else getattr(tagsmith, name)
            documented, actual = set(re.findall(r"\w+", arguments)), get_parameter_names(function)
            assert documented <= actual if arguments.endswith("...") else documented == actual, name
        public_methods = {name for name in vars(owner) if not name.startswith("_")} - {"open_snapshot", "close"}
        assert {name[1:] for name, _ in calls if name.startswith(".")} == public_methods


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_modules_and_source_paths_exist(path):
    text = PAGES[path]
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        page = (path.parent / target).resolve() if target else path
        assert page.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", PAGES[page], re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
    for module in re.findall(r"python -m ((?:benchmarks|scripts)\.\w+)", text):
        assert (ROOT / f"{module.replace('.', '/')}.py").exists(), module
    for source in re.findall(r"`([\w/]+/\w+\.py)`", text):
        assert (ROOT / source).exists() or (ROOT / "src/tagsmith" / source).exists(), source
