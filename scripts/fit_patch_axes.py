"""Fit the principal axes of the patch embeddings, on photos from the training splits of tagged data sets.

python -m scripts.fit_patch_axes DATA...
"""

import sys

import numpy as np
from sklearn.decomposition import PCA

from benchmarks.common.dataset import TaggedDataset
from tagsmith import Reporter
from tagsmith.features.encoders.openvino.backend import OpenVinoEncoder
from tagsmith.features.encoders.patches import AXES_PATH, normalize_tokens
from tagsmith.features.specs import PATCHES
from tagsmith.photos.decode import decode_square

PHOTOS_PER_DATASET = 400


def sample_training_images(directories, photos_per_dataset):
    """Yield a reproducible random sample of each data set's training photos, decoded at the encoder's input size."""
    for directory in directories:
        dataset = TaggedDataset.from_directory(directory)
        for file in np.random.default_rng(0).permutation(list(dataset.train))[:photos_per_dataset]:
            yield decode_square(str(dataset.directory / file), PATCHES.image_size)


def fit_axes(tokens_per_image):
    """Return the mean of the normalized tokens in row 0, followed by their principal axes."""
    tokens = np.vstack(list(map(normalize_tokens, tokens_per_image)))
    pca = PCA(PATCHES.width, svd_solver="covariance_eigh").fit(tokens)
    return np.vstack([pca.mean_, pca.components_]).astype(np.float16)


def main(directories):
    encoder = OpenVinoEncoder("patches", Reporter(), precision="exact")
    outputs = encoder.encode_all_outputs(enumerate(sample_training_images(directories, PHOTOS_PER_DATASET)))
    np.save(AXES_PATH, fit_axes(tokens for _, (_, tokens) in outputs))


if __name__ == "__main__":
    main(sys.argv[1:])
