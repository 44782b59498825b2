"""Points at which laws are evaluated: an exact anchor plus offsets, and what is known of where they lie."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from steinreg.arithmetic.numeric import Numeric, Plain, some
from steinreg.core.expression import Exact
from steinreg.core.family import Number
from steinreg.core.support import Span, plain

Method = TypeVar("Method", bound=Callable[..., Any])
Integrand = Callable[["Points"], Number]
"""A function of points, in whichever arithmetic they carry."""

EVERYWHERE = Span(-math.inf, math.inf)


class Points:
    """One point or an array of them, all inside `hull`.

    If the hull has a step, the points are on its lattice and a density there is a mass. If not, they lie
    strictly inside it, unless it is a single point. `before` asks for tails that stop just short of each point.
    """

    __slots__ = ("_x", "anchor", "before", "hull", "m", "memo", "offset", "spare_bits")

    def __init__(self, m: Numeric, anchor: Exact, offset: Number, hull: Span, before: bool = False) -> None:
        self.m, self.anchor, self.offset, self.hull, self.before = m, anchor, offset, hull, before
        self.memo: dict[object, Any] = {}
        self._x: Number = None
        self.spare_bits: Plain = 0
        """A hint that a point weighs so little that this many bits fewer will do there."""

    @classmethod
    def at(cls, x: Exact, m: Numeric, *, step: Exact = 0, before: bool = False) -> Points:
        """One exact point; with a `step`, a point of a lattice."""
        return cls(m, plain(x), m.number(0), Span(x, x, step, x), before)

    @classmethod
    def along(cls, span: Span, m: Numeric) -> Points:
        """Every point of a finite run."""
        steps = m.array(np.arange(span.count, dtype=float))
        return cls(m, span.low, steps if span.step == 1 else steps * m.number(span.step), span)

    @property
    def x(self) -> Number:
        if self._x is None:
            self._x = self.minus(0)
        return self._x

    @property
    def shape(self) -> tuple[int, ...]:
        return self.m.shape(self.offset)

    def minus(self, point: Exact) -> Number:
        """x − point, with every digit if the point is the anchor."""
        return self.offset if point == self.anchor else self.m.number(self.anchor - point) + self.offset

    def full(self, value: object) -> Number:
        return self.m.broadcast(value, self.shape)

    def __getitem__(self, mask: Plain) -> Points:
        return self.moved(self.offset[mask]) if self.shape else self

    def moved(self, offset: Number) -> Points:
        """Other points of the same hull."""
        return Points(self.m, self.anchor, offset, self.hull, self.before)

    def shifted(self, by: Exact) -> Points:
        if not by:
            return self
        if (key := ("shifted", by)) not in self.memo:
            hull = self.hull
            moved = Span(hull.low + by, hull.high + by, hull.step, hull.origin + by)
            self.memo[key] = Points(self.m, self.anchor + by, self.offset, moved, self.before)
            self.memo[key].spare_bits = self.spare_bits
        return cast(Points, self.memo[key])

    def just_before(self) -> Points:
        return Points(self.m, self.anchor, self.offset, self.hull, before=True)

    def off_lattice(self) -> Points:
        """The same places, as points at which to take a density rather than a mass."""
        hull = Span(self.hull.low - self.hull.step / 2, self.hull.high + self.hull.step / 2)
        return Points(self.m, self.anchor, self.offset, hull, self.before)

    def floored(self, lattice: Span) -> Points:
        """The last point of the lattice at or below each of these; strictly below if `before`."""
        hull, m, step = self.hull, self.m, lattice.step
        if hull.step and (hull.is_atom or hull.step == step) and lattice.has_on_lattice(hull):
            same = self if not self.before else Points(m, self.anchor, self.offset, hull)
            return same.shifted(-step) if self.before else same
        first = lattice.floor(hull.low)
        if hull.is_atom or (not hull.step and hull.high <= first + step):
            point = first - step if self.before and first == hull.high else first
            return Points(m, point, self.full(0), Span(point, point, step, point))
        base = lattice.floor(self.anchor)
        position = self.minus(base) / m.number(step)
        whole = -m.floor(-position) - 1 if self.before else m.floor(position)
        unsure = (m.sign(position - whole) == 0) | (m.sign(whole + 1 - position) == 0)
        unsure &= m.log2_error(position) > -math.inf
        whole = m.widen(whole, np.where(unsure, np.maximum(m.log2_error(position), 0), -math.inf))
        last = lattice.floor(hull.high) if hull.step else lattice.ceil(hull.high) - step
        return Points(m, base, whole * m.number(step), Span(first - step, last, step, base))

    def between(
        self, low: Exact, high: Exact, inside: Integrand, below: object, above: object, *, closed: bool
    ) -> Number:
        """`inside(points)` from low to high, and constants beyond. `closed` says if the ends are inside."""
        hull, m = self.hull, self.m
        reaches_ends = bool(hull.step) or hull.is_atom
        touches = closed and reaches_ends
        if hull.high < low or (hull.high == low and not touches):
            return self.full(below)
        if hull.low > high or (hull.low == high and not touches):
            return self.full(above)
        ends_count = closed or not reaches_ends
        clear_low = low == -math.inf or low < hull.low or (low == hull.low and ends_count)
        clear_high = high == math.inf or hull.high < high or (high == hull.high and ends_count)
        if clear_low and clear_high:
            return inside(self)
        past_low = np.ones(self.shape, int) if clear_low else m.sign(self.minus(low))
        least = past_low if clear_high else np.minimum(past_low, -m.sign(self.minus(high)))
        # On a lattice a doubtful side is a tie. Elsewhere the point may be on either side, which spoils a
        # density but not a tail.
        within = least > 0 if hull.step and not closed else least >= 0
        result = self.full(m.where(past_low < (0 if closed else 1), below, above))
        if some(within) and (part := hull.clipped(low, high)) is not None:
            points = Points(m, self.anchor, self[within].offset, part, self.before)
            result = m.placed(result, within, inside(points))
        elif hull.step and high < low:
            # With nothing between the two constants, a point that is within is on an unknown side.
            result = m.where(within, math.nan, result)
        return m.where(least == 0, math.nan, result) if closed and not hull.step else result


def once_per_points(method: Method) -> Method:
    """Keep a method's result with the points, so that the integrands that share them share the work."""

    @wraps(method)
    def remembering(self: object, points: Points, *arguments: object) -> Any:
        key = (method, self, arguments)
        if key not in points.memo:
            points.memo[key] = method(self, points, *arguments)
        return points.memo[key]

    return cast(Method, remembering)
