"""A law given that it falls in a window: differences of the base law's tails, and integrals where those cancel."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import ComputationError, Unresolved
from steinreg.core.expression import Exact, is_infinite
from steinreg.core.family import Family, Number
from steinreg.core.reshape import cut_support
from steinreg.core.support import Support
from steinreg.laws.law import Law, once_per_arithmetic
from steinreg.laws.point_law import PointLaw
from steinreg.numerics.chart import Landmark
from steinreg.numerics.integrate import integrate
from steinreg.numerics.points import Integrand, Points, once_per_points
from steinreg.numerics.survey import probe_points


def truncated_law(family: Family, base: Law, low: Exact, high: Exact) -> Law:
    support = cut_support(base.support, low, high)
    if support.low == support.high:
        return PointLaw(family, base.registry, support)
    return TruncatedLaw(family, base.base if isinstance(base, TruncatedLaw) else base, support)


class TruncatedLaw(Law):
    def __init__(self, family: Family, base: Law, support: Support) -> None:
        super().__init__(family, base.registry, support)
        self.base = base
        # Tables hold one kind of mass: a density, or the atoms of one lattice.
        self._tabulable = not support.runs or support.lattice is not None

    @property
    def landmarks(self) -> Sequence[Landmark]:
        return self.base.landmarks

    @cached_property
    def centre(self) -> Exact:
        return min(max(self.base.centre, self.support.low), self.support.high)

    @property
    def smooth(self) -> bool:
        return self.base.smooth

    def _in_window(self, points: Points, inside: Integrand, below: object, above: object) -> Number:
        return points.between(self.support.low, self.support.high, inside, below, above, closed=True)

    @once_per_points
    def log_density(self, points: Points) -> Number:
        unscaled = self._in_window(points, self.base.log_density, -math.inf, -math.inf)
        return unscaled - self._log_mass(points.m)

    def log_slope(self, points: Points) -> Number:
        return self.base.log_slope(points)

    @once_per_arithmetic
    def _edge(self, m: Numeric, top: bool) -> Points | None:
        """Where the base law's tails are cut; None if nothing is cut at this end."""
        end, own = (
            (self.support.high, self.base.support.high) if top else (self.support.low, self.base.support.low)
        )
        return None if end == own else Points.at(end, m, before=not top)

    def _edge_tail(self, m: Numeric, top: bool, upper: bool) -> Number:
        edge = self._edge(m, top)
        return m.number(int(top != upper)) if edge is None else self.base.tail(edge, upper)

    def _edge_balance(self, m: Numeric, top: bool) -> Number:
        edge = self._edge(m, top)
        return m.number(0) if edge is None else self.base.balance(edge)

    @once_per_arithmetic
    def _mass_from_tails(self, m: Numeric) -> Number:
        from_below = self._edge_tail(m, True, False) - self._edge_tail(m, False, False)
        return m.better(from_below, self._edge_tail(m, False, True) - self._edge_tail(m, True, True))

    @once_per_arithmetic
    def _log_mass(self, m: Numeric) -> Number:
        mass = self._mass_from_tails(m)
        if _is_sharp(mass, m):
            return m.log(mass)
        peak = self._log_peak(m)

        def scaled(points: Points) -> Number:
            return points.m.exp(self.base.log_density(points) - self._log_peak(points.m))

        return m.better(m.log(mass), m.log(integrate(scaled, self.cells, m, depth=m.depth_bits)) + peak)

    @once_per_arithmetic
    def _log_peak(self, m: Numeric) -> Number:
        """About the log of the largest density in the window, which may lie far below the range of floats."""
        logs = m.concatenate(
            [
                points.full(self.base.log_density(points))
                for cell in self.cells
                for points in (
                    [Points.along(cell.span, m)]
                    if cell.span.is_atom
                    else [probe_points(chart, m.array(chart.grid(1, 40)), m) for chart in cell.charts]
                )
            ]
        )
        peak = logs[int(np.argmax(np.nan_to_num(m.floats(logs), nan=-math.inf, posinf=-math.inf)))]
        if not m.log2_error(peak) < 0:
            raise Unresolved("the window lies too far out")
        return m.sharp(peak)

    def across_support(self, points: Points, inside: Integrand, below: int, above: int) -> Number:
        if self._tabulable:
            return super().across_support(points, inside, below, above)
        return self._in_window(points, inside, below, above)

    def _sharpened(self, value: Number, by_integration: Callable[[], Number], m: Numeric) -> Number:
        return value if _is_sharp(value, m) or not self._tabulable else m.better(value, by_integration())

    def _base_mass(self, points: Points, upper: bool) -> Number:
        """The base law's mass between each point and one edge."""
        m = points.m
        outer = self.base.tail(points, upper) - self._edge_tail(m, upper, upper)
        if m.floats(self._edge_tail(m, upper, upper)) < 0.5:
            return outer
        return self._edge_tail(m, upper, not upper) - self.base.tail(points, not upper)

    def _tail(self, points: Points, upper: bool) -> Number:
        share = self._base_mass(points, upper) / self._mass_from_tails(points.m)
        return self._sharpened(share, lambda: Law._tail(self, points, upper), points.m)

    def tail_index(self) -> Exact | None:
        if not (is_infinite(self.support.low) or is_infinite(self.support.high)):
            return math.inf
        index, whole = self.base.tail_index(), self.base.support
        # The heavy tail may be the one that was cut off.
        lost_a_tail = any(
            is_infinite(a) and a != b
            for a, b in ((whole.low, self.support.low), (whole.high, self.support.high))
        )
        return None if lost_a_tail and index != math.inf else index

    def has_moment(self, order: Exact) -> bool:
        return self.base.has_moment(order) or super().has_moment(order)

    @once_per_arithmetic
    def _drift(self, m: Numeric) -> Number:
        """How far the mean moves."""
        return (self._edge_balance(m, False) - self._edge_balance(m, True)) / self._mass_from_tails(m)

    def _mean(self, m: Numeric) -> Number:
        if not (self.base.has_moment(1) and _is_sharp(self._mass_from_tails(m), m)):
            return super()._mean(m)
        return self.base.mean(m) + self._drift(m)

    def _balance(self, points: Points) -> Number:
        m = points.m
        if not self.base.has_moment(1):
            if not self._tabulable:
                raise ComputationError(
                    "Cutting a law that has atoms, a density and no mean is out of reach here."
                )
            return super()._balance(points)
        below, above = (
            self.base.balance(points)
            - self._edge_balance(m, top)
            + self._drift(m) * self._base_mass(points, top) * (-1 if top else 1)
            for top in (False, True)
        )
        value = m.better(below, above) / self._mass_from_tails(m)
        return self._sharpened(value, lambda: Law._balance(self, points), m)


def _is_sharp(value: Number, m: Numeric) -> bool:
    return bool(np.all(m.good_bits(value) > (m.bits - 9 if m.vectorised else m.goal + 8)))
