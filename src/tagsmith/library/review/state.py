"""One snapshot of a library under review, with everything that is derived from it."""

from dataclasses import dataclass

from tagsmith.errors import NotFoundError
from tagsmith.features.specs import EMBEDDING
from tagsmith.library.audit.label_issues import LabelIssueList
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.context import LibraryContext
from tagsmith.library.decisions.keyword_index import KeywordIndex, Rows
from tagsmith.library.decisions.store import DecisionStore
from tagsmith.library.encoding.query_encoder import QueryEncoder
from tagsmith.library.review.schemas import Card, WordReport
from tagsmith.library.review.scores import IncrementalScores
from tagsmith.library.review.vocabulary import ReviewVocabulary
from tagsmith.library.review.word_cache import WordCache
from tagsmith.library.training.examples import Examples
from tagsmith.library.training.selection import TrainingSelection
from tagsmith.models.base.embedding_matrix import EmbeddingMatrix
from tagsmith.models.base.metrics import Mask
from tagsmith.tagger.hierarchy import Probabilities
from tagsmith.tagger.incremental import IncrementalScorer


@dataclass(frozen=True)
class ReviewModel:
    """The part of a state that exists once training has finished."""

    scores: IncrementalScores
    label_issues: LabelIssueList
    queries: WordCache[tuple[Rows, Probabilities]]
    reports: WordCache[WordReport]


class ReviewState:
    """Starts with photos alone. Their embeddings are filled in later, and ``set_model`` comes last.

    Decisions are made through ``decisions``, which updates the rest. It is not thread-safe.

    Attributes:
        is_complete: False for a preview, in which files are still being read and no keyword is known.
    """

    def __init__(
        self, context: LibraryContext, snapshot: LibrarySnapshot, query_encoder: QueryEncoder, *, is_complete: bool
    ) -> None:
        self.query_encoder, self.is_complete = query_encoder, is_complete
        self.index = KeywordIndex(snapshot)
        self.embeddings = EmbeddingMatrix(len(self.index.photos), EMBEDDING.width)
        self.vocabulary = vocabulary = ReviewVocabulary(self.index, snapshot.muted_words)
        self.model: ReviewModel | None = None
        self.decisions = DecisionStore(context)
        self.decisions.subscribe(self.index.apply_update)
        self.decisions.subscribe(lambda update: vocabulary.update_words(update.words))
        self._rows_by_id = self.index.rows_by_id  # built now, before requests wait for it

    def set_model(
        self, scorer: IncrementalScorer, label_issues: LabelIssueList, selection: TrainingSelection, examples: Examples
    ) -> None:
        self.vocabulary.set_trained_words(selection, examples)
        decisions = self.decisions
        scores = IncrementalScores(scorer, self.vocabulary, self.index, self.embeddings, decisions, self.query_encoder)
        self.model = ReviewModel(scores, label_issues, WordCache(decisions), WordCache(decisions))

    def get_row(self, photo_id: str) -> int:
        if photo_id not in self._rows_by_id:
            raise NotFoundError("there is no such photo")
        return self._rows_by_id[photo_id]

    def create_card(self, row: int, score: float | None = None) -> Card:
        return Card(
            self.index.photos[row].id, self.index.get_file_names(row)[0], None if score is None else float(score)
        )

    def get_unlabeled_mask(self, word: str) -> Mask:
        """Return whether each row is an encoded photo in the directory that neither has ``word`` nor rejected it."""
        mask = self.embeddings.is_filled.copy()
        mask[self.index.directory_size :] = False
        mask[self.index.find_rows_with_word(word)] = False
        mask[self.vocabulary.eligibility.find_rejected_rows(word, self.index)] = False
        return mask
