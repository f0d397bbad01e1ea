"""Inputs that the descriptor tests share. Images and label maps have 128 x 128 pixels."""

import numpy as np
from skimage import data, draw

from tagsmith.features.descriptors.region_options import CHOICES

DESCRIPTOR_OPTIONS = [option for group, options in CHOICES.items() if group != "segmenter" for option in options]

ROWS, COLUMNS = np.indices((128, 128))
SINGLE_REGION = np.zeros_like(ROWS)
LEFT_RIGHT_REGIONS = COLUMNS // 64
L_SHAPE_VERTICES = np.array([-1 - 1j, 1 - 1j, 1, 0, 2j, -1 + 2j])

ASTRONAUT_IMAGE = data.astronaut()[::4, ::4]
NOISE_IMAGE = np.random.default_rng(0).integers(256, size=(128, 128, 3), dtype=np.uint8)
BLACK_IMAGE = np.zeros_like(NOISE_IMAGE)
WHITE_IMAGE = np.full_like(NOISE_IMAGE, 255)


def draw_polygon(vertices):
    """Return a label map that is 1 inside the polygon, whose vertices are ``row + 1j * column``."""
    return draw.polygon2mask((128, 128), np.column_stack([vertices.real, vertices.imag])).astype(np.intp)
