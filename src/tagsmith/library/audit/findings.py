"""The results of an audit, and its validated options."""

from dataclasses import dataclass
from typing import Literal, get_args

from tagsmith.errors import TagsmithError

# Not `type` aliases, which would each become a named schema in the JSON API.
Problem = Literal["wrong", "missing"]
AnyProblem = Problem | Literal["disputed"]


@dataclass(frozen=True)
class Finding:
    file: str
    word: str
    problem: AnyProblem
    score: float  # the probability that the problem is real


def check_problem(problem: str | None, *other_choices: str) -> None:
    if problem is not None and problem not in (choices := (*get_args(Problem), *other_choices)):
        raise TagsmithError(f"there is no problem '{problem}': choose from {', '.join(choices)}")
