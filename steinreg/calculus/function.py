"""The functions that the operators give back, and the settling of a term's digits."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import attrs

from steinreg.arithmetic.numeric import Numeric
from steinreg.calculus.callables import Adapted, adapt
from steinreg.calculus.evaluation import value_at
from steinreg.calculus.leaves import as_points_of
from steinreg.calculus.outline import outline
from steinreg.calculus.terms import Term
from steinreg.calculus.vocabulary import composed
from steinreg.core.errors import InputError, Unresolved
from steinreg.core.family import Number
from steinreg.core.limits import DEFAULT_DIGITS, checked_digits
from steinreg.core.support import Span, ordered
from steinreg.core.value import Value
from steinreg.laws.law import Law
from steinreg.laws.pointwise import at_points
from steinreg.numerics.accuracy import Divergent, settle
from steinreg.numerics.limits import limit
from steinreg.numerics.points import Points


@attrs.frozen(eq=False, repr=False)
class SteinFunction:
    """Call it on a number for a `Value`, or on an array for floats. It can be given to any other operator."""

    law: Law
    term: Term
    name: str

    def __call__(self, x: object, digits: int = DEFAULT_DIGITS) -> Any:
        if isinstance(x, Term):
            return composed(self.term, x)
        Adapted(self.term).require(checked_digits(digits))
        return at_points(self.law, self._at, x, digits, None, outline(self.term).own_digits)

    def __repr__(self) -> str:
        return f"<{self.name} for {self.law.family}>"

    def _at(self, points: Points) -> Number:
        m, points = points.m, as_points_of(self.law, points) or points
        try:
            value = value_at(self.term, points)
        except Divergent:
            raise not_integrable(m) from None
        if not points.hull.is_atom:
            # A 0 that came from cancelling must not pass for the 0 off the support.
            return m.where((m.floats(value) == 0) & (m.log2_error(value) > -1000), math.nan, value)
        if not (points.hull.step or m.log2_bound(value) < math.inf):
            value = self._limit(points.hull.low, value, m)
        return unless_vague(value, m)

    def _limit(self, x: Any, value: Number, m: Numeric) -> Number:
        """At an edge or a break where the formulas give 0/0: the limit from within the support."""
        breaks = [-math.inf, *ordered(outline(self.term).breaks), math.inf]
        sides = [
            Span(a, b) for a, b in pairwise(breaks) if x in (a, b) and self.law.support.covers(Span(a, b))
        ]
        if not sides:
            return value
        if m.vectorised:
            raise Unresolved("a limit is needed")
        side = sides[-1]
        try:
            return limit(lambda points: value_at(self.term, points), x, side, m)
        except Divergent:
            close = Points(m, x, m.exp(m.number(-(2**14))) * (1 if x == side.low else -1), side)
            return m.number(math.inf * m.sign(value_at(self.term, close)))


def as_term(function: object) -> Term:
    return function.term if isinstance(function, SteinFunction) else adapt(function).term


def not_integrable(m: Numeric) -> Exception:
    if m.vectorised:
        return Unresolved("a tail seems not to fall off")
    return InputError("The function is not integrable: a sum or integral of its absolute value is infinite.")


def unless_vague(value: Number, m: Numeric) -> Number:
    """A value lost in its error passes for 0 only if that error is small, and not when huge terms cancelled."""
    if not m.vectorised and not m.sign(value) and -m.bits / 2 < m.log2_error(value) < math.inf:
        raise Unresolved("large terms cancel")
    return value


def settled(compute: Callable[[Numeric], Number], term: Term, law: Law, digits: int) -> Value:
    """A signed quantity that is made from a term."""

    def finite(m: Numeric) -> Number:
        try:
            return unless_vague(compute(m), m)
        except Divergent:
            raise not_integrable(m) from None

    Adapted(term).require(checked_digits(digits))
    return settle(finite, digits, lambda: max(outline(term).own_digits, law.own_digits()))
