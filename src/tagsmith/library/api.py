"""``Library``: the Python interface to the jobs on a directory of photos."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from tagsmith.errors import TagsmithError
from tagsmith.features.specs import get_feature_spec
from tagsmith.library.catalog.database import get_default_catalog_directory
from tagsmith.library.catalog.records import DecisionType
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.context import LibraryContext
from tagsmith.library.decisions.rejections import Decided, Rejection, list_decisions, list_rejections
from tagsmith.library.decisions.store import DecisionChange, DecisionStore, validate_word
from tagsmith.library.indexing.job import Indexed, index_library
from tagsmith.library.indexing.sync import sync_library
from tagsmith.library.options import AnyPath, TrainingOptions, VocabularyOptions, to_optional_path
from tagsmith.reporting import Reporter

# Each job is imported by its method, so that a command pays only for the imports of the job that it runs.
if TYPE_CHECKING:
    from tagsmith.library.audit.findings import AnyProblem, Finding
    from tagsmith.library.explain.explanation import Explanation
    from tagsmith.library.review.service import Review
    from tagsmith.library.search.job import Match
    from tagsmith.library.writeback.edits import Written
    from tagsmith.tagger.selection import Tag
    from tagsmith.tagger.tagger import Tagger


@dataclass(frozen=True)
class Suggestion:
    file: str
    tags: list[Tag]


class Library:
    """A directory of photos. Every job updates the index first, and only ``write`` and ``undo`` modify the directory.

    Args:
        folder: The directory. If it is inside a known library, the jobs train on the whole of that library.
        tags: A CSV, TSV or XLSX table of extra human keywords.
        sources: Other sources of keywords: ``"folders"``, ``"txt"``, or the path of a digiKam database.
        catalog: The catalog's directory. The default is ``TAGSMITH_CATALOG``, or else the user's data directory.
        reporter: Receives messages and progress. The default sends messages to the ``tagsmith`` logger.
    """

    def __init__(
        self,
        folder: AnyPath,
        *,
        tags: AnyPath | None = None,
        sources: AnyPath | Iterable[AnyPath] | None = None,
        catalog: AnyPath | None = None,
        reporter: Reporter | None = None,
    ) -> None:
        self.folder = Path(folder).expanduser().absolute()
        if not self.folder.is_dir():
            raise TagsmithError(f"{'not a' if self.folder.exists() else 'no such'} directory: {folder}")
        self._table_path = to_optional_path(tags)
        self._source_names = [sources] if isinstance(sources, str | PathLike) else list(sources or ())
        self.catalog = Path(catalog).expanduser().absolute() if catalog else get_default_catalog_directory()
        self.reporter = reporter or Reporter()

    def index(self, *, features: str | None = None, retry: bool = False, scheduler: str | None = None) -> Indexed:
        """Encode the directory's new photos.

        Args:
            features: The features to compute. The default is ``"embedding"``.
            retry: Also read the files that were unreadable before.
            scheduler: The address of a Dask scheduler whose workers do the encoding. They must see the same files.
        """
        spec = get_feature_spec(features or "embedding")
        with self._create_context() as context:
            return index_library(context, spec, retry=retry, scheduler=scheduler)

    def keywords(self, *, all: bool = False) -> dict[str, list[str]]:
        """Return the human keywords of each file that has any, or of ``all`` readable files. No encoder is needed."""
        with self.open_snapshot() as (_, snapshot):
            return snapshot.list_file_keywords(include_untagged=all)

    def decisions(self) -> dict[str, Decided]:
        """Return the confirmed and the rejected words of each file that has any."""
        with self.open_snapshot() as (_, snapshot):
            return list_decisions(snapshot)

    def train(self, **options: Unpack[TrainingOptions]) -> Tagger:
        """Fit a tagger to the library's keywords. See :class:`~tagsmith.library.options.TrainingOptions`."""
        from tagsmith.library.training.config import TrainingConfig
        from tagsmith.library.training.job import train_library

        config = TrainingConfig.from_options(**options)
        with self.open_snapshot() as (context, snapshot):
            return train_library(context, snapshot, config)

    def suggest(
        self,
        *,
        all: bool = False,
        top: int | None = None,
        min_score: float | None = None,
        model: Tagger | AnyPath | None = None,
        **options: Unpack[TrainingOptions],
    ) -> Iterator[Suggestion]:
        """Suggest words for each file whose photo has no human keyword, in order of name.

        Args:
            all: Whether to include tagged photos.
            top: Give this many words, whatever their scores.
            min_score: Give the words with at least this probability. By default each word has its own threshold.
            model: A tagger, or the path of a saved one, to use in place of training.
            options: As for ``train``.
        """
        from tagsmith.library.suggestion.job import ScoringOptions, suggest_tags

        scoring = ScoringOptions.from_options(top, min_score, model, options)
        with self.open_snapshot() as (context, snapshot):
            result = suggest_tags(context, snapshot, scoring, include_tagged=all)
        return (Suggestion(snapshot.scope.format_path(path), tags) for path, tags in result.tags)

    def search(
        self,
        query: str = "",
        *,
        like: AnyPath | None = None,
        top: int | None = None,
        min_score: float | None = None,
        model: Tagger | AnyPath | None = None,
        **options: Unpack[TrainingOptions],
    ) -> list[Match]:
        """Return the matching files, best first.

        Args:
            query: Keywords, which must all apply, or else free text. ``-word`` excludes.
            like: An image file that the photos should resemble. It need not be in the directory.
            top: Give at most this many files.
            min_score: Give only the files with at least this score.
            model: As for ``suggest``.
            options: As for ``train``.
        """
        from tagsmith.library.search.job import check_search, search_library
        from tagsmith.library.suggestion.job import ScoringOptions

        check_search(query, like)
        scoring = ScoringOptions.from_options(top, min_score, model, options)
        with self.open_snapshot() as (context, snapshot):
            return search_library(context, snapshot, query, to_optional_path(like), scoring)

    def audit(
        self,
        *,
        problem: AnyProblem | None = None,
        top: int | None = None,
        min_score: float | None = None,
        words: AnyPath | Iterable[str] | None = None,
        people: bool = False,
    ) -> list[Finding]:
        """Return the keywords that are probably ``"wrong"`` or ``"missing"``, by decreasing score.

        Args:
            problem: List only that type. ``"disputed"`` lists the words of untagged photos on which the two views of
                ``cotraining`` disagree.
        """
        from tagsmith.library.audit.job import AuditOptions, audit_library

        options = AuditOptions.from_options(problem, top, min_score, words=words, builtin=False, people=people)
        with self.open_snapshot() as (context, snapshot):
            return audit_library(context, snapshot, options)

    def review(self, *, wait: bool = True, **options: Unpack[VocabularyOptions]) -> Review:
        """Keep the library in memory, to search it and to decide on suggestions. Use the result in a ``with`` block.

        Args:
            wait: Whether to return only once the background indexing and training have finished.
        """
        from tagsmith.library.review.service import Review
        from tagsmith.library.training.config import TrainingConfig

        return Review(self._create_context(), TrainingConfig.from_options(**options), wait=wait)

    def write(
        self,
        *,
        app: str | None = None,
        embed: bool = False,
        plain: bool = False,
        dry_run: bool = False,
        confirmed_only: bool = False,
        all: bool = False,
        top: int | None = None,
        min_score: float | None = None,
        model: Tagger | AnyPath | None = None,
        **options: Unpack[TrainingOptions],
    ) -> Written:
        """Store the confirmed words, and what ``suggest`` gives with the same arguments, in XMP sidecars.

        Args:
            app: The application whose sidecar names and fields to use, such as ``"lightroom"``.
            embed: Write inside the photo files instead, with ExifTool.
            plain: Omit the ``tagsmith`` branch, so that only a private property marks the suggestions.
            dry_run: Compute the changes, and make none.
            confirmed_only: Store the confirmed words, and no new suggestion.
        """
        from tagsmith.library.suggestion.job import ScoringOptions
        from tagsmith.library.writeback.job import WriteOptions, write_keywords

        scoring = ScoringOptions.from_options(top, min_score, model, options)
        writing = WriteOptions.from_options(app, embed=embed, plain=plain, dry_run=dry_run)
        with self.open_snapshot() as (context, snapshot):
            return write_keywords(context, snapshot, writing, None if confirmed_only else scoring, include_tagged=all)

    def undo(self, *, dry_run: bool = False) -> Written:
        """Remove tagsmith's suggestions from the directory's sidecars and photos, and keep everything else."""
        from tagsmith.library.writeback.job import remove_suggestions

        with self.open_snapshot() as (context, snapshot):
            return remove_suggestions(context, snapshot, dry_run=dry_run)

    def decide(self, photo: AnyPath, word: str, accepted: bool | None) -> None:
        """Confirm or reject one word for one photo, or with None remove the decision.

        A keyword in the photo's files overrules a rejection here, whereas ``Review.decide`` rejects that keyword.
        """
        word = validate_word(word)
        decision = None if accepted is None else DecisionType.CONFIRMED if accepted else DecisionType.REJECTED
        with self.open_snapshot() as (context, snapshot):
            DecisionStore(context).apply_changes([DecisionChange(snapshot.find_photo(Path(photo))[1], word, decision)])

    def rejections(
        self, *, word: str | None = None, photo: AnyPath | None = None, reverse: bool = False
    ) -> list[Rejection]:
        """Return the rejected suggestions, or those of one ``word`` or ``photo``. ``reverse`` also deletes them."""
        with self.open_snapshot() as (context, snapshot):
            return list_rejections(context, snapshot, word, to_optional_path(photo), reverse=reverse)

    def explain(
        self,
        photo: AnyPath,
        *,
        top: int | None = None,
        min_score: float | None = None,
        **options: Unpack[TrainingOptions],
    ) -> Explanation:
        """Explain the tags that one photo gets from a model trained on the other photos.

        Args:
            photo: Its path, relative to the library's directory or to the working directory.
            top: As for ``suggest``.
            min_score: As for ``suggest``.
            options: As for ``train``. A saved model cannot be explained, because it does not name its photos.
        """
        from tagsmith.library.explain.job import explain_photo
        from tagsmith.library.suggestion.job import ScoringOptions

        scoring = ScoringOptions.from_options(top, min_score, None, options)
        with self.open_snapshot() as (context, snapshot):
            return explain_photo(context, snapshot, Path(photo).expanduser(), scoring)

    @contextmanager
    def open_snapshot(self) -> Generator[tuple[LibraryContext, LibrarySnapshot]]:
        """Synchronize with the disk, and yield the arguments of a job. This is not part of the stable interface."""
        with self._create_context() as context:
            yield context, sync_library(context)

    def _create_context(self) -> LibraryContext:
        return LibraryContext(self.folder, self.catalog, self.reporter, self._table_path, self._source_names)
