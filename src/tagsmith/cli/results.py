"""Functions that print each command's results in the requested output format."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any

from tagsmith.cli import serializers
from tagsmith.cli.formats import write_csv, write_jsonl, write_numeric_table, write_table
from tagsmith.cli.options import OutputFormat
from tagsmith.reporting import Reporter, format_count

if TYPE_CHECKING:
    from tagsmith.library.api import Suggestion
    from tagsmith.library.audit.findings import Finding
    from tagsmith.library.decisions.rejections import Decided, Rejection
    from tagsmith.library.explain.explanation import Explanation
    from tagsmith.library.search.job import Match
    from tagsmith.library.writeback.edits import Written

_METRIC_HEADERS = {"precision": "P", "recall": "R", "f1": "F1", "mean_f": "mean F", "n_plus": "N+", "map": "mAP"}
_EVALUATION_HEADER = [
    "method",
    "features",
    *_METRIC_HEADERS.values(),
    "F1 95%",
    "common F",
    "rare F",
    "fit s",
    "predict s",
]
# These XMP fields repeat the keywords in lr:hierarchicalSubject.
_REDUNDANT_FIELDS = ("dc:subject", "digiKam:TagsList")


def print_keywords(keywords: Mapping[str, list[str]], output_format: OutputFormat) -> None:
    records = (serializers.serialize_keywords(file, words) for file, words in keywords.items())
    match output_format:
        case OutputFormat.JSONL:
            write_jsonl(records)
        case OutputFormat.CSV:
            write_csv(serializers.KEYWORD_COLUMNS, map(serializers.format_keyword_row, records))
        case OutputFormat.TABLE:
            write_table((file, "; ".join(words)) for file, words in keywords.items())


def print_decisions(
    keywords: Mapping[str, list[str]], decisions: Mapping[str, Decided], output_format: OutputFormat
) -> None:
    records = (
        serializers.serialize_decisions(file, keywords.get(file, []), decisions.get(file))
        for file in sorted({*keywords, *decisions})
    )
    match output_format:
        case OutputFormat.JSONL:
            write_jsonl(records)
        case OutputFormat.CSV:
            write_csv(serializers.DECISION_COLUMNS, map(serializers.format_decision_row, records))
        case OutputFormat.TABLE:
            write_table((record["file"], _format_decisions(record)) for record in records)


def _format_decisions(record: serializers.Record) -> str:
    """Return the keywords, with ``+`` before the confirmed ones, followed by the rejected words with ``-``."""
    keywords = ("+" * (word in record["confirmed"]) + word for word in record["keywords"])
    return "; ".join([*keywords, *(f"-{word}" for word in record["rejected"])])


def print_matches(matches: Iterable[Match], output_format: OutputFormat) -> None:
    records = map(serializers.serialize_match, matches)
    match output_format:
        case OutputFormat.JSONL:
            write_jsonl(records)
        case OutputFormat.CSV:
            write_csv(serializers.MATCH_COLUMNS, map(serializers.format_match_row, records))
        case OutputFormat.TABLE:
            write_table((record["file"], f"{record['score']:>4.0%}") for record in records)


def print_findings(findings: Iterable[Finding], output_format: OutputFormat) -> None:
    records = map(serializers.serialize_finding, findings)
    match output_format:
        case OutputFormat.JSONL:
            write_jsonl(records)
        case OutputFormat.CSV:
            write_csv(serializers.FINDING_COLUMNS, map(serializers.format_finding_row, records))
        case OutputFormat.TABLE:
            write_table(
                (record["file"], f"{record['score']:>4.0%} {record['problem']} {record['word']}") for record in records
            )


def print_suggestions(suggestions: Iterable[Suggestion], output_format: OutputFormat) -> None:
    match output_format:
        case OutputFormat.JSONL:
            write_jsonl(map(serializers.serialize_suggestion, suggestions))
        case OutputFormat.CSV:
            records = map(serializers.serialize_suggestion, suggestions)
            rows = chain.from_iterable(map(serializers.format_suggestion_rows, records))
            write_csv(serializers.SUGGESTION_COLUMNS, rows)
        case OutputFormat.TABLE:
            write_table(
                (suggestion.file, "; ".join(f"{word} {score:.0%}" for word, score in suggestion.tags))
                for suggestion in suggestions
            )


def print_changes(result: Written, dry_run: bool, output_format: OutputFormat, reporter: Reporter) -> None:
    """Print the changes of ``write`` or ``undo``, and report the numbers of changed and skipped files."""
    records = map(serializers.serialize_change, result.changes)
    match output_format:
        case OutputFormat.JSONL:
            write_jsonl(records)
        case OutputFormat.CSV:
            write_csv(serializers.CHANGE_COLUMNS, chain.from_iterable(map(serializers.format_change_rows, records)))
        case OutputFormat.TABLE:
            write_table((record["target"], _format_change(record)) for record in records)
    summary = f"{'Would change' if dry_run else 'Changed'} {format_count(len(result.changes), 'file')}."
    reporter.note(summary + format_skipped_count(len(result.skipped)))


def format_skipped_count(file_count: int) -> str:
    """Return the sentence to append to a summary, with its leading space, or ``""`` if ``file_count`` is 0."""
    return f" Skipped {format_count(file_count, 'file')}." if file_count else ""


def _format_change(record: serializers.Record) -> str:
    """Return the action and the differences, omitting redundant fields unless no other field changed."""
    differences = serializers.list_differences(record)
    main_differences = [
        (operation, field, value) for operation, field, value in differences if field not in _REDUNDANT_FIELDS
    ]
    entries = (
        f"{'+' if operation == 'added' else '-'}{value if field.startswith('lr:') else f'{field}={value}'}"
        for operation, field, value in main_differences or differences
    )
    return "; ".join([record["action"], *entries])


def print_rejections(rejections: list[Rejection], output_format: OutputFormat) -> None:
    records = map(serializers.serialize_rejection, rejections)
    match output_format:
        case OutputFormat.JSONL:
            write_jsonl(records)
        case OutputFormat.CSV:
            write_csv(serializers.REJECTION_COLUMNS, map(serializers.format_rejection_row, records))
        case OutputFormat.TABLE:
            write_table((rejection.file or "(every photo)", rejection.word) for rejection in rejections)


def print_explanation(explanation: Explanation, output_format: OutputFormat) -> None:
    records = (serializers.serialize_reason(explanation.file, reason) for reason in explanation.reasons)
    match output_format:
        case OutputFormat.JSONL:
            write_jsonl(records)
        case OutputFormat.CSV:
            write_csv(serializers.REASON_COLUMNS, chain.from_iterable(map(serializers.format_reason_rows, records)))
        case OutputFormat.TABLE:
            write_table(
                (
                    f"{record['word']} {record['score']:.0%}",
                    "; ".join(f"{file} {weight:.0%}" for file, weight in record["examples"].items()),
                )
                for record in records
            )


def print_methods(methods: list[dict[str, Any]], output_format: OutputFormat) -> None:
    rows = map(serializers.format_method_row, methods)
    match output_format:
        case OutputFormat.JSONL:
            write_jsonl(methods)
        case OutputFormat.CSV:
            write_csv(serializers.METHOD_COLUMNS, rows)
        case OutputFormat.TABLE:
            write_table(
                line
                for name, summary, features, settings in rows
                for line in ((name, summary), ("", f"  features: {features}"), ("", f"  settings: {settings}"))
            )


def print_evaluation(results: list[dict[str, Any]], output_format: OutputFormat) -> None:
    match output_format:
        case OutputFormat.JSONL:
            write_jsonl(results)
        case OutputFormat.CSV:
            rows = [serializers.format_evaluation_row(result) for result in results]
            write_csv(list(rows[0]), (list(row.values()) for row in rows))
        case OutputFormat.TABLE:
            write_numeric_table([_EVALUATION_HEADER, *map(_format_evaluation_cells, results)])


def _format_evaluation_cells(result: dict[str, Any]) -> list[str]:
    return [
        result["label"],
        result["features"],
        *(f"{result[name]:.{0 if name == 'n_plus' else 3}f}" for name in _METRIC_HEADERS),
        "{:.3f}-{:.3f}".format(*result["intervals"]["f1"]),
        *(f"{result[word_group]['mean_f']:.3f}" for word_group in ("common", "rare")),
        *(f"{result[timing]:.2f}" for timing in ("fit_seconds", "predict_seconds")),
    ]
