"""Text embeddings of words, cached in the catalog."""

import hashlib
from collections.abc import Sequence
from itertools import batched

import numpy as np
from numpy.typing import NDArray

from tagsmith.features.encoders.siglip import EMBEDDING_WIDTH, ENCODER_ID, PROMPTS
from tagsmith.library.context import LibraryContext
from tagsmith.library.encoding.pipeline import COMMIT_BATCH_SIZE


def encode_words(context: LibraryContext, texts: Sequence[str]) -> NDArray[np.float32]:
    """Return one embedding for each text, always at the catalog's precision, whether it was cached or not."""
    digests = {text: hash_word(text) for text in texts}
    with context.open_catalog() as catalog:
        vectors = catalog.load_word_vectors(digests.values())
        if new_texts := [text for text, digest in digests.items() if digest not in vectors]:
            new_vectors = context.encoders.get_text_encoder(context.reporter, bulk=True).encode_words(new_texts)
            items = zip((digests[text] for text in new_texts), new_vectors, strict=True)
            with context.reporter.progress("Reading words", len(new_texts), "words") as advance:
                for batch in batched(items, COMMIT_BATCH_SIZE, strict=False):
                    catalog.save_word_vectors(batch)
                    advance(len(batch))
            vectors = catalog.load_word_vectors(digests.values())
    return np.array([vectors[digests[text]] for text in texts], np.float32).reshape(-1, EMBEDDING_WIDTH)


def hash_word(text: str) -> bytes:
    """Return a text's key in the ``word_vectors`` table. The hashed string is part of the catalog's format."""
    return hashlib.sha256(repr((ENCODER_ID, PROMPTS, text)).encode()).digest()
