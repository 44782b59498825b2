"""Constraints on parameters, as data: one source for validation, listings and docs."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache
from typing import Any

import attrs

from steinreg.core.errors import InputError, shorten
from steinreg.core.exact import to_exact
from steinreg.core.expression import Exact, free_names, is_infinite, spell


@attrs.frozen
class Range:
    """The numbers from `low` to `high`. An end belongs to the range only if it is marked closed."""

    low: Exact = -math.inf
    high: Exact = math.inf
    closed_low: bool = False
    closed_high: bool = False
    whole: bool = False

    def convert(self, value: object) -> Exact:
        number = to_exact(value)
        if not free_names(number) and number not in self:
            raise InputError(f"must be {self}, not {shorten(spell(number))}.")
        return number

    def __contains__(self, value: Exact) -> bool:
        if (
            type(value) is Fraction
            and self.high == math.inf
            and not self.whole
            and value.numerator > 0 >= self.low
        ):
            return True
        if is_infinite(value):
            return bool(self.closed_high and value == self.high) or (self.closed_low and value == self.low)
        if self.whole and getattr(value, "denominator", None) != 1:
            return False
        above = is_infinite(self.low) or (value >= self.low if self.closed_low else value > self.low)
        below = is_infinite(self.high) or (value <= self.high if self.closed_high else value < self.high)
        return above and below

    def __str__(self) -> str:
        kind = "a whole number" if self.whole else "a number"
        if is_infinite(self.low) and is_infinite(self.high):
            return kind if self.whole or self.closed_high else "a finite number"
        if is_infinite(self.high):
            return f"{kind} {'≥' if self.closed_low else '>'} {spell(self.low)}"
        opening, closing = "(["[self.closed_low], ")]"[self.closed_high]
        return f"{kind} in {opening}{spell(self.low)}, {spell(self.high)}{closing}"


REAL = Range()
EXTENDED_REAL = Range(closed_low=True, closed_high=True)
POSITIVE = Range(0)
NON_NEGATIVE = Range(0, closed_low=True)
PROBABILITY = Range(0, 1, closed_low=True, closed_high=True)
INTEGER = Range(whole=True)
COUNT = Range(0, closed_low=True, whole=True)


@attrs.frozen
class Component:
    """A parameter that is itself a distribution."""

    def convert(self, value: object) -> object:
        if not hasattr(value, "support"):
            raise InputError(f"must be {self}, not {shorten(value)}.")
        return value

    def __str__(self) -> str:
        return "a distribution"


@attrs.frozen
class ListOf:
    """A parameter that is a list, of at least one item."""

    item: Constraint
    or_one: bool = False
    """Whether one item may stand for the list of it."""

    def convert(self, value: object) -> tuple[Any, ...]:
        listed = isinstance(value, Iterable) and not isinstance(value, str)
        items = tuple(value) if listed else (value,) * self.or_one  # type: ignore[arg-type]
        if not items:
            raise InputError(f"must be {self}, not {shorten(value)}.")
        return tuple(map(self.item.convert, items))

    def __str__(self) -> str:
        return f"a list, each item {self.item}"


@attrs.frozen
class Verbatim:
    """A parameter that the family reads itself. From a spec it gets the text."""

    def convert(self, value: object) -> object:
        return value

    def __str__(self) -> str:
        return "a word, a formula or a distribution"


Constraint = Range | Component | ListOf | Verbatim

RELATIONS: dict[str, tuple[str, Callable[[Any, Any], Any]]] = {
    "above": (">", operator.gt),
    "at_least": ("≥", operator.ge),
    "at_most": ("≤", operator.le),
}


@attrs.frozen
class Parameter:
    """What a family declares about one of its parameters."""

    name: str
    constraint: Constraint
    default: Any
    keyword_only: bool
    reciprocal: str | None
    relations: tuple[tuple[str, str], ...]

    @property
    def required(self) -> bool:
        return self.default is attrs.NOTHING

    def convert(self, value: object, family: str, spelling: str | None = None) -> Any:
        """The exact form of `value`, or an error that gives the allowed range."""
        if value is None and self.default is None:
            return None
        try:
            return self.constraint.convert(value)
        except InputError as error:
            joint = " " if str(error).startswith("must") else ": "
            raise InputError(f"{family}: {spelling or self.name}{joint}{error}") from None

    @property
    def allowed(self) -> str:
        """The allowed values, in words."""
        relations = [f"{RELATIONS[relation][0]} {other}" for relation, other in self.relations]
        return ", ".join([str(self.constraint), *relations])


def parameter(
    constraint: Constraint = REAL,
    *,
    default: object = attrs.NOTHING,
    reciprocal: str | None = None,
    **relations: str,
) -> Any:
    """Declare a parameter of a family, as an attrs field.

    `reciprocal` names a second spelling, such as a rate for a scale; neither may then be given by position.
    `above=`, `at_least=` and `at_most=` name another parameter that this one is held against.
    """
    if strange := relations.keys() - RELATIONS.keys():
        raise TypeError(f"parameter() got an unexpected keyword argument {strange.pop()!r}")
    metadata = {"constraint": constraint, "reciprocal": reciprocal, "relations": tuple(relations.items())}
    return attrs.field(default=default, kw_only=reciprocal is not None, metadata=metadata)


def _parameters_of(family: type) -> tuple[Parameter, ...]:
    """The parameters of a family, in order. A plain attrs field is any finite number."""
    return tuple(
        Parameter(
            field.name,
            field.metadata.get("constraint", REAL),
            field.default,
            field.kw_only,
            field.metadata.get("reciprocal"),
            field.metadata.get("relations", ()),
        )
        for field in attrs.fields(family)
    )


parameters_of: Callable[[type], tuple[Parameter, ...]] = cache(_parameters_of)
