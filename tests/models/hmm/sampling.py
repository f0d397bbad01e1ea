import numpy as np


def sample_states(rng, photo_count, side):
    """Return binary coarse states and the states of their four children. A state is uniform where no rule applies.

    A coarse block repeats the state above it with probability 0.9. A fine block repeats the state of its left sibling
    with probability 0.9 under a parent in state 1, and 0.1 under a parent in state 0.
    """
    flip_probabilities = np.where(np.arange(side), 0.1, 0.5)[:, None, None]
    coarse = (rng.random((side, side, photo_count)) < flip_probabilities).cumsum(0) % 2
    fine = rng.integers(2, size=(4, side, side, photo_count))
    fine[1::2] = fine[::2] ^ (rng.random(fine[::2].shape) < np.where(coarse, 0.1, 0.9))
    return coarse, fine
