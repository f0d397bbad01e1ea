import numpy as np

from tagsmith.models.propagation.lsa import LatentSemanticAnalysis


def test_truncated_svd_links_cooccurring_visual_words():
    # Visual words 0 and 1 co-occur in the photos of word 2. Only visual word 0 occurs with word 0.
    X = np.repeat([[1, 0, 0, 0], [0, 0, 1, 0], [1, 1, 0, 0], [0, 0, 1, 1]], 5, axis=0)
    Y = np.eye(4).repeat(5, axis=0)
    truncated, full_rank = (
        LatentSemanticAnalysis(topics=topics).fit(X, Y).decision_function([[0, 1, 0, 0]])[0] for topics in (2, 4)
    )
    assert truncated[0] > 0.4
    assert truncated[1] < 0.01
    assert full_rank[0] < 0.01
