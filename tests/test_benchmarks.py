"""The benchmarks and scripts stay compatible with the package's internal interfaces."""

import pkgutil
from importlib import import_module
from pathlib import Path

import pytest

from benchmarks.common.synthetic_library import create_synthetic_library
from benchmarks.parts import ABLATIONS
from tagsmith import Library

ROOT = Path(__file__).parents[1]
OPTIONAL_PACKAGES = {"cleanlab", "torch", "transformers"}  # imported at module level, and not in the test extra


def list_modules(package):
    paths = sorted(path.relative_to(ROOT) for path in (ROOT / package).rglob("*.py") if path.stem != "__init__")
    assert paths, f"no modules in {ROOT / package}"
    return [".".join(path.with_suffix("").parts) for path in paths]


@pytest.mark.parametrize("module_name", [*list_modules("benchmarks"), *list_modules("scripts")])
def test_module_imports_without_output(module_name, capsys):
    try:
        import_module(module_name)
    except ModuleNotFoundError as error:
        if error.name not in OPTIONAL_PACKAGES:
            raise
        pytest.skip(f"needs the package {error.name}, from the benchmark extra")
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("target", sorted({target for patches in ABLATIONS.values() for target in patches}))
def test_ablation_target_exists(target):
    owner_name, _, attribute = f"tagsmith.models.fusion.{target}".rpartition(".")
    assert hasattr(pkgutil.resolve_name(owner_name), attribute)


def test_synthetic_library_is_already_encoded_and_learnable(tmp_path):
    directory, catalog_directory, words = create_synthetic_library(
        tmp_path, photo_count=300, tagged_count=150, word_count=20
    )
    library = Library(directory, catalog=catalog_directory)
    keywords_by_file = library.keywords()
    assert len(keywords_by_file) == 150

    # The files are empty, so any that was read or encoded would be skipped.
    top_words = {suggestion.file: suggestion.tags[0].word for suggestion in library.suggest(all=True, top=1)}
    assert len(top_words) == 300
    assert set(top_words.values()) <= set(words)
    correct_count = sum(top_words[file] in keywords for file, keywords in keywords_by_file.items())
    assert correct_count > 0.9 * len(keywords_by_file)  # a uniformly random word is correct for at most 15%
