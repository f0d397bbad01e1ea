"""Keywords that are excluded from training: ubiquitous ones, and people's names."""

import pytest

from tagsmith import Library
from tests.builders import make_region_xml, write_jpeg

pytestmark = pytest.mark.usefixtures("warm_catalog")


def test_photo_with_only_ubiquitous_keyword_is_untagged(photo_directory):
    for seed, keywords in enumerate([["cat"], ["dog"]] + [[]] * 6):
        write_jpeg(photo_directory / f"{seed}.jpg", seed, "Import 2026", *keywords)
    suggestions = list(Library(photo_directory).suggest(builtin=False, top=9))
    assert [photo.file for photo in suggestions] == [f"{seed}.jpg" for seed in range(2, 8)]
    assert {tag.word for tag in suggestions[0].tags} == {"cat", "dog"}
    assert Library(photo_directory).keywords()["7.jpg"] == ["Import 2026"]


def test_person_names_are_learned_only_on_request(photo_directory):
    write_jpeg(photo_directory / "0.jpg", 0, "cat", "Name A", extra_xml=make_region_xml("Name A"))
    write_jpeg(photo_directory / "1.jpg", 1, "name a", "Name B", "People", hierarchy=["People|Name B"])
    write_jpeg(photo_directory / "2.jpg", 2, "Name B", hierarchy=["Family|Name A"])
    write_jpeg(photo_directory / "3.jpg", 3, "Pet C", extra_xml=make_region_xml("Pet C", "Pet"))
    write_jpeg(photo_directory / "4.jpg", 4, extra_xml=make_region_xml("Name D"))
    library = Library(photo_directory)
    assert library.train(builtin=False).words == ["cat", "Pet C"]
    assert library.train(words=["Name B"]).words == ["cat", "People|Name B", "Pet C"]
    words_with_people = library.train(builtin=False, people=True).words
    assert words_with_people == ["cat", "Family|Name A", "Name D", "People|Name B", "Pet C"]
