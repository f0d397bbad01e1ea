"""Reading word lists."""

import pytest

from tagsmith import TagsmithError
from tagsmith.keywords.word_lists import MAX_WORDS, read_words


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_words_are_normalized_and_deduplicated_in_every_encoding(tmp_path, encoding):
    (tmp_path / "w.txt").write_bytes(' Bär \r\n\r\nBÄR\r\n"Paris, Texas"\r\nAnimals | Dog'.encode(encoding))
    assert list(read_words(tmp_path / "w.txt")) == ["Bär", "Paris, Texas", "Animals|Dog"]


def test_lightroom_hierarchy_and_descriptions_are_parsed(tmp_path):
    lines = [
        "[WHAT]",
        "\tAnimals",
        "\t\tDog",
        "\t\t\t{hound}",
        '\t\t\t"Rex": a black labrador',
        "\tSea",
        "X-7\ta brass valve",
    ]
    (tmp_path / "w.txt").write_text("\n".join([*lines, "Project: Apollo"]))
    assert read_words(tmp_path / "w.txt") == {
        "WHAT|Animals": "",
        "WHAT|Animals|Dog": "",
        "WHAT|Animals|Dog|Rex": "a black labrador",
        "WHAT|Sea": "",
        "X-7": "a brass valve",
        "Project: Apollo": "",
    }


@pytest.mark.parametrize(("word_count", "message"), [(0, "no words"), (MAX_WORDS + 1, "limit is 20,000")])
def test_empty_or_oversized_word_list_is_rejected(tmp_path, word_count, message):
    (tmp_path / "w.txt").write_text("\n".join(map(str, range(word_count))))
    with pytest.raises(TagsmithError, match=message):
        read_words(tmp_path / "w.txt")
