"""Auditing a library's keywords."""

from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Self, Unpack

from tagsmith.keywords.paths import get_keyword_key
from tagsmith.library.audit.disagreement import find_disagreements
from tagsmith.library.audit.findings import AnyProblem, Finding, check_problem
from tagsmith.library.audit.label_issues import LabelIssue, LabelIssueList
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.context import LibraryContext
from tagsmith.library.decisions.eligibility import WordEligibility
from tagsmith.library.options import VocabularyOptions, check_limits
from tagsmith.library.training.config import TrainingConfig
from tagsmith.library.training.job import train_tagger
from tagsmith.library.training.selection import TrainingSelection, collect_library_examples

_DEFAULT_MIN_SCORE = 0.5


@dataclass(frozen=True)
class AuditOptions:
    config: TrainingConfig
    problem: AnyProblem | None
    top: int | None
    min_score: float

    @classmethod
    def from_options(
        cls, problem: AnyProblem | None, top: int | None, min_score: float | None, **options: Unpack[VocabularyOptions]
    ) -> Self:
        check_limits(top, min_score)
        check_problem(problem, "disputed")
        if min_score is None:
            min_score = _DEFAULT_MIN_SCORE if top is None else 0
        method = "cotraining" if problem == "disputed" else None
        return cls(TrainingConfig.from_options(method=method, **options), problem, top, min_score)


def audit_library(context: LibraryContext, snapshot: LibrarySnapshot, options: AuditOptions) -> list[Finding]:
    """Return the findings for the files in the directory, by decreasing score."""
    examples = collect_library_examples(snapshot, options.config, context.reporter)
    if options.problem != "disputed" and not any(example.is_keyworded for example in examples.labeled):
        context.reporter.note("No photo has keywords to audit.")
        return []
    selection = TrainingSelection.from_examples(examples.labeled, options.config)
    if options.problem == "disputed":
        return find_disagreements(context, snapshot, selection, examples.untagged, options.top, options.min_score)

    training = train_tagger(context, snapshot, selection)
    eligibility = WordEligibility(training.tagger.words, snapshot.muted_words)
    issues = LabelIssueList(training).iter_unresolved(options.problem, eligibility)
    findings = (
        Finding(snapshot.scope.format_path(path), issue.word, issue.problem, issue.score)
        for issue in takewhile(lambda issue: issue.score >= options.min_score, issues)
        for path in snapshot.index_by_path([issue.photo])
        if issue.problem == "missing" or _has_keyword(issue, path)
    )
    return list(islice(findings, options.top))


def _has_keyword(issue: LabelIssue, path: str) -> bool:
    """Return whether this file of the issue's photo has the keyword. The photo's files may have different ones."""
    keywords = (word for file in issue.photo.files if file.record.path == path for word in file.source_keywords)
    return get_keyword_key(issue.word) in map(get_keyword_key, keywords)
