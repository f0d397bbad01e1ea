"""One search of a library. It encodes, trains and loads only what the query needs."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tagsmith.errors import TagsmithError
from tagsmith.features.specs import EMBEDDING
from tagsmith.keywords.name_index import NameIndex
from tagsmith.keywords.paths import get_search_name
from tagsmith.library.catalog.database import Vector
from tagsmith.library.catalog.records import Photo
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.context import LibraryContext
from tagsmith.library.decisions.eligibility import WordEligibility
from tagsmith.library.decisions.keyword_index import KeywordIndex
from tagsmith.library.encoding.embeddings import load_embeddings
from tagsmith.library.encoding.pipeline import encode_photos, load_features
from tagsmith.library.encoding.query_encoder import QueryEncoder
from tagsmith.library.options import AnyPath
from tagsmith.library.search.query import check_query_length, parse_query
from tagsmith.library.search.ranking import EXCLUDED, Ranker, Ranking, ReferenceImage, select_top_indices
from tagsmith.library.suggestion.job import ScoringOptions
from tagsmith.library.suggestion.providers import prepare_scores
from tagsmith.library.training.examples import Examples
from tagsmith.library.training.selection import collect_library_examples
from tagsmith.models.base.embedding_matrix import EmbeddingMatrix
from tagsmith.tagger.vocabulary import Vocabulary

_MIN_DEFAULT_MATCHES = 20


@dataclass(frozen=True)
class Match:
    file: str
    score: float


def check_search(text: str, like: AnyPath | None) -> None:
    """Raise ``TagsmithError`` for a search that is too long or empty."""
    check_query_length(text)
    if not (get_search_name(text).strip('",;') or like):
        raise TagsmithError("there is nothing to search for: give some words, or a photo to be like")


def search_library(
    context: LibraryContext, snapshot: LibrarySnapshot, text: str, like: Path | None, options: ScoringOptions
) -> list[Match]:
    """Return the files that match the query ``text`` and resemble the image ``like``, best first."""
    examples = collect_library_examples(snapshot, options.config, context.reporter, advise=False)
    words, index, encoder = _list_model_words(examples, options), KeywordIndex(snapshot), QueryEncoder(context)
    model_words = NameIndex(words)
    query = parse_query(text, model_words, index.names)
    names = [get_search_name(term) for term in query.words + query.excluded]
    embedding, reference_photo = _embed_reference(context, snapshot, encoder, like) if like else (None, None)

    needs_embeddings = query.text or like or any(name not in model_words and name not in index.names for name in names)
    if needs_embeddings:
        encode_photos(context, snapshot, index.directory_photos, EMBEDDING)
    scores = None
    if any(name in model_words for name in names):
        scores = prepare_scores(context, snapshot, options.get_score_source(examples), index.directory_photos)
        model_words, words = NameIndex(filter(set(scores.words).__contains__, words)), scores.words
    if not all(photo.readable_records for photo in index.directory_photos):
        index = KeywordIndex(snapshot)

    embeddings = EmbeddingMatrix(index.directory_size if needs_embeddings else 0, EMBEDDING.width)
    load_embeddings(context, index.photos, range(len(embeddings)), embeddings)
    reference = None
    if embedding is not None:
        reference = ReferenceImage(embedding, index.photos.index(reference_photo) if reference_photo else None)
    ranker = Ranker(index, model_words, scores, WordEligibility(words, snapshot.muted_words), embeddings, encoder)
    return _select_matches(ranker.rank_photos(query, reference), index, options)


def _list_model_words(examples: Examples, options: ScoringOptions) -> list[str]:
    """Return the words that a query may name. The built-in words are among them only if they were requested."""
    if options.tagger:
        return options.tagger.words
    keyword_lists = [example.keywords for example in examples.labeled]
    return Vocabulary(keyword_lists, options.config.words, builtin=bool(options.config.builtin)).words


def _embed_reference(
    context: LibraryContext, snapshot: LibrarySnapshot, encoder: QueryEncoder, path: Path
) -> tuple[Vector, Photo | None]:
    """Return an image file's embedding, and its photo if it is in the directory."""
    with suppress(TagsmithError):
        _, photo = snapshot.find_photo(path)
        encode_photos(context, snapshot, [photo], EMBEDDING)
        if photo.readable_records:
            return load_features(context, [photo], EMBEDDING)[0], photo
    for candidate in (snapshot.scope.directory / path, path):
        if candidate.is_file():
            return encoder.encode_image(candidate, display_name=str(path)), None
    raise TagsmithError(f"no such photo: {path}")


def _select_matches(ranking: Ranking, index: KeywordIndex, options: ScoringOptions) -> list[Match]:
    scores, default_count = ranking.scores, max(ranking.likely_count, _MIN_DEFAULT_MATCHES)
    if options.min_score is not None:
        scores[scores < options.min_score], default_count = EXCLUDED, len(scores)
    rows = select_top_indices(scores, options.top or default_count)
    return [Match(name, float(scores[row])) for row in rows for name in sorted(index.get_file_names(row))][
        : options.top
    ]
