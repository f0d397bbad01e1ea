import numpy as np

from tagsmith.features.merging import merge_regions


def test_merges_only_adjacent_regions_with_same_word():
    regions = np.array([[0, 0, 1, 1], [2, 2, 2, 3], [4, 4, 5, 3]])
    segments = merge_regions(np.array(["sky", "sky", "hill", "sky", "sky", ""])[regions])
    assert [(segment.word, np.unique(regions[segment.mask]).tolist(), segment.share) for segment in segments] == [
        ("sky", [0, 1, 3], 6 / 12),
        ("hill", [2], 3 / 12),
        ("sky", [4], 2 / 12),
    ]
