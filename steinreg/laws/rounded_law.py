"""A law rounded to whole numbers: each gets the mass of the unit bin around it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np

from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.core.errors import ComputationError
from steinreg.core.expression import Exact
from steinreg.core.family import Family, Number
from steinreg.core.reshape import HALF, nearest_whole, rounded_support
from steinreg.core.support import Span, Support, integers
from steinreg.laws.cells import spans_of
from steinreg.laws.law import Law, cell_for, once_per_arithmetic
from steinreg.laws.point_law import PointLaw
from steinreg.laws.tail_ratios import tail_ratios
from steinreg.numerics.chart import Landmark
from steinreg.numerics.cumulative import Cumulative
from steinreg.numerics.points import Integrand, Points, once_per_points
from steinreg.numerics.rules import clenshaw_curtis

_INTEGERS = Span(-math.inf, math.inf, 1)
_HALVES = Span(-math.inf, math.inf, 1, HALF)


def rounded_law(family: Family, base: Law) -> Law:
    support = rounded_support(base.support)
    if support.low == support.high:
        return PointLaw(family, base.registry, Support(support.spans[:1]))
    return RoundedLaw(family, base, support)


class RoundedLaw(Law):
    def __init__(self, family: Family, base: Law, support: Support) -> None:
        super().__init__(family, base.registry, support)
        self.base = base

    @cached_property
    def landmarks(self) -> Sequence[Landmark]:
        return [Landmark(mark.centre, max(mark.log_width, 0.0)) for mark in self.base.landmarks]

    @property
    def smooth(self) -> bool:
        return not self.base.support.runs

    def tail(self, points: Points, upper: bool) -> Number:
        return self._tail_at_edge(points.floored(_INTEGERS), HALF, upper)

    @once_per_points
    def _tail_at_edge(self, points: Points, by: Exact, upper: bool) -> Number:
        """The base law's tail, cut just short of the lower or the upper edge of each bin."""
        m, hull = points.m, points.hull
        if self.smooth:
            # Open, and wide enough for the formulas to be taken between the lattice points too.
            reach = 0 if hull.is_atom else HALF / 2
            edges = Span(hull.low + by - reach, hull.high + by + reach)
            tail = self.base.tail(Points(m, points.anchor + by, points.offset, edges), upper)
            ties = np.zeros(points.shape, bool)
            for knot in filter(_HALVES.on_lattice, self.base.support.knots):
                ties |= m.sign(points.minus(knot - by)) == 0
        else:
            tail = self.base.tail(points.shifted(by).just_before(), upper)
            ties = ~(m.good_bits(tail) > m.bits - 12)

        def exactly(tied: Points) -> Number:
            """Only exact numbers can tell on which side of an edge an atom or a knot falls."""
            places = (tied.anchor + by + round(offset) for offset in m.floats(tied.offset).tolist())
            return m.concatenate(
                [self.base.tail(Points.at(x, m, before=not self.smooth), upper) for x in places]
            )

        return _mended(tail, points, ties & (m.log2_bound(points.offset) < 50), exactly)

    @once_per_points
    def log_density(self, points: Points) -> Number:
        if not _INTEGERS.covers(points.hull):
            return points.full(-math.inf)
        log, support = points.full(-math.inf), self.support
        for run in support.runs if support.has_gaps else [support.lattice]:
            if run and (part := points.hull.clipped(run.low, run.high)) and run.covers(part):
                found = points.between(run.low, run.high, self._log_mass, -math.inf, -math.inf, closed=True)
                log = points.m.where(points.m.floats(log) == -math.inf, found, log)
        return log

    def _log_mass(self, points: Points) -> Number:
        """From two tails; where they cancel, by quadrature; where they underflow, from their ratios to the density."""
        m = points.m
        log = self._by_side(points, self._from_tails)
        if not self.smooth:
            return log
        for route in (self._by_quadrature, self._from_tail_ratios):
            if np.any(poor := ~_is_sharp(log, m)):
                log = _mended(log, points, poor & self._clear_of_knots(points), route)
        return log

    def _from_tails(self, points: Points, upper: bool) -> Number:
        low, high = (self._tail_at_edge(points, by, upper) for by in (-HALF, HALF))
        m, mass = points.m, low - high if upper else high - low
        return m.where(m.sign(mass) > 0, m.log(mass), math.nan)

    @cached_property
    def _rough_places(self) -> list[Exact]:
        spikes = [mark.rounded() for mark in self.base.landmarks if mark.log_width < -2]
        return [*self.base.support.knots, *spikes]

    def _clear_of_knots(self, points: Points) -> Plain:
        m, clear = points.m, np.ones(points.shape, bool)
        for place in self._rough_places:
            clear &= abs(m.floats(points.minus(place))) > 0.51
        return clear

    def _inside(self, points: Points, offset: Number) -> Points:
        """Places within bins that hold no knot, and so lie strictly inside the base law's support."""
        hull, support = points.hull, self.base.support
        return Points(
            points.m,
            points.anchor,
            offset,
            Span(max(hull.low - 1, support.low), min(hull.high + 1, support.high)),
        )

    def _log_densities(self, points: Points, nodes: Number) -> Number:
        """A row for each bin: the base law's log-density at nodes of [−1, 1] across it."""
        m = points.m
        across = self._inside(points, m.reshape(points.offset[:, None] + nodes / 2, (-1,)))
        return m.reshape(self.base.log_density(across), (*points.shape, -1))

    def _by_quadrature(self, points: Points) -> Number:
        """Simpson's rule where the density is all but level, and a full rule where it is not too steep."""
        m = points.m
        logs = self._log_densities(points, m.array([-1, 0, 1]))
        left, right = m.expm1(logs[:, 0] - logs[:, 1]), m.expm1(logs[:, 2] - logs[:, 1])
        # How much the density changes over a bin. Simpson's error is within the fourth power of that.
        change = np.maximum(m.log2_bound(left - right), m.log2_bound(left + right) / 2)
        log = m.widen(logs[:, 1] + m.log1p((left + right) / 6), np.where(change < -8, 4 * change, math.inf))
        return _mended(log, points, ~_is_sharp(log, m) & (change < 8), self._by_full_rule)

    def _by_full_rule(self, points: Points) -> Number:
        m = points.m
        rule = clenshaw_curtis(m.depth_bits * 2 // 3, m)
        logs = self._log_densities(points, rule.nodes)
        shift = m.sharp(logs[:, rule.order // 2])
        mass = m.widen(*rule.apply(m.exp(logs - shift[:, None])))
        return m.where(m.good_bits(mass) > 8, m.log(mass / 2) + shift, math.nan)

    def _from_tail_ratios(self, points: Points) -> Number:
        m = points.m
        edges = [self._inside(points, points.offset + side) for side in (-0.5, 0.5)]
        ratios = [tail_ratios(self.base, edge) for edge in edges]
        low, high = (self.base.log_density(r.points) + m.log(r.near) for r in ratios)
        inner, outer = m.where(ratios[0].upper, low, high), m.where(ratios[0].upper, high, low)
        share = -m.expm1(outer - inner)
        # So far out that the two logarithms have no digit after the point, the inner one is as good as any.
        rough = m.widen(inner, np.where(m.log2_error(inner) > 0, 10, math.inf))
        log = m.where(m.good_bits(share) > 2, inner + m.log(share), rough)
        return m.where(ratios[0].upper == ratios[1].upper, log, math.nan)

    @cached_property
    def centre(self) -> Exact:
        return min(max(nearest_whole(self.base.centre), self.support.low), self.support.high)

    @once_per_arithmetic
    def _summed_tails(self, m: Numeric, upper: bool) -> Cumulative:
        """Sums of the tail on one side of the centre. Unlike the masses, tails need no differences."""
        low, high = (self.centre, self.support.high - 1) if upper else (self.support.low, self.centre - 1)
        spans = spans_of([self.support, integers(self.support.low, self.support.high)])
        cells = [cell_for(part, [self]) for span in spans if (part := span.clipped(low, high))]
        return Cumulative(lambda points: self.tail(points, upper), cells, m)

    def _mean(self, m: Numeric) -> Number:
        if not self.smooth:
            return super()._mean(m)
        return m.number(self.centre) + (
            self._summed_tails(m, True).total - self._summed_tails(m, False).total
        )

    def _balance(self, points: Points) -> Number:
        if not self.smooth:
            return super()._balance(points)

        def from_side(part: Points, upper: bool) -> Number:
            moment = (self.from_mean(part) + 1) * self.tail(part, upper)
            return self._summed_tails(part.m, upper).tail(part, upper) + (moment if upper else -moment)

        return self._by_side(points, from_side)

    def _by_side(self, points: Points, route: Callable[..., Number]) -> Number:
        """`route(points, upper)`, with the upper tail from the centre on."""
        right, value = points.m.floats(points.minus(self.centre)) > -0.5, points.full(math.nan)
        for upper in (False, True):
            value = _mended(value, points, right == upper, partial(route, upper=upper))
        return value

    def log_slope(self, points: Points) -> Number:
        raise ComputationError("A rounded law has no density to differentiate.")

    def tail_index(self) -> Exact | None:
        return self.base.tail_index()

    def has_moment(self, order: Exact) -> bool:
        return self.base.has_moment(order)


def _is_sharp(log: Number, m: Numeric) -> Plain:
    return m.log2_error(log) < np.fmax(m.log2(log), 2) - (m.bits - 7 if m.vectorised else m.goal + 16)


def _mended(value: Number, points: Points, where: Plain, route: Integrand) -> Number:
    """`value`, with the estimate of another route at the marked points wherever that is better."""
    m = points.m
    if not np.any(where):
        return value
    part = points[where]
    found = route(part.moved(m.reshape(part.offset, (-1,))))
    return m.better(value, m.placed(points.full(math.nan), where, found if points.shape else found[0]))
