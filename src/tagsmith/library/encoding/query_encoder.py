"""Low-latency embeddings of single inputs: a phrase, a word, or an image file outside the library."""

from functools import lru_cache, partial
from pathlib import Path

from tagsmith.errors import TagsmithError
from tagsmith.features.specs import EMBEDDING
from tagsmith.library.catalog.database import Vector
from tagsmith.library.context import LibraryContext
from tagsmith.photos.workers import Failure

_PHRASE_CACHE_SIZE = 256


class QueryEncoder:
    """Returns unit vectors, and stores nothing in the catalog. Threads may share one."""

    def __init__(self, context: LibraryContext) -> None:
        self._context = context
        self.encode_phrase = lru_cache(_PHRASE_CACHE_SIZE)(self._encode_phrase)

    def encode_word(self, text: str) -> Vector:
        """Return the mean embedding of a word's prompts."""
        (vector,) = self._context.encoders.get_text_encoder(self._context.reporter, bulk=False).encode_words([text])
        return vector

    def encode_image(self, path: Path, display_name: str) -> Vector:
        from tagsmith.library.encoding.worker_tasks import preprocess_photo  # the decoders are slow to import

        ((_, image),) = self._context.workers.map(partial(preprocess_photo, spec=EMBEDDING), [str(path)])
        if isinstance(image, Failure):
            raise TagsmithError(f"cannot read {display_name}: {image.cause}")
        encoder = self._context.encoders.get_image_encoder(EMBEDDING, self._context.reporter, bulk=False)
        ((_, (vector, *_)),) = encoder.encode_all_outputs([(None, image)])
        return vector

    def _encode_phrase(self, text: str) -> Vector:
        (vector,) = self._context.encoders.get_text_encoder(self._context.reporter, bulk=False).encode_phrases([text])
        return vector
