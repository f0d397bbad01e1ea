"""Validation of estimator parameters against the constraints in their constructors' annotations."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from sklearn.base import BaseEstimator


@dataclass(frozen=True)
class Interval:
    """The closed interval of a numeric parameter's valid values."""

    low: float
    high: float


# These are inspected at run time, so they cannot be `type` statements.
Proportion = Annotated[float, Interval(0.001, 0.999)]
Power = Annotated[float, Interval(0.1, 1)]
Weight = Annotated[float, Interval(0, 1e9)]
Scale = Annotated[float, Interval(0.001, 1e4)]
IterationCount = Annotated[int, Interval(1, 10_000)]
TopicCount = Annotated[int, Interval(1, 2000)]
CodebookSize = Annotated[int, Interval(2, 10_000)]
WordWeight = Annotated[float, Interval(0, 1)]


def get_scalar_parameters(estimator_class: type[Any]) -> dict[str, Any]:
    """Return the annotation of each constructor parameter that is a bounded number, a boolean or a ``Literal``."""
    hints = get_type_hints(estimator_class.__init__, include_extras=True)
    return {name: hint for name, hint in hints.items() if hint is bool or get_origin(hint) in (Annotated, Literal)}


def check_parameters(estimator: BaseEstimator) -> None:
    """Raise ``ValueError`` if ``estimator``, or an estimator among its parameters, has an invalid parameter value."""
    for name, hint in get_scalar_parameters(type(estimator)).items():
        check_value(name, getattr(estimator, name), hint)
    for value in estimator.get_params(deep=False).values():
        if isinstance(value, BaseEstimator):
            check_parameters(value)


def check_value(name: str, value: Any, hint: Any) -> None:
    """Raise ``ValueError`` if ``value`` does not satisfy ``hint``, the annotation of the parameter ``name``."""
    if get_origin(hint) is Annotated:
        number_type, interval = get_args(hint)
        abstract_type, noun = (Integral, "an integer") if number_type is int else (Real, "a number")
        is_valid = isinstance(value, abstract_type) and interval.low <= value <= interval.high
        expected = f"{noun} from {interval.low:,g} to {interval.high:,.10g}"
    else:
        is_valid = value in (get_args(hint) or (True, False))
        expected = f"one of {', '.join(get_args(hint) or ('true', 'false'))}"
    if not is_valid:
        raise ValueError(f"{name} must be {expected}, not {value!r}")
