"""A mixture, evaluated through its components so that each keeps its own shortcuts and edges."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.core.expression import Exact
from steinreg.core.family import Family, Number
from steinreg.core.registry import Registry
from steinreg.core.support import Support
from steinreg.laws.law import Law, once_per_arithmetic
from steinreg.numerics.chart import Landmark
from steinreg.numerics.integrate import weighted
from steinreg.numerics.points import Points, once_per_points


class MixtureLaw(Law):
    def __init__(self, family: Family, registry: Registry, parts: Sequence[tuple[Exact, Law]]) -> None:
        """`parts` are laws with positive weights that sum to 1."""
        spans = dict.fromkeys(span for _, law in parts for span in law.support.spans)
        breaks = (point for _, law in parts for point in law.support.breaks)
        super().__init__(family, registry, Support(tuple(spans), tuple(breaks)))
        self.parts = parts

    @cached_property
    def landmarks(self) -> Sequence[Landmark]:
        return sorted((mark for _, law in self.parts for mark in law.landmarks), key=lambda mark: mark.centre)

    @property
    def smooth(self) -> bool:
        return all(law.smooth for _, law in self.parts)

    @property
    def censored(self) -> bool:
        return any(law.censored for _, law in self.parts)

    @once_per_arithmetic
    def _weights(self, m: Numeric) -> list[Number]:
        return [m.number(weight) for weight, _ in self.parts]

    def _average(self, m: Numeric, of: Callable[[Law], Number]) -> Number:
        terms = (of(law) * weight for weight, (_, law) in zip(self._weights(m), self.parts, strict=True))
        return sum(terms, m.number(0))

    @once_per_points
    def _log_terms(self, points: Points) -> list[tuple[Law, Number]]:
        """log(weight × density) for each component that has mass at any of the points."""
        m, hull = points.m, points.hull
        logs = (
            (law, weight, law.log_density(points))
            for weight, (_, law) in zip(self._weights(m), self.parts, strict=True)
            if law.support.low <= hull.high and hull.low <= law.support.high
        )
        return [
            (law, log + m.log(weight))
            for law, weight, log in logs
            if np.any(m.log2(log) != math.inf) or np.any(m.floats(log) > 0)
        ]

    @once_per_points
    def _leader(self, points: Points) -> tuple[Plain, Number]:
        """Which of the terms is the largest at each point, and that term."""
        m, ((_, top), *others) = points.m, self._log_terms(points)
        leader = np.zeros(points.shape, int)
        for i, (_, log) in enumerate(others, 1):
            ahead = (m.floats(log - top) > 0) | (m.floats(top) == -math.inf) & (m.log2(top) == math.inf)
            leader, top = np.where(ahead, i, leader), m.where(ahead, log, top)
        return leader, top

    @once_per_points
    def log_density(self, points: Points) -> Number:
        m, terms = points.m, [log for _, log in self._log_terms(points)]
        if len(terms) < 2:
            return terms[0] if terms else points.full(-math.inf)
        top = self._leader(points)[1]
        shift = m.sharp(top)
        total = m.log(sum((m.exp(log - shift) for log in terms), m.number(0))) + shift
        # With no digit left in the terms, the largest is still the answer to within its own error.
        rough = m.widen(top, math.log2(math.log(len(terms))))
        return m.where(m.log2_error(top) < -3, total, rough)

    @once_per_points
    def log_slope(self, points: Points) -> Number:
        m, total, terms = points.m, self.log_density(points), self._log_terms(points)
        if len(terms) == 1:
            return terms[0][0].log_slope(points)
        # As departures from the leading component's slope: far out, that one's own share is all noise.
        leader, slopes = self._leader(points)[0], [law.log_slope(points) for law, _ in terms]
        leading = m.rearrange(
            lambda *arrays: np.take_along_axis(np.stack(arrays), leader[None], 0)[0], *slopes
        )
        result = leading
        for i, (_, log) in enumerate(terms):
            gap = slopes[i] - leading
            at_most_whole = m.widen(points.full(0), m.log2_bound(gap))
            result = result + m.where(leader == i, 0, m.better(weighted(log - total, gap, m), at_most_whole))
        return result

    @once_per_points
    def tail(self, points: Points, upper: bool) -> Number:
        return self._average(points.m, lambda law: law.tail(points, upper))

    def tail_index(self) -> Exact | None:
        indices: list[Exact] = [law.tail_index() for _, law in self.parts]
        return None if any(index is None for index in indices) else min(indices)

    def has_moment(self, order: Exact) -> bool:
        return all(law.has_moment(order) for _, law in self.parts)

    def _mean(self, m: Numeric) -> Number:
        return self._average(m, lambda law: law.mean(m))

    def variance(self, m: Numeric) -> Number:
        return self._average(m, lambda law: law.variance(m) + m.square(law.mean(m) - self.mean(m)))

    @once_per_points
    def balance(self, points: Points) -> Number:
        m = points.m
        from_below, from_above = (
            self._average(m, lambda law, upper=upper: (self.mean(m) - law.mean(m)) * law.tail(points, upper))  # type: ignore[misc]
            for upper in (False, True)
        )
        return self._average(m, lambda law: law.balance(points)) + m.better(from_below, -from_above)

    def excess(self, points: Points, upper: bool) -> Number:
        return self._average(points.m, lambda law: law.excess(points, upper))
