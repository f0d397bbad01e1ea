"""``Review``: the Python interface that the review page runs on."""

from collections.abc import Iterable
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from tagsmith.errors import NotFoundError, TagsmithError
from tagsmith.keywords.paths import deduplicate_keywords, get_keyword_key
from tagsmith.library.audit.findings import Problem, check_problem
from tagsmith.library.context import LibraryContext
from tagsmith.library.decisions.store import validate_word
from tagsmith.library.encoding.query_encoder import QueryEncoder
from tagsmith.library.indexing.sync import sync_library
from tagsmith.library.options import check_limits
from tagsmith.library.review import views
from tagsmith.library.review.questions import build_questions, select_word_queries
from tagsmith.library.review.schemas import Answer, Card, Detail, Page, Questions, Status, Suspect, WordReport
from tagsmith.library.review.undo import UndoStack
from tagsmith.library.review.updater import BackgroundUpdater
from tagsmith.library.review.word_reports import get_word_report
from tagsmith.library.suggestion.job import ScoringOptions
from tagsmith.library.training.config import TrainingConfig
from tagsmith.library.writeback.edits import Written
from tagsmith.library.writeback.job import WriteOptions, remove_suggestions, write_keywords
from tagsmith.photos.formats import get_suffix, is_raw
from tagsmith.photos.workers import Failure
from tagsmith.tagger.selection import Tag, TagSelector

MAX_PICTURE_SIDE = 4096

_JPEG_CACHE_SIZE = 1024


