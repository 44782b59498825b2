"""The jumps of r = q/p inside the target's support: at knots of a density, or at the ends of q's runs."""

from __future__ import annotations

import math
from collections.abc import Callable

import attrs

from steinreg.arithmetic.numeric import Floats, Numeric
from steinreg.bounds.budget import check_time
from steinreg.bounds.vanishing import vanishes
from steinreg.core.expression import Exact
from steinreg.core.family import Number
from steinreg.core.support import Span, ordered
from steinreg.laws.law import Law, once_per_arithmetic
from steinreg.numerics.accuracy import Divergent, OwnDigits
from steinreg.numerics.chart import Cell
from steinreg.numerics.limits import approach, limit_along
from steinreg.numerics.points import Integrand, Points


@attrs.frozen(slots=False, eq=False)
class Jump:
    """The change of r between two sides: intervals that meet at a knot, or neighbouring lattice points."""

    target: Law
    other: Law
    sides: tuple[Span, Span]
    occupied: tuple[bool, bool]
    """Whether q has mass on each side."""

    @property
    def place(self) -> Exact:
        return self.sides[0].high if self.occupied[0] else self.sides[1].low

    def size(self, m: Numeric, envelope: Integrand | None = None, power: int = 1) -> Number:
        """p·|Δr|^power, times an envelope over p if one is given. p is taken on the left, or where it is less."""

        def at_sides(left: Points, right: Points) -> Number:
            log_p = self.target.log_density(left)
            both = not left.hull.step and left.anchor in self.target.support.knots
            if both:
                log_p = m.minimum(log_p, self.target.log_density(right))
            before, after = (m.exp(log + log_p / power) for log in self._log_ratios(left, right))
            change = m.abs(after - before) ** power
            if envelope is None:
                return change
            return change * (m.maximum(envelope(left), envelope(right)) if both else envelope(left))

        return self._limit(at_sides, m)

    def is_real(self, own_digits: OwnDigits) -> bool:
        """On a lattice, a step between two points where q has mass is left to the scores."""
        if self.sides[0].step or not any(self.occupied):
            return self.occupied[0] != self.occupied[1]
        try:
            return not vanishes(self._relative_height, own_digits)
        except Divergent:
            return True

    def _relative_height(self, m: Numeric) -> Number:
        """The jump of log r; or of r itself, at an edge of q's support."""

        def at_sides(left: Points, right: Points) -> Number:
            if all(self.occupied):
                p, q = self.target.unscaled_log_density, self.other.unscaled_log_density
                return q(right) - p(right) - (q(left) - p(left))
            before, after = self._log_ratios(left, right)
            return m.exp(after) - m.exp(before)

        return self._limit(at_sides, m)

    def _log_ratios(self, *sides: Points) -> list[Number]:
        return [
            self.other.log_density(points) - self.target.log_density(points)
            if occupied
            else points.full(-math.inf)
            for points, occupied in zip(sides, self.occupied, strict=True)
        ]

    def _limit(self, f: Callable[[Points, Points], Number], m: Numeric) -> Number:
        check_time()
        y, left, right = self._points(m)
        return f(left, right) if y is None else limit_along(y, f(left, right), m)

    @once_per_arithmetic
    def _points(self, m: Numeric) -> tuple[Floats | None, Points, Points]:
        left, right = self.sides
        if left.step:
            return None, Points.at(left.low, m, step=left.step), Points.at(right.low, m, step=left.step)
        y, below = approach(left.high, left, m)
        return y, below, approach(right.low, right, m)[1]


def jumps_of_ratio(
    target: Law, other: Law, shared: list[Cell], step: Exact, own_digits: OwnDigits
) -> list[Jump]:
    support = target.support
    if step:
        cuts = ordered(end for cell in shared for end in (cell.span.low - step, cell.span.high))
        meetings = [(Span(x, x, step, x), Span(x + step, x + step, step, x)) for x in cuts]
    else:
        knots = [-math.inf, *ordered(support.knots + other.support.knots), math.inf]
        meetings = [(Span(a, b), Span(b, c)) for a, b, c in zip(knots, knots[1:], knots[2:], strict=False)]
    jumps = [
        Jump(target, other, (left, right), (other.support.covers(left), other.support.covers(right)))
        for left, right in meetings
        if support.low <= left.low and right.high <= support.high
    ]
    return [jump for jump in jumps if jump.is_real(own_digits)]
