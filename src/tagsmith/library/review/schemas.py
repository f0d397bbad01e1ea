"""The inputs and results of ``Review``. A photo is identified by an id that survives moves and restarts.

The class and field names are also the schemas of the JSON API, so they must not change.
"""

from dataclasses import dataclass
from typing import Literal

from tagsmith.library.audit.findings import Problem as Problem

Advice = Literal["fine", "needs examples", "not learnable"]


@dataclass(frozen=True)
class Status:
    folder: str
    activity: str  # such as "Reading", "Encoding" or "Learning", and empty when the background thread is idle
    done: int
    total: int  # 0 if the activity's total is unknown
    photos: int
    encoded: int
    tagged: int
    decisions: int
    ready: bool  # whether there are suggestions yet
    version: int  # increases whenever photos, words or scores change, but not with a decision
    can_undo: bool
    problem: str  # the error that stopped the background thread
    warnings: list[str]  # the most recent, such as skipped files


@dataclass(frozen=True)
class Card:
    id: str
    file: str
    score: float | None = None


@dataclass(frozen=True)
class Page:
    total: int
    photos: list[Card]
    words: list[str]  # the parts of the query that were parsed as keywords
    excluded: list[str]
    text: str  # the part that was parsed as free text


@dataclass(frozen=True)
class Suggested:
    word: str
    score: float
    likely: bool  # whether it reaches the word's threshold, so that `tag` and `write` would give it
    examples: list[Card]  # the most similar photos that have the word


@dataclass(frozen=True)
class Detail:
    id: str
    file: str
    copies: list[str]  # the photo's other files
    captured: str
    keywords: list[str]  # from its files and other sources
    confirmed: list[str]
    rejected: list[str]
    suggestions: list[Suggested]


@dataclass(frozen=True)
class Answer:
    photo: str
    word: str
    accepted: bool | None  # None removes the decision


@dataclass(frozen=True)
class Question:
    word: str
    photos: list[Card]


@dataclass(frozen=True)
class Questions:
    """The most informative questions: words, each with the photos to label for it, and photos to label whole."""

    words: list[Question]
    photos: list[Card]


@dataclass(frozen=True)
class WordReport:
    word: str
    is_builtin: bool
    examples: int
    rejections: int
    candidates: int  # photos that are likely to have it, and have no answer yet
    precision: float | None  # None while there are too few examples to estimate it
    recall: float | None
    advice: Advice
    photos: list[Card]  # a few examples


@dataclass(frozen=True)
class Suspect:
    photo: Card
    word: str
    problem: Problem
    score: float
