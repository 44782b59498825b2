"""Distances between values of a parameter: on the line itself, or between the laws of an observation."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

import attrs

from steinreg.arithmetic.doubled import carried, doubled_arithmetic
from steinreg.arithmetic.numeric import Numeric
from steinreg.bayes.model import Model
from steinreg.bayes.places import nearest_exact, solve
from steinreg.core.expression import Exact, log_magnitude
from steinreg.core.family import Number
from steinreg.core.support import Support
from steinreg.distances.metrics import distance_in
from steinreg.distances.pair import Pair
from steinreg.numerics.accuracy import FLOATS, precise
from steinreg.numerics.points import Points

_DOUBLED_GOAL = 84


class Enclosure(NamedTuple):
    """The smallest ball that holds an interval."""

    centre: Number
    radius: Number
    pull: Number
    """How much faster the radius grows with the upper end than it shrinks with the lower."""


class Ruler:
    """|θ − θ′|."""

    def enclose(self, low: Points, high: Points) -> Enclosure:
        if low.hull.is_atom and high.hull.is_atom:
            ends, half = (low.hull.low, high.hull.low), Fraction(1, 2)
            return Enclosure(*map(low.m.number, (sum(ends) * half, (ends[1] - ends[0]) * half, 1)))
        half = (high.minus(low.anchor) - low.offset) / 2
        return Enclosure(low.x + half, half, low.m.number(1))


@attrs.frozen
class LawRuler(Ruler):
    """tv or the Hellinger distance between the laws of one observation."""

    model: Model
    metric: str
    support: Support
    """Of the posterior. No derivative is taken across one of its knots."""

    def distance(self, first: Exact, second: Exact, m: Numeric) -> Number:
        laws = self.model.law_at(first), self.model.law_at(second)
        return m.number(0 if laws[0].family == laws[1].family else distance_in(Pair(*laws), m, self.metric))

    def enclose(self, low: Points, high: Points) -> Enclosure:
        m, a, b = low.m, nearest_exact(low), nearest_exact(high)
        if a == b:
            return super().enclose(low, high)
        fine = _finer(m)

        def lead(point: Points) -> Number:
            return self.distance(a, nearest_exact(point), fine) - self.distance(nearest_exact(point), b, fine)

        whole = self.distance(a, b, fine)
        middle = solve(lead, a, b, (-whole, whole), fine)
        c = nearest_exact(middle)
        left, right = self.distance(a, c, fine), self.distance(b, c, fine)
        at_low, towards_low = self._slope(a, c, left, fine), self._slope(c, a, left, fine)
        at_high, towards_high = self._slope(b, c, right, fine), self._slope(c, b, right, fine)
        # One step of Newton's method from the exact points carries the errors of the ends into the results.
        if fine.vectorised:
            slips = [carried(end.minus(x), m, fine) for end, x in ((low, a), (high, b))]
        else:
            slips = [end.minus(x) for end, x in ((low, a), (high, b))]
        left, right = (
            value if end.hull.is_atom else value + slope * slip
            for value, slope, slip, end in zip(
                (left, right), (at_low, at_high), slips, (low, high), strict=True
            )
        )
        shift = (right - left) / (towards_low - towards_high)
        found = (
            fine.number(c) + shift,
            left + towards_low * shift,
            at_high * towards_low / (at_low * towards_high),
        )
        return Enclosure(*(carried(x, fine, m) if fine.vectorised else x for x in found))

    def _slope(self, moving: Exact, fixed: Exact, value: Number, m: Numeric) -> Number:
        """The derivative of the distance in its first argument; NaN at a knot."""
        room = min(abs(moving - x) for x in (fixed, *self.support.knots))
        if not room:
            return m.number(math.nan)
        step = Fraction(2) ** (math.floor(log_magnitude(room) / math.log(2)) - m.goal // 3)
        ahead, behind = (
            self.distance(moving + step, fixed, m) - value,
            value - self.distance(moving - step, fixed, m),
        )
        slope = (ahead + behind) / m.number(2 * step)
        bend = max(m.log2(ahead - behind) - m.log2(ahead + behind), -(m.goal // 3))
        return m.widen(slope, m.log2(slope) + 2 * bend + 1)


def _finer(m: Numeric) -> Numeric:
    """Differences cost a third of the digits."""
    if m.vectorised:
        return FLOATS if m.bits == FLOATS.bits else doubled_arithmetic(_DOUBLED_GOAL)
    return precise(m.bits + m.goal // 2 + 16, m.goal * 3 // 2 + 12)
