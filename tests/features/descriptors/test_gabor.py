import numpy as np
import pytest

from tagsmith.features.descriptors.gabor import compute_gabor_energy


@pytest.mark.parametrize(("scale_index", "frequency"), [(0, 0.36), (1, 0.18), (2, 0.09)])
@pytest.mark.parametrize("orientation_index", range(4))
def test_grating_has_most_energy_in_matching_filter(scale_index, frequency, orientation_index):
    rows, columns = np.indices((64, 64))
    angle = orientation_index * np.pi / 4
    grating = np.sin(2 * np.pi * frequency * (columns * np.cos(angle) + rows * np.sin(angle)))
    mean_energy = compute_gabor_energy(grating.astype(np.float32)).mean(axis=(0, 1))
    assert mean_energy.argmax() == 4 * scale_index + orientation_index
