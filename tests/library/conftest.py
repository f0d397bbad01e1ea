import shutil

import pytest
from PIL import Image, ImageOps

from tagsmith import Library
from tests.builders import make_two_tone_image, write_jpeg

KEYWORDS_BY_SAMPLE = {"chelsea": "Haustiere|Minka", "coffee": "KW-17", "rocket": "打ち上げ"}


@pytest.fixture(scope="session")
def album_template(tmp_path_factory, sample_paths):
    """A directory with the ``photos`` of ``album``, and a ``catalog`` that holds their embeddings."""
    directory = tmp_path_factory.mktemp("album")
    for name, keyword in KEYWORDS_BY_SAMPLE.items():
        with Image.open(sample_paths[name]) as image:
            for border in (0, 30, 60):
                write_jpeg(directory / f"photos/tagged/{name}{border}.jpg", ImageOps.crop(image, border), keyword)
            write_jpeg(directory / f"photos/new/{name}.jpg", ImageOps.mirror(ImageOps.crop(image, 15)))
    list(Library(directory / "photos", catalog=directory / "catalog").suggest())
    return directory


@pytest.fixture
def warm_catalog(album_template, catalog_directory):
    """Start the test's catalog with the album's embeddings and the built-in words' vectors, which are slow to make."""
    shutil.copytree(album_template / "catalog", catalog_directory)


@pytest.fixture
def album(album_template, photo_directory, warm_catalog):
    """A directory with three tagged crops and one untagged crop of each of three samples, already encoded."""
    return shutil.copytree(album_template / "photos", photo_directory, dirs_exist_ok=True)


@pytest.fixture
def two_tone_directory(photo_directory):
    """24 photos tagged with their two colours, and the untagged ``new.jpg``, which is red above green."""
    for index in range(24):
        image, colour_names = make_two_tone_image(index)
        write_jpeg(photo_directory / f"{index}.jpg", image, *colour_names)
    write_jpeg(photo_directory / "new.jpg", make_two_tone_image(24)[0])
    return photo_directory
