"""Two laws side by side: their common cells, and the differences that every metric is built from."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from steinreg.arithmetic.numeric import Numeric, Plain, every, some
from steinreg.core.errors import OutOfReach, Unresolved
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.distances.batch.settle import quick_turns
from steinreg.distances.finite import SampleAndLaw, finite_pair
from steinreg.distances.finite.two_samples import TwoSamples
from steinreg.laws.law import Law, cell_for, cells_of
from steinreg.numerics.accuracy import FLOATS, precise, working, zero_test_bits
from steinreg.numerics.chart import Cell
from steinreg.numerics.lattice import weighty_run
from steinreg.numerics.points import Points, once_per_points
from steinreg.numerics.roots import Switch
from steinreg.numerics.survey import probe_points

_LOG2_E = 1 / math.log(2)


def tail_scale(first: Number, second: Number) -> Number:
    """About the sum of two small tails. It is the same for upper and lower ones, so it has no jump between them."""
    total = first + second
    return total * (1 - total / 2)


class Pair:
    def __init__(self, p: Law, q: Law) -> None:
        self.p, self.q = p, q
        self._cells: dict[Span, Cell] = {}

    def cell(self, span: Span) -> Cell:
        """The same cell at every precision, since cells keep what has been found in them."""
        if span not in self._cells:
            self._cells[span] = cell_for(span, (self.p, self.q))
        return self._cells[span]

    def own_digits(self) -> int:
        return max(self.p.own_digits(), self.q.own_digits())

    @cached_property
    def cells(self) -> list[Cell]:
        return cells_of([self.p, self.q])

    @cached_property
    def shared_cells(self) -> list[Cell]:
        return [
            cell
            for cell in self.cells
            if self.p.support.covers(cell.span) and self.q.support.covers(cell.span)
        ]

    def cells_only_of(self, law: Law) -> list[Cell]:
        """Where this law has mass and the other has none."""
        other = self.q if law is self.p else self.p
        return [cell for cell in self.cells if not other.support.covers(cell.span)]

    @cached_property
    def lattice(self) -> Span | None:
        """The one lattice that holds both laws, if there is one."""
        p, q = self.p.support, self.q.support
        return p.lattice and q.lattice and (p | q).lattice

    @cached_property
    def finite(self) -> SampleAndLaw | TwoSamples | None:
        """The quicker route to every metric, if one of the laws has finitely many atoms."""
        return finite_pair(self.p, self.q)

    @cached_property
    def quick_turns(self) -> tuple[list[int], float] | None:
        return quick_turns(self.p, self.q) if self.p.support.runs else None

    @property
    def continuous(self) -> bool:
        return not (self.p.support.runs or self.q.support.runs)

    @once_per_points
    def log_ratio(self, points: Points) -> Number:
        """log(p/q)."""
        return self.p.log_density(points) - self.q.log_density(points)

    @cached_property
    def density_switch(self) -> Switch:
        """The sign of p − q."""

        def log2_larger(points: Points) -> Plain:
            logs = (points.m.upper_estimate(law.log_density(points)) for law in (self.p, self.q))
            return np.fmax(*logs) * _LOG2_E

        def log_larger(points: Points) -> Number:
            return points.m.maximum(self.p.log_density(points), self.q.log_density(points))

        return Switch(self.log_ratio, log2_larger, log_weight=log_larger)

    @once_per_points
    def nearer_tails(self, points: Points) -> tuple[Number, Number]:
        """Two tails whose difference is F − G: the upper ones right of the centre, where 1 − F would cancel."""
        m, upper = points.m, self.is_right(points)
        if not some(upper):
            return self.p.tail(points, False), self.q.tail(points, False)
        if every(upper):
            return self.q.tail(points, True), self.p.tail(points, True)
        left, right = self.nearer_tails(points[~upper]), self.nearer_tails(points[upper])
        first, second = (
            m.placed(m.placed(points.full(0), ~upper, a), upper, b) for a, b in zip(left, right, strict=True)
        )
        return first, second

    def is_right(self, points: Points) -> Plain:
        return points.m.floats(points.minus(self.p.centre)) > 0

    def gap(self, points: Points) -> Number:
        """F − G."""
        first, second = self.nearer_tails(points)
        return first - second

    def gap_switch(self, shift: object = 0) -> Switch:
        """The sign of F − G; with a shift, of its limit from the left that much further on."""

        def tails(points: Points) -> tuple[Number, Number]:
            key = (Pair.gap_switch, shift)
            if shift and key not in points.memo:
                points.memo[key] = points.shifted(shift).just_before()
            return self.nearer_tails(points.memo[key] if shift else points)

        def relative_gap(points: Points) -> Number:
            first, second = tails(points)
            return (first - second) / tail_scale(first, second)

        return Switch(
            relative_gap,
            lambda points: np.maximum(*map(points.m.log2, tails(points))),
            log_weight=lambda points: points.m.log(sum(tails(points))),
        )

    @cached_property
    def same(self) -> bool:
        """Whether the two are one law: their densities agree at a precision far beyond the parameters' digits."""
        if self.p.family == self.q.family:
            return True
        try:
            if self.finite and self.finite.same is not None:
                return self.finite.same
            return self._densities_agree()
        except OutOfReach:
            return False

    def _densities_agree(self) -> bool:
        if len(self.shared_cells) < len(self.cells):
            return False
        with working():
            try:
                if self._differ_in(FLOATS):
                    return False
            except Unresolved:
                pass
            return not self._differ_in(precise(zero_test_bits(self.own_digits) + 40))

    def _differ_in(self, m: Numeric) -> bool:
        """Two laws whose densities are in a constant ratio are one, so neither needs its normalising integral."""
        level = None
        for cell in self.cells:
            if not (samples := self._samples(cell, m)):
                continue
            logs = ([s.full(law.unscaled_log_density(s)) for s in samples] for law in (self.p, self.q))
            first, second = map(m.concatenate, logs)
            ratios = first - second
            errors = np.nan_to_num(m.log2_error(ratios), nan=math.inf, neginf=-math.inf)
            level = ratios[int(errors.argmin())] if level is None else level
            if some(m.sign(ratios - level)):
                return True
            if not errors.min() < -m.bits / 2:
                raise Unresolved("the two densities could not be compared")
        return False

    def _samples(self, cell: Cell, m: Numeric) -> list[Points]:
        span: Span | None = cell.span
        if cell.span.step and (cell.span.count <= 200 or not cell.smooth):
            if cell.span.count > 200:
                span, _ = weighty_run(self.p.density, cell, m, m.bits, dominated=True)
            return [Points.along(span, m)] if span else []
        return [probe_points(chart, m.array(chart.grid(0.25)), m) for chart in cell.charts]
