"""Users' ordinary callables, as functions in our arithmetics.

A callable is run on a symbolic x, once for each way through its branches. What it does is recorded as a term,
which can then be evaluated on arrays, at any precision and on dual numbers, and which knows its own kinks. A
callable that needs actual numbers is called float by float instead, and gives only the digits of floats.
"""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from steinreg.arithmetic.base import Arithmetic
from steinreg.calculus.evaluation import Site, value_at
from steinreg.calculus.opaque import InFloats
from steinreg.calculus.outline import Outline, outline
from steinreg.calculus.rebinding import rebound
from steinreg.calculus.terms import (
    UNDEFINED,
    Term,
    Unrecordable,
    X,
    choose,
    choose_branch,
    is_scalar,
    select,
    term,
)
from steinreg.calculus.vocabulary import RECORDER
from steinreg.core.errors import ComputationError, InputError, shorten
from steinreg.core.exact import to_exact
from steinreg.core.expression import Exact, evaluate, free_names
from steinreg.core.family import Number
from steinreg.core.support import ordered
from steinreg.numerics.accuracy import FLOATS, working
from steinreg.numerics.points import Points

_MOST_PATHS = 256
_MOST_BRANCHES = 100
_SPOT_CHECKS = (-1.375, 0.3125, 0.8125, 3.0)


@attrs.frozen(eq=False, slots=False)
class Adapted:
    """A user's function as `f(x, m)`."""

    term: Term

    def __call__(self, x: Number, m: Arithmetic) -> Number:
        """The value in any arithmetic. Rounded constants and float-only parts add to the tracked error."""
        return Site(x, m).value(self.term)

    def at(self, points: Points) -> Number:
        """The value with branches decided exactly. Call `require` first: rounded constants count as exact."""
        return value_at(self.term, points)

    @cached_property
    def outline(self) -> Outline:
        return outline(self.term)

    @property
    def breaks(self) -> list[Exact]:
        """The kinks, jumps and poles that have an exact form, in order."""
        return ordered(self.outline.breaks)

    @property
    def switches(self) -> list[Adapted]:
        """Functions that change sign at the other kinks and jumps."""
        return [Adapted(switch) for switch in self.outline.switches]

    def require(self, digits: int) -> None:
        """Refuse more digits than the function can give."""
        if digits > (most := self.outline.most_digits):
            raise ComputationError(f"The function gives at most {most} digits: {self.outline.limited_by}.")


def adapt(function: object, breaks: Iterable[object] = ()) -> Adapted:
    """A callable of one number, a constant, or a formula in x such as "x**2".

    `breaks` adds kinks and jumps that cannot be seen, those of a callable that only runs on floats.
    """
    found = function.term if isinstance(function, Adapted) else _as_term(function)
    for point in breaks:
        found = choose(X - to_exact(point), found, found, found)
    return Adapted(found)


def _as_term(function: Any) -> Term:
    if isinstance(function, str) or free_names(function):
        formula = to_exact(function)
        if strange := sorted(free_names(formula) - {"x"}):
            raise InputError(f"A formula may have x as its only name, not {shorten(strange[0])!r}.")
        return term(evaluate(formula, RECORDER, {"x": X}))
    if is_scalar(function):
        to_exact(function)  # Refuses NaN.
        return term(function)
    if not callable(function):
        raise InputError(f"Expected a function of one number, not {shorten(repr(function))}.")
    with warnings.catch_warnings(action="ignore"):
        try:
            recorded = _record(rebound(function))
            if _agrees(recorded, function):
                return recorded
        except (Exception, Unrecordable):
            pass
    name = getattr(function, "__name__", "")
    return InFloats(function, name if name.isidentifier() else "the callable").of(X)


def _record(function: Callable[[Term], Any]) -> Term:
    paths = 0

    def explore(taken: list[bool]) -> tuple[list[Term], Term]:
        """Run with these answers to the first branches and False to the rest. Gives those later conditions."""
        nonlocal paths
        paths += 1
        conditions: list[Term] = []

        def answer(condition: Term) -> bool:
            conditions.append(condition)
            if paths > _MOST_PATHS or len(conditions) > _MOST_BRANCHES:
                raise Unrecordable
            return len(conditions) <= len(taken) and taken[len(conditions) - 1]

        token = choose_branch.set(answer)
        try:
            result = _result(function(X))
        except (ArithmeticError, AssertionError, ValueError):
            # Behind a branch, this is how code says that x is outside its domain.
            if not conditions:
                raise
            result = UNDEFINED
        finally:
            choose_branch.reset(token)
        return conditions[len(taken) :], result

    def from_here(taken: list[bool]) -> Term:
        conditions, result = explore(taken)
        for skipped, condition in reversed(list(enumerate(conditions))):
            result = select(condition, from_here([*taken, *[False] * skipped, True]), result)
        return result

    return from_here([])


def _result(value: Any) -> Term:
    value = value.item() if isinstance(value, np.ndarray) and value.size == 1 else value
    if value is None:
        return UNDEFINED
    if not is_scalar(value):
        raise Unrecordable
    return term(value)


def _agrees(recorded: Term, function: Callable[[float], Any]) -> bool:
    """Code that looks at the type of x, or keeps state, may do on floats what it did not do on a term."""
    if recorded is UNDEFINED:
        return False
    for x in _SPOT_CHECKS:
        with working():
            try:
                ours = Site(FLOATS.number(x), FLOATS).value(recorded)
                theirs = float(function(x))
            except Exception:
                continue
            slack = 1e-4 * abs(theirs) + 1e-9 + 2 ** min(FLOATS.log2_error(ours) + 10, 1000)
            if math.isfinite(theirs) and abs(FLOATS.floats(ours) - theirs) > slack:
                return False
    return True
