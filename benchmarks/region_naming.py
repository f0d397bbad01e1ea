"""The pixel accuracy of the region-naming methods on MSRC's test split, when trained on photo-level words alone.

python -m benchmarks.region_naming MSRC
"""

import sys
from math import isqrt

from benchmarks.common.dataset import TaggedDataset
from benchmarks.common.region_masks import RegionMasks, predict_region_words
from benchmarks.common.tables import print_table
from tagsmith.tagger.model_spec import ModelSpec

METHODS = "cooccurrence", "corr-lda", "tm", "rtm", "rstm"


def generate_rows(dataset):
    masks, words, Y = RegionMasks(dataset), dataset.words, dataset.build_label_matrix(dataset.train)
    X, test_X = (dataset.extract_features(files, "patches") for files in (dataset.train, dataset.test))
    for method in METHODS:
        model = ModelSpec.from_options(method, "patches").build_scorer({}, words, dataset.encode_texts).fit(X, Y)
        word_grids = (predict_region_words(model, bag, words).reshape(isqrt(len(bag)), -1) for bag in test_X)
        yield f"`{method}`", f"{masks.compute_pixel_accuracy(word_grids):.1%}"


def main(directory):
    print_table(["method", "pixels named correctly"], generate_rows(TaggedDataset.from_directory(directory)))


if __name__ == "__main__":
    main(*sys.argv[1:])
