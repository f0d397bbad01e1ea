import pytest

from tests.formats.released import copy_library


@pytest.fixture
def library(tmp_path):
    return copy_library(tmp_path)
