"""MSRC's pixel-level ground truth, and the word that a model assigns to each region."""

from pathlib import Path

import numpy as np


class RegionMasks:
    """The masks of a data set's test photos. A pixel's value is an index into ``words``, and 0 means unlabelled."""

    def __init__(self, dataset):
        with np.load(dataset.directory / "masks.npz") as archive:
            self.masks = [archive[Path(file).stem] for file in dataset.test]
            self.words = archive["words"]

    def align_grids(self, grids):
        """Yield each photo's word indices and grid values at its labelled pixels.

        Args:
            grids: A square array for each test photo, which is resized to the mask by nearest-neighbour sampling.
        """
        for mask, grid in zip(self.masks, grids, strict=True):
            resized = grid[np.ix_(*(np.arange(length) * len(grid) // length for length in mask.shape))]
            yield mask[mask > 0], resized[mask > 0]

    def compute_pixel_accuracy(self, word_grids):
        """Return the fraction of all labelled pixels at which ``word_grids`` have the correct word."""
        matches = [self.words[expected] == predicted for expected, predicted in self.align_grids(word_grids)]
        return np.concatenate(matches).mean()


def predict_region_words(model, regions, words):
    """Return the highest-scoring word of each of one photo's ``regions``."""
    return np.array(words)[model.predict_regions(regions).argmax(axis=1)]
