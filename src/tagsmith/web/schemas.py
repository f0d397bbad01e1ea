"""The request and response bodies that the JSON API adds to those of ``library.review.schemas``.

Class names are OpenAPI schema names, and field names are JSON keys, so neither can change.
"""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field

from tagsmith.library.catalog.records import Skipped
from tagsmith.library.review.schemas import Answer
from tagsmith.library.writeback.edits import Change, Written


class _StrictRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a request that writes files must not ignore a misspelt option


class Step(_StrictRequest):
    """Answers that are saved and undone as one unit."""

    answers: list[Answer]


class Unwriting(_StrictRequest):
    """The options for removing written suggestions."""

    dry_run: Annotated[bool, Field(description="Compute the changes without writing them.")]
    limit: Annotated[
        int,
        Field(ge=0, description="The maximum number of changes, and of skipped files, to list. All changes are made."),
    ] = 200


class Writing(Unwriting):
    """The options for writing keywords."""

    app: Annotated[str | None, Field(description="A name from `/api/applications`.")] = None
    embed: Annotated[bool, Field(description="Write inside the photos, through ExifTool.")] = False
    plain: Annotated[bool, Field(description="Omit the `tagsmith` branch.")] = False
    suggestions: Annotated[bool, Field(description="Store the suggestions as well as the confirmed words.")] = True


@dataclass(frozen=True)
class Outcome:
    """The totals of a write or unwrite, with its first `limit` changes and skipped files."""

    total_changes: int
    total_skipped: int
    changes: list[Change]
    skipped: list[Skipped]

    @classmethod
    def from_result(cls, result: Written, limit: int) -> Self:
        return cls(len(result.changes), len(result.skipped), result.changes[:limit], result.skipped[:limit])


@dataclass(frozen=True)
class Application:
    """A photo application for which keywords can be written."""

    name: str
    advice: str
    needs_embedding: bool  # whether it ignores sidecars for at least one file type


@dataclass(frozen=True)
class Tag:
    """A suggested word and its probability."""

    word: str
    score: float


@dataclass(frozen=True)
class Failure:
    """The body of an error response."""

    detail: str
