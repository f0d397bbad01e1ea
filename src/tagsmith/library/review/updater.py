"""Keeping a review's state up to date on a background thread."""

from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from dataclasses import replace
from threading import Lock, RLock, Thread

from tagsmith.errors import TagsmithError, format_error
from tagsmith.library.audit.label_issues import LabelIssueList
from tagsmith.library.catalog.scope import Scope
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.context import LibraryContext
from tagsmith.library.encoding.query_encoder import QueryEncoder
from tagsmith.library.indexing.sync import sync_library
from tagsmith.library.review.loading import create_preview_callback, encode_missing_embeddings, load_stored_embeddings
from tagsmith.library.review.progress import Cancelled, ProgressTracker
from tagsmith.library.review.questions import select_word_queries
from tagsmith.library.review.state import ReviewState
from tagsmith.library.review.word_reports import get_word_report
from tagsmith.library.training.config import TrainingConfig
from tagsmith.library.training.job import train_tagger
from tagsmith.library.training.selection import TrainingSelection, collect_library_examples
from tagsmith.tagger.incremental import IncrementalScorer

_MAX_EMBEDDINGS_BEFORE_TRAINING = 200_000  # loading more would add too much to training's peak memory


class BackgroundUpdater:
    """Synchronizes, encodes and trains, and then replaces ``state``.

    The first update publishes each stage as it completes. In later ones, the old state serves until the new is ready.

    Attributes:
        file_lock: Held while files are scanned or written, because a scan during a write would misread the marks.
        version: Increases whenever photos, words or scores change other than by a decision.
        error: The message of the error that stopped the last update, or empty.
    """

    def __init__(self, context: LibraryContext, config: TrainingConfig, query_encoder: QueryEncoder) -> None:
        self.tracker = ProgressTracker(context.reporter)
        self._context, self._config = replace(context, reporter=self.tracker), config
        self._query_encoder = query_encoder
        empty_snapshot = LibrarySnapshot(Scope(context.directory, context.directory))
        self.state = ReviewState(context, empty_snapshot, query_encoder, is_complete=False)
        self.file_lock, self.version, self.error = Lock(), 0, ""
        self._state_lock = RLock()
        self._thread: Thread | None = None
        self._is_update_requested = False

    @contextmanager
    def lock_state(self) -> Generator[ReviewState]:
        with self._state_lock:
            yield self.state

    def request_update(self) -> None:
        with self._state_lock:
            self._is_update_requested, self.error = True, ""
            if not self._thread and not self.tracker.cancelled.is_set():
                self.tracker.begin_step("Reading")
                self._thread = Thread(target=self._run_updates, daemon=True)
                self._thread.start()

    def wait_until_idle(self) -> None:
        """Return once no update is running or requested, or raise the error that stopped the last one."""
        while thread := self._thread:
            thread.join()
        if self.error:
            raise TagsmithError(self.error)

    def close(self) -> None:
        self.tracker.cancelled.set()
        if thread := self._thread:
            thread.join()

    def map_offered_words[Result](self, compute: Callable[[ReviewState, str], Result]) -> list[Result]:
        """Call ``compute`` for each offered word, releasing the lock between words so that no request waits long."""
        with self.lock_state() as state:
            words, results = state.vocabulary.list_offered_words(), []
        for word in words:
            if not self.tracker.cancelled.is_set():
                with self._state_lock:
                    results.append(compute(state, word))
        return results

    def _run_updates(self) -> None:
        while True:
            with self._state_lock:
                if not self._is_update_requested or self.tracker.cancelled.is_set():
                    self.tracker.label, self.tracker.total, self._thread = "", 0, None
                    return
                self._is_update_requested = False
            try:
                with suppress(Cancelled):
                    self._update_state()
                    self._warm_caches()
            except Exception as error:  # this thread has no caller, so the status reports it
                self.error = format_error(error)

    def _update_state(self) -> None:
        context, tracker, old_state = self._context, self.tracker, self.state
        is_first_update, old_revision = not old_state.model, old_state.decisions.revision

        def publish(state: ReviewState) -> None:
            with self._state_lock:
                # The user may have made decisions on the old state after the new one was read from the catalog.
                changed_ids = (photo.id for photo in old_state.decisions.find_changed_photos(old_revision))
                photos, rows = state.index.photos, state.index.rows_by_id
                state.decisions.reload([photos[rows[photo_id]] for photo_id in changed_ids if photo_id in rows])
                self.state = state
                self.version += 1

        def publish_preview(snapshot: LibrarySnapshot) -> None:
            if not self.state.is_complete:
                publish(ReviewState(context, snapshot, self._query_encoder, is_complete=False))

        tracker.begin_step("Reading")
        with self.file_lock:
            snapshot = sync_library(context, on_scan=create_preview_callback(publish_preview))
        examples = collect_library_examples(snapshot, self._config, tracker)
        state = ReviewState(context, snapshot, self._query_encoder, is_complete=True)
        if is_first_update:
            publish(state)
        if len(state.embeddings) <= _MAX_EMBEDDINGS_BEFORE_TRAINING:
            load_stored_embeddings(context, state, tracker)
        for _ in encode_missing_embeddings(context, snapshot, state, tracker):
            self.version += is_first_update

        tracker.begin_step("Learning")
        training = train_tagger(context, snapshot, TrainingSelection.from_examples(examples.labeled, self._config))
        context.encoders.release_bulk_encoders()
        load_stored_embeddings(context, state, tracker)
        with tracker.progress("Scoring", len(state.embeddings), "photos") as advance:
            scorer = IncrementalScorer(training.tagger, state.embeddings, advance)
        label_issues = LabelIssueList(training)
        with self._state_lock:
            state.set_model(scorer, label_issues, training.selection, examples)
            publish(state)

    def _warm_caches(self) -> None:
        self.tracker.begin_step("Preparing")
        self._query_encoder.encode_phrase("")  # loads the text encoder
        self.map_offered_words(select_word_queries)
        self.map_offered_words(get_word_report)
