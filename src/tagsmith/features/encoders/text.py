"""SigLIP 2's text encoder, with its tokenizer and prompts."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from tagsmith.features.encoders.download import (
    TOKENIZER_FILENAME,
    get_encoder_file,
    open_weights,
    translate_parse_errors,
)
from tagsmith.features.encoders.openvino.backend import OpenVinoEncoder
from tagsmith.features.encoders.siglip import PROMPTS, TEXT_TOKEN_COUNT
from tagsmith.reporting import Reporter


class TextEncoder:
    """Encodes text in any language into the space of the image embeddings. Thread-safe.

    Args:
        bulk: Optimize for throughput, instead of the latency of a single phrase.
    """

    def __init__(self, reporter: Reporter, *, bulk: bool = False) -> None:
        self._encoder = OpenVinoEncoder("text", reporter, bulk=bulk)
        self._token_embeddings = open_weights(reporter).get_slice("text_model.embeddings.token_embedding.weight")
        with translate_parse_errors(get_encoder_file(TOKENIZER_FILENAME, reporter)) as path:
            self._tokenizer = Tokenizer.from_file(str(path))
        self._tokenizer.enable_truncation(TEXT_TOKEN_COUNT)

    def encode_phrases(self, phrases: Sequence[str]) -> Iterator[NDArray[np.float32]]:
        """Yield the unit-length embedding of each phrase."""
        return (embedding for _, embedding in self._encoder.encode(enumerate(map(self._embed_tokens, phrases))))

    def encode_words(self, words: Sequence[str]) -> Iterator[NDArray[np.float32]]:
        """Yield a unit vector for each word: the normalized mean of its embeddings in all ``PROMPTS``."""
        embeddings = self.encode_phrases([prompt.format(word) for word in words for prompt in PROMPTS])
        for _ in words:
            embedding_sum = np.sum([next(embeddings) for _ in PROMPTS], axis=0)
            yield embedding_sum / np.linalg.norm(embedding_sum)

    def _embed_tokens(self, phrase: str) -> NDArray[np.float32]:
        token_ids = self._tokenizer.encode(phrase.lower()).ids
        return np.concatenate([self._token_embeddings[token_id : token_id + 1] for token_id in token_ids])
