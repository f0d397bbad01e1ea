import pytest

from tests.builders import write_jpeg


@pytest.fixture
def nested_directory(photo_directory):
    """Four untagged photos at different depths, two of which have the same file name."""
    for seed, name in enumerate(["a.jpg", "2019/a.jpg", "2019/Rome/b.jpg", "2020/DCIM/100CANON/c.jpg"]):
        write_jpeg(photo_directory / name, seed)
    return photo_directory
