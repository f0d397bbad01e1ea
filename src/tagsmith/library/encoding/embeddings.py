"""Loading many photos' embeddings into memory."""

from collections.abc import Iterable, Sequence
from itertools import batched

import numpy as np

from tagsmith.features.specs import EMBEDDING
from tagsmith.library.catalog.records import Photo
from tagsmith.library.context import LibraryContext
from tagsmith.library.encoding.pipeline import load_features
from tagsmith.models.base.embedding_matrix import EmbeddingMatrix

_LOAD_BATCH_SIZE = 2048


def load_embeddings(
    context: LibraryContext, photos: Sequence[Photo], rows: Iterable[int], matrix: EmbeddingMatrix
) -> None:
    """Fill ``matrix[row]`` with the stored embedding of ``photos[row]``, for each of ``rows``."""
    for batch in batched(rows, _LOAD_BATCH_SIZE, strict=False):
        matrix[np.array(batch, np.intp)] = load_features(context, (photos[row] for row in batch), EMBEDDING)
