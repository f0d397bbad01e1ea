"""A first run that needs none of the user's photos."""

import shutil
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory

from tagsmith.library.api import Library, Suggestion
from tagsmith.reporting import Reporter
from tagsmith.tagger.tagger import Tagger

_SAMPLE_NAMES = {
    ("scikit-image", "skimage/data"): (
        "astronaut.png brick.png camera.png chelsea.png coffee.png coins.png grass.png "
        "hubble_deep_field.jpg motorcycle_left.png page.png rocket.jpg"
    ),
    ("scikit-learn", "sklearn/datasets/images"): "china.jpg flower.jpg",
}


def get_sample_photos() -> list[Path]:
    """Return the paths of photographs that scikit-image and scikit-learn ship in their wheels."""
    return [
        Path(str(distribution(package).locate_file(f"{directory}/{name}")))
        for (package, directory), names in _SAMPLE_NAMES.items()
        for name in names.split()
    ]


def demo(
    *, top: int | None = None, min_score: float | None = None, reporter: Reporter | None = None
) -> list[Suggestion]:
    """Tag the sample photographs with the built-in words, using a temporary catalog."""
    reporter = reporter or Reporter()
    reporter.note("Tagging sample photographs of scikit-image and scikit-learn with the built-in vocabulary.")
    with TemporaryDirectory(prefix="tagsmith-") as temporary_directory:
        photo_directory = Path(temporary_directory, "photos")
        photo_directory.mkdir()
        for path in get_sample_photos():
            shutil.copy(path, photo_directory)
        library = Library(photo_directory, catalog=Path(temporary_directory, "catalog"), reporter=reporter)
        return list(library.suggest(all=True, top=top, min_score=min_score, model=Tagger.from_builtin_words()))
