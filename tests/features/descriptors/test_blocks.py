from itertools import product

import numpy as np
import pytest

from tagsmith.features.descriptors.blocks import compute_autocorrelogram, extract_block_features
from tagsmith.features.specs import BLOCKS


def test_autocorrelogram_matches_brute_force_pair_count():
    colours = np.random.default_rng(0).integers(3, size=(48, 48))
    centre_block = compute_autocorrelogram(np.eye(3, dtype=np.float32)[colours])[4].reshape(3, 3)
    for (distance_index, distance), colour in product(enumerate((1, 3, 5)), range(3)):
        offsets = [offset for offset in product(range(-5, 6), repeat=2) if sum(map(abs, offset)) == distance]
        pixels = np.argwhere(colours[16:32, 16:32] == colour) + 16
        matches = [colours[y + dy, x + dx] == colour for y, x in pixels for dy, dx in offsets]
        assert centre_block[distance_index, colour] == pytest.approx(np.mean(matches), abs=1e-4)


def test_blocks_are_in_row_major_order():
    image = np.full((160, 160, 3), 128, np.uint8)
    image[32:48, 112:128] = 200, 0, 0  # block row 2, block column 7
    features = extract_block_features(image)
    assert features.shape == (100, BLOCKS.width)
    assert np.abs(features - features[-1])[:, :24].sum(axis=1).argmax() == 27
