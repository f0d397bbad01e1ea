"""Learn a person's own photo keywords, and suggest them for the rest of their photos.

>>> for photo in Library("photos").suggest():  # doctest: +SKIP
...     print(photo.file, photo.tags)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tagsmith.errors import TagsmithError
from tagsmith.reporting import Reporter

if TYPE_CHECKING:
    from tagsmith.evaluation.job import evaluate
    from tagsmith.library.api import Library, Suggestion
    from tagsmith.library.demo import demo
    from tagsmith.library.review.schemas import Answer
    from tagsmith.tagger.model_spec import methods
    from tagsmith.tagger.selection import Tag
    from tagsmith.tagger.tagger import Tagger
    from tagsmith.web.server import serve

__all__ = [
    "Answer",
    "Library",
    "Reporter",
    "Suggestion",
    "Tag",
    "Tagger",
    "TagsmithError",
    "demo",
    "evaluate",
    "methods",
    "serve",
]

# These exports are imported on first access, because `--help` and every worker process import this package.
_LAZY_EXPORT_MODULES = {
    "demo": "library.demo",
    "evaluate": "evaluation.job",
    "methods": "tagger.model_spec",
    "serve": "web.server",
    "Answer": "library.review.schemas",
    "Library": "library.api",
    "Suggestion": "library.api",
    "Tag": "tagger.selection",
    "Tagger": "tagger.tagger",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_EXPORT_MODULES:
        raise AttributeError(f"module 'tagsmith' has no attribute '{name}'")
    return getattr(import_module(f"tagsmith.{_LAZY_EXPORT_MODULES[name]}"), name)
