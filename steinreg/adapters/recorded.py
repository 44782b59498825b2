"""A density from a callable whose operations were recorded, so that it runs at any precision."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any

import attrs

from steinreg.adapters.foreign import Foreign
from steinreg.arithmetic.base import Arithmetic
from steinreg.calculus.callables import Adapted
from steinreg.calculus.outline import exact_value, outline_of_sign
from steinreg.calculus.terms import Term, choose, constant
from steinreg.core.errors import InputError
from steinreg.core.expression import OPERATORS, Exact, apply, combine, symbol
from steinreg.core.extent import Extent
from steinreg.core.family import Number
from steinreg.core.log_form import Scaled
from steinreg.core.registry import Registry
from steinreg.core.support import Support
from steinreg.laws.formula_law import FormulaLaw
from steinreg.laws.law import Law
from steinreg.laws.positivity import check_density
from steinreg.numerics.accuracy import precise, working
from steinreg.numerics.points import Points

_LONGEST_FORMULA = 200


@attrs.frozen(slots=False)
class RecordedDensity(Foreign):
    function: Adapted = attrs.field(eq=False)
    extent: Extent = attrs.field(eq=False)

    @property
    def smooth(self) -> bool:  # type: ignore[override]
        return self.function.outline.smooth

    @cached_property
    def log(self) -> Adapted:
        return Adapted(log_of(self.function.term))

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return self.log(x, m)

    def support(self) -> Support:
        return self._support

    @cached_property
    def _support(self) -> Support:
        return self.extent.support_of([*self.function.breaks, *_zeros(self.function.term)], self._is_zero)

    def _is_zero(self, x: Exact) -> bool:
        if (value := exact_value(self.function.term, x)) is not None:
            return bool(value == 0)
        with working():
            m = precise(64 + 4 * self.own_digits())
            return bool(m.log2_bound(self.function.at(Points.at(x, m))) == -math.inf)

    def check(self) -> None:
        check_recorded(self.function, self.support(), self.label)

    def numbers(self) -> Iterator[Exact]:
        # One number as long to write as any of the function's stands for them all.
        yield Fraction(10**self.function.outline.own_digits)
        yield from self.extent.numbers()

    def law(self, registry: Registry) -> Law:
        return _RecordedLaw(self, registry)


class _RecordedLaw(FormulaLaw):
    """Evaluates at `Points`, where the function's branches are decided exactly."""

    family: RecordedDensity

    def log_density_inside(self, points: Points) -> Number:
        return self.family.log.at(points)

    def log_slope(self, points: Points) -> Number:
        return Adapted(self.family.log.term.slope).at(points)


def check_recorded(function: Adapted, support: Support, label: str) -> None:
    def scaled(points: Points) -> Scaled:
        return Scaled(0, function.at(points))

    check_density(scaled, support, lambda: function.outline.own_digits, label)


def _spread(term: Term) -> tuple[Any, ...]:
    return term.operation, *term.operands


def as_formula(term: Term) -> Exact | None:
    """The term as a formula that a spec could hold, if there is one."""
    room = _LONGEST_FORMULA

    def spelt(part: Term) -> Exact:
        nonlocal room
        room -= 1
        match _spread(part):
            case _ if room < 0:
                pass
            case ["x"]:
                return symbol("x")
            case ["constant"] if part.known is not None:
                return part.known
            case "neg", inner:
                return -spelt(inner)
            case "exp" | "log" | "sqrt", inner:
                return apply(part.operation, spelt(inner))
            case "whole_power", base:
                return combine("**", spelt(base), part.detail)
            case operation, left, right if operation == "power" or operation in OPERATORS:
                return combine("**" if operation == "power" else operation, spelt(left), spelt(right))
            case "choose", inner, negative, zero, positive if (
                zero is positive is inner and negative.operation == "neg" and negative.operands[0] is inner
            ):
                return abs(spelt(inner))
        raise InputError("no formula")

    try:
        return spelt(term)
    except InputError:
        return None


def without_factors(term: Term) -> Term:
    """The term without its positive constant factors, which may be rounded but do not change the law."""
    match _spread(term):
        case "*" | "/", left, right if _is_positive_constant(right):
            return without_factors(left)
        case "*", left, right if _is_positive_constant(left):
            return without_factors(right)
        case "*", left, right:
            return Term("*", (without_factors(left), without_factors(right)))
    return term


def _is_positive_constant(term: Term) -> bool:
    return term.operation == "constant" and 0 < term.detail < math.inf


def _zeros(term: Term) -> Iterator[Exact]:
    """The points, among those with an exact form, at which a factor or a branch may vanish."""
    yield from outline_of_sign(term).breaks
    parts = {"*": term.operands, "choose": term.operands[1:]}.get(term.operation)
    for part in parts or term.operands[: term.operation in ("/", "whole_power", "neg")]:
        yield from _zeros(part)


def log_of(term: Term) -> Term:
    """log|term|, arranged so that it does not go through a value that under- or overflows."""
    match _spread(term):
        case "exp", _:
            return term.operands[0]
        case "*", left, right:
            return Term("+", (log_of(left), log_of(right)))
        case "/", left, right:
            return Term("-", (log_of(left), log_of(right)))
        case "sqrt", inner:
            return Term("*", (log_of(inner), constant(Fraction(1, 2))))
        case "whole_power", base:
            return Term("times_log", (constant(Fraction(term.detail)), log_of(base)))
        case "power", base, exponent:
            return Term("times_log", (exponent, log_of(base)))
        case "choose", switch, *branches:
            logs = {id(branch): log_of(branch) for branch in branches}
            return choose(switch, *(logs[id(branch)] for branch in branches))
        case "+", left, right if _is_exponential(left) and _is_exponential(right):
            first, second = log_of(left), log_of(right)
            rise, fall = Term("-", (first, second)), Term("-", (second, first))
            return Term(
                "piecewise", (rise, second + Term("softplus", (rise,)), first + Term("softplus", (fall,)))
            )
    return Term("log", (Term("abs", (term,)),))


def _is_exponential(term: Term) -> bool:
    """Whether the term is positive by its very shape."""
    if term.operation in ("+", "*", "/"):
        return all(map(_is_exponential, term.operands))
    return term.operation == "exp" or _is_positive_constant(term)
