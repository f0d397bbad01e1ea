"""Writing keywords to a directory's files, and removing the suggestions again."""

from dataclasses import dataclass
from typing import Self

from tagsmith.keywords.applications import Application, get_application
from tagsmith.keywords.exiftool import find_exiftool
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.context import LibraryContext
from tagsmith.library.decisions.eligibility import WordEligibility
from tagsmith.library.suggestion.job import ScoringOptions, suggest_tags
from tagsmith.library.writeback.edits import SkipLog, Written
from tagsmith.library.writeback.executor import apply_edits
from tagsmith.library.writeback.planner import EditPlanner, plan_undo


@dataclass(frozen=True)
class WriteOptions:
    """The validated options of ``Library.write`` that say where and how to write."""

    application: Application
    embed: bool
    is_plain: bool
    dry_run: bool

    @classmethod
    def from_options(cls, app: str | None, *, embed: bool, plain: bool, dry_run: bool) -> Self:
        application = get_application(app)
        if embed:
            find_exiftool()  # fail before any photo is encoded
        return cls(application, embed, plain, dry_run)


def write_keywords(
    context: LibraryContext,
    snapshot: LibrarySnapshot,
    options: WriteOptions,
    scoring: ScoringOptions | None,
    *,
    include_tagged: bool = False,
) -> Written:
    """Write the confirmed words, and the suggestions of ``suggest_tags``. With no ``scoring``, none are added."""
    if scoring:
        tags, eligibility = suggest_tags(context, snapshot, scoring, include_tagged=include_tagged)
        suggestions = {path: [tag.word for tag in photo_tags] for path, photo_tags in tags}
    else:
        keywords = list(dict.fromkeys(word for photo in snapshot.photos for word in photo.keywords))
        suggestions, eligibility = {}, WordEligibility(keywords, snapshot.muted_words)
    skip_log = SkipLog(snapshot.scope, context.reporter)
    planner = EditPlanner(
        snapshot, eligibility, skip_log, options.application, embed=options.embed, is_plain=options.is_plain
    )
    written = apply_edits(context, snapshot, planner.plan_edits(suggestions), skip_log, dry_run=options.dry_run)
    if options.application.advice:
        context.reporter.note(options.application.advice)
    return written


def remove_suggestions(context: LibraryContext, snapshot: LibrarySnapshot, *, dry_run: bool) -> Written:
    """Remove tagsmith's suggestions and marks from the directory's files, and keep everything else."""
    skip_log = SkipLog(snapshot.scope, context.reporter)
    return apply_edits(context, snapshot, plan_undo(snapshot, skip_log), skip_log, dry_run=dry_run)
