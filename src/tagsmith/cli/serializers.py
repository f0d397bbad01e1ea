"""The JSONL objects and CSV rows of the commands.

Keys and column names are a public format. They are literals, so that renaming an attribute cannot change them.
"""

import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tagsmith.library.api import Suggestion
    from tagsmith.library.audit.findings import Finding
    from tagsmith.library.decisions.rejections import Decided, Rejection
    from tagsmith.library.explain.reasons import Reason
    from tagsmith.library.search.job import Match
    from tagsmith.library.writeback.edits import Change

type Record = dict[str, Any]

KEYWORD_COLUMNS = ("file", "tags")
DECISION_COLUMNS = ("file", "tags", "confirmed", "rejected")
MATCH_COLUMNS = ("file", "score")
FINDING_COLUMNS = ("file", "word", "problem", "score")
SUGGESTION_COLUMNS = ("file", "word", "score")
CHANGE_COLUMNS = ("file", "target", "action", "change", "field", "value")
REJECTION_COLUMNS = ("file", "word")
REASON_COLUMNS = ("word", "score", "example", "weight")
METHOD_COLUMNS = ("method", "summary", "features", "settings")


def serialize_keywords(file: str, keywords: list[str]) -> Record:
    return {"file": file, "keywords": keywords}


def serialize_decisions(file: str, keywords: list[str], decisions: Decided | None) -> Record:
    return {
        "file": file,
        "keywords": keywords,
        "confirmed": decisions.confirmed if decisions else [],
        "rejected": decisions.rejected if decisions else [],
    }


def serialize_match(match: Match) -> Record:
    return {"file": match.file, "score": _round_score(match.score)}


def serialize_finding(finding: Finding) -> Record:
    return {
        "file": finding.file,
        "word": finding.word,
        "problem": finding.problem,
        "score": _round_score(finding.score),
    }


def serialize_suggestion(suggestion: Suggestion) -> Record:
    return {
        "file": suggestion.file,
        "tags": [{"word": tag.word, "score": _round_score(tag.score)} for tag in suggestion.tags],
    }


def serialize_change(change: Change) -> Record:
    return {
        "file": change.file,
        "target": change.target,
        "action": change.action,
        "added": change.added,
        "removed": change.removed,
    }


def serialize_rejection(rejection: Rejection) -> Record:
    return {"file": rejection.file, "word": rejection.word}


def serialize_reason(file: str, reason: Reason) -> Record:
    return {
        "file": file,
        "word": reason.word,
        "score": _round_score(reason.score),
        "examples": {example.file: _round_score(example.weight) for example in reason.examples},
    }


def format_keyword_row(record: Record) -> list[str]:
    return [record["file"], _join_keywords(record["keywords"])]


def format_decision_row(record: Record) -> list[str]:
    return [*format_keyword_row(record), _join_keywords(record["confirmed"]), _join_keywords(record["rejected"])]


def format_match_row(record: Record) -> list[str]:
    return [record["file"], str(record["score"])]


def format_finding_row(record: Record) -> list[str]:
    return [record["file"], record["word"], record["problem"], str(record["score"])]


def format_suggestion_rows(record: Record) -> list[list[str]]:
    """Return one row per tag, or one row with empty cells for a photo without tags."""
    file = record["file"]
    return [[file, tag["word"], str(tag["score"])] for tag in record["tags"]] or [[file, "", ""]]


def format_change_rows(record: Record) -> list[list[str]]:
    """Return one row per added or removed value, or one row with empty cells if only the marks changed."""
    differences = list_differences(record) or [("", "", "")]
    return [[record["file"], record["target"], record["action"], *difference] for difference in differences]


def format_rejection_row(record: Record) -> list[str]:
    return [record["file"] or "", record["word"]]


def format_reason_rows(record: Record) -> list[list[str]]:
    """Return one row per example, or one row with empty cells for a word without examples."""
    examples = record["examples"].items() or [("", "")]
    return [[record["word"], str(record["score"]), file, str(weight)] for file, weight in examples]


def format_method_row(record: Record) -> list[str]:
    from tagsmith.tagger.model_spec import format_settings

    return [record["method"], record["summary"], ", ".join(record["features"]), format_settings(record["settings"])]


def format_evaluation_row(record: Record) -> dict[str, str]:
    """Return one result of ``tagsmith.evaluate`` as cells by column name, without the metrics under ``cuts``."""
    return dict(_flatten_metrics(record | {"settings": json.dumps(record["settings"])}))


def list_differences(record: Record) -> list[tuple[str, str, str]]:
    """Return ``("added" or "removed", XMP field, value)`` for each value in a serialized change."""
    return [
        (operation, field_name, value)
        for operation in ("added", "removed")
        for field_name, values in record[operation].items()
        for value in values
    ]


def _join_keywords(keywords: list[str]) -> str:
    """Join with semicolons. A trailing one tells ``--tags`` that a comma is part of the only keyword."""
    return ";".join(keywords) + ";" * (len(keywords) == 1 and "," in keywords[0])


def _flatten_metrics(metrics: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in metrics.items():
        if name == "intervals":
            yield from _flatten_metrics({key: {"low": low, "high": high} for key, (low, high) in value.items()})
        elif isinstance(value, dict):
            yield from _flatten_metrics(value, f"{name}_")
        elif name != "cuts":
            yield prefix + name, str(_round_score(value) if isinstance(value, float) else value)


def _round_score(score: float) -> float:
    """Round to six significant digits, which preserves the order of very small probabilities."""
    return float(f"{score:.6g}")
