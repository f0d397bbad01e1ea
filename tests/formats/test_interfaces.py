"""The released HTTP API, command-line flags and Python names still exist."""

import re
from annotationlib import Format
from inspect import Parameter, signature
from pkgutil import resolve_name

import numpy as np
import pytest

import tagsmith
from tagsmith.features.merging import merge_regions
from tagsmith.models.labels import Label
from tagsmith.web.app import create_app
from tests.formats.released import OUTPUT_DIRECTORY, read_json, run_command

COMMAND_FLAGS = read_json(OUTPUT_DIRECTORY / "command-flags.json")
PYTHON_NAMES = read_json(OUTPUT_DIRECTORY / "python-names.json")

VOCABULARY_OPTIONS = {"words": None, "builtin": False, "people": False}
TRAINING_OPTIONS = VOCABULARY_OPTIONS | {
    "method": None,
    "features": None,
    "settings": None,
    "tune": False,
    "wordnet": None,
}


def get_openapi_document(library):
    with library.review(builtin=False) as review:
        document = create_app(review).openapi()
    return remove_prose({key: value for key, value in document.items() if key not in ("info", "openapi")})


def remove_prose(node):
    """Remove descriptions, summaries and titles, but not schema properties with those names."""
    if isinstance(node, list):
        return [remove_prose(item) for item in node]
    if isinstance(node, dict):
        return {
            key: remove_prose(value)
            for key, value in node.items()
            if not (key in ("description", "summary", "title") and isinstance(value, str))
        }
    return node


def list_flags(command):
    """Return the flags in the first column of ``--help``. An empty ``command`` means the top level."""
    options = run_command(*command.split(), "--help").rpartition("\nOptions:\n")[2]
    first_columns = re.findall(r"^  (-\S+(?: \S+)*)", options, re.MULTILINE)
    return sorted(re.findall(r"--[\w-]+", " ".join(first_columns)))


def list_parameters(function):
    parameters = signature(function, annotation_format=Format.STRING).parameters
    named = {name: parameter.kind for name, parameter in parameters.items() if name != "self"}
    return {
        "positional": [name for name, kind in named.items() if kind is Parameter.POSITIONAL_OR_KEYWORD],
        "keyword": [name for name, kind in named.items() if kind is Parameter.KEYWORD_ONLY],
    }


def assert_parameters_exist(function, expected):
    actual = list_parameters(function)
    assert actual["positional"][: len(expected["positional"])] == expected["positional"], function
    assert set(expected["keyword"]) <= {*actual["positional"], *actual["keyword"]}, function


def collect_results(library):
    """Return an instance of each result class, by class name. The calls pass every option that ``**kwargs`` takes."""
    (library.folder / "damaged.jpg").write_bytes(b"not a JPEG")
    indexed = library.index()
    suggestion = next(library.suggest(top=1, **TRAINING_OPTIONS))
    written = library.write(dry_run=True, top=1, **TRAINING_OPTIONS)
    explanation = library.explain("long/cat.jpg", top=100, **TRAINING_OPTIONS)
    reason = next(reason for reason in explanation.reasons if reason.examples)
    results = [
        *(library, indexed, indexed.skipped[0], suggestion, suggestion.tags[0], written, written.changes[0]),
        *(explanation, reason, reason.examples[0], merge_regions(np.array([["sky"]]))[0]),
        library.search("Spaceflight", **TRAINING_OPTIONS)[0],
        library.train(**TRAINING_OPTIONS),
        library.audit(top=1)[0],
        library.decisions()["long/cat.jpg"],
        library.rejections()[0],
    ]
    with library.review(**VOCABULARY_OPTIONS) as review:
        page, questions = review.search(), review.questions()
        detail = review.photo(page.photos[0].id)
        results += [review, page, page.photos[0], detail, detail.suggestions[0], questions, questions.words[0]]
        results += [review.status(), review.vocabulary()[0], review.audit()[0], tagsmith.Answer(detail.id, "sky", True)]
    return {type(result).__name__: result for result in results}


def test_openapi_document_is_unchanged(library):
    assert get_openapi_document(library) == read_json(OUTPUT_DIRECTORY / "openapi.json")


@pytest.mark.parametrize("command", COMMAND_FLAGS)
def test_command_has_released_flags(command):
    assert set(COMMAND_FLAGS[command]) <= set(list_flags(command))


@pytest.mark.parametrize("name", PYTHON_NAMES["exports"])
def test_package_exports_released_name(name):
    assert name in tagsmith.__all__
    assert callable(getattr(tagsmith, name))


@pytest.mark.parametrize("path", PYTHON_NAMES["calls"])
def test_call_has_released_parameters(path):
    assert_parameters_exist(resolve_name(path), PYTHON_NAMES["calls"][path])


def test_review_methods_have_released_parameters(library):
    with library.review(builtin=False) as review:
        for name, expected in PYTHON_NAMES["review_methods"].items():
            assert_parameters_exist(getattr(review, name), expected)


def test_labels_have_released_values():
    assert PYTHON_NAMES["labels"].items() <= {label.name: label.value for label in Label}.items()


def test_results_have_released_class_names_and_attributes(library):
    results = collect_results(library)
    missing = [
        f"{class_name}.{attribute}"
        for class_name, attributes in PYTHON_NAMES["result_attributes"].items()
        for attribute in attributes
        if class_name not in results or not hasattr(results[class_name], attribute)
    ]
    assert missing == []