class Review:
    """Searches a library and records decisions, while a background thread indexes and trains. Threads may share one.

    A photo is identified by the ``id`` of its card. There are no suggestions until ``status().ready``.

    Args:
        context: The review takes ownership of it, and ``close`` closes it.
        wait: Whether to return only once the first update has finished.
    """

    def __init__(self, context: LibraryContext, config: TrainingConfig, *, wait: bool) -> None:
        self._context, self._config, self._undo_stack = context, config, UndoStack()
        self._query_encoder = QueryEncoder(context)
        self._updater = BackgroundUpdater(context, config, self._query_encoder)
        self._get_jpeg = lru_cache(_JPEG_CACHE_SIZE)(self._render_jpeg)
        self.refresh()
        if wait:
            try:
                self.wait()
            except BaseException:
                self.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Cancel the background work, and release the worker processes and encoders."""
        with self._context:
            self._updater.close()

    def refresh(self) -> None:
        """Start to read the disk and train again, in the background."""
        self._updater.request_update()

    def wait(self) -> None:
        """Return once the background work is done, or raise the error that stopped it."""
        self._updater.wait_until_idle()

    def status(self) -> Status:
        """Return the library's counts and the progress of the background work. It never waits for a lock."""
        updater = self._updater
        state, tracker = updater.state, updater.tracker
        size = state.index.directory_size
        return Status(
            str(self._context.directory),
            tracker.label,
            tracker.done,
            tracker.total,
            photos=size,
            encoded=int(state.embeddings.is_filled[:size].sum()),
            tagged=int(state.index.is_tagged[:size].sum()),
            decisions=state.index.decision_count,
            ready=state.model is not None,
            version=updater.version,
            can_undo=self._undo_stack.can_undo,
            problem=updater.error,
            warnings=list(tracker.warnings),
        )

    def search(
        self, query: str = "", *, like: str | None = None, untagged: bool = False, offset: int = 0, limit: int = 200
    ) -> Page:
        """Return one page of the ranked photos, or with no query, of all photos by name.

        Args:
            like: The id of a photo that the results should resemble.
            untagged: Whether to list only the photos with no keyword.
        """
        if offset < 0 or limit < 1:
            raise TagsmithError(f"expected offset >= 0 and limit >= 1, got {offset=}, {limit=}")
        with self._updater.lock_state() as state:
            return views.search_photos(state, query, like, untagged, offset, limit)

    def photo(self, photo: str) -> Detail:
        """Return the keywords, decisions and suggestions of the photo with this id."""
        with self._updater.lock_state() as state:
            return views.describe_photo(state, state.get_row(photo))

    def candidates(self, word: str, *, limit: int = 24) -> list[Card]:
        """Return the most probable photos that have no answer for ``word``, which may be a new word."""
        word = validate_word(word)
        with self._updater.lock_state() as state:
            return views.list_candidates(state, state.vocabulary.resolve_spelling(word), limit)

    def questions(self) -> Questions:
        """Return the words and photos whose answers would improve the model most."""
        self._updater.map_offered_words(select_word_queries)  # fills the cache without holding the lock for long
        with self._updater.lock_state() as state:
            return build_questions(state)

    def decide(self, answers: Iterable[Answer]) -> None:
        """Save answers as one step.

        Rejecting one of a photo's own keywords takes effect here, whereas in ``Library.decide`` the keyword overrules
        it. Accepting one removes it from the audit.
        """
        with self._updater.lock_state() as state:
            self._undo_stack.apply_answers(state, list(answers))

    def undo(self) -> list[Answer]:
        """Undo the last step, and return its answers."""
        with self._updater.lock_state() as state:
            return self._undo_stack.undo_step(state)

    def words(self) -> list[str]:
        """Return the keywords in use, and the other words that are suggested."""
        with self._updater.lock_state() as state:
            words = [*state.vocabulary.list_offered_words(), *state.index.spellings.values()]
        return sorted(deduplicate_keywords(words), key=get_keyword_key)

    def vocabulary(self) -> list[WordReport]:
        """Return a report on each user word, and then on each built-in word that some photo probably has."""
        reports = self._updater.map_offered_words(get_word_report)
        listed = (report for report in reports if report.candidates or not report.is_builtin)
        return sorted(listed, key=lambda report: (report.is_builtin, get_keyword_key(report.word)))

    def audit(self, *, problem: Problem | None = None, top: int = 100) -> list[Suspect]:
        """Return the keywords that are probably wrong or missing and have no answer, by decreasing score."""
        check_problem(problem)
        check_limits(top, None)
        with self._updater.lock_state() as state:
            return views.list_suspects(state, problem, top)

    def write(
        self,
        *,
        app: str | None = None,
        embed: bool = False,
        plain: bool = False,
        suggestions: bool = True,
        dry_run: bool = False,
    ) -> Written:
        """Write as ``Library.write`` does, with the review's words. Without ``suggestions``, only confirmed words."""
        if suggestions and not self._updater.state.model:
            raise TagsmithError("there are no suggestions to write until indexing and learning are done")
        options = WriteOptions.from_options(app, embed=embed, plain=plain, dry_run=dry_run)
        scoring = ScoringOptions(self._config) if suggestions else None
        with self._updater.file_lock:
            try:
                return write_keywords(self._context, sync_library(self._context), options, scoring)
            finally:
                self._context.encoders.release_bulk_encoders()

    def unwrite(self, *, dry_run: bool = False) -> Written:
        """Remove the suggestions from the files, as ``Library.undo`` does."""
        with self._updater.file_lock:
            return remove_suggestions(self._context, sync_library(self._context), dry_run=dry_run)

    def picture(self, photo: str, side: int) -> bytes:
        """Return a JPEG of the photo with this id, whose longer side is ``side`` pixels."""
        if not 1 <= side <= MAX_PICTURE_SIDE:
            raise TagsmithError(f"side must be from 1 to {MAX_PICTURE_SIDE:,}, got {side}")
        return self._get_jpeg(photo, side)

    def tag_image(
        self, data: bytes, *, name: str = "", top: int | None = None, min_score: float | None = None
    ) -> list[Tag]:
        """Return tags for the content of an image file, which is not kept. A RAW file needs its ``name``."""
        check_limits(top, min_score)
        if not self._updater.state.model:
            raise TagsmithError("there are no suggestions until indexing and learning are done")
        with TemporaryDirectory(prefix="tagsmith-") as directory:
            path = Path(directory, f"upload{get_suffix(name) if is_raw(name) else ''}")
            path.write_bytes(data)
            vector = self._query_encoder.encode_image(path, display_name="the image")
        with self._updater.lock_state() as state:
            assert state.model is not None  # a state with a model is only replaced by another
            scores = state.model.scores
            selector = TagSelector(scores.words, scores.thresholds, top, min_score)
            return selector.select_tags(scores.score_vectors(vector[None])[0], state.vocabulary.eligibility.is_unmuted)

    def _render_jpeg(self, photo_id: str, size: int) -> bytes:
        from tagsmith.library.encoding.worker_tasks import render_jpeg  # the decoders are slow to import

        state, cause = self._updater.state, "it has no readable file"
        for record in state.index.photos[state.get_row(photo_id)].readable_records:
            ((_, result),) = self._context.workers.map(partial(render_jpeg, size=size), [record.path])
            if not isinstance(result, Failure):
                return result
            cause = result.cause
        raise NotFoundError(f"cannot read that photo: {cause}")
