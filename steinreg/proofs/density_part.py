"""A part that has a density. What its family gives no formula for is integrated."""

from __future__ import annotations

import copy
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import accumulate
from typing import Any, Self

from flint import arb

from steinreg.core.expression import Exact
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.proofs.arithmetic import ARB
from steinreg.proofs.jet import Frame
from steinreg.proofs.part import Formulas, Part, table_goal
from steinreg.proofs.place import Place, once_per_point, place_at
from steinreg.proofs.real import INFINITE, NOTHING, ONE, ZERO, Real, within
from steinreg.proofs.refine import Term, refine_sum
from steinreg.proofs.stretch import Stretch, cut_line
from steinreg.proofs.taylor import Function, TaylorModel


class DensityPart(Part):
    def __init__(self, formulas: Formulas, span: Span, shift: Exact, scale: Exact) -> None:
        super().__init__(shift, scale)
        self.formulas, support = formulas, formulas.law.support
        low, high = (place_at(self.position(end)) for end in (span.low, span.high)[:: self.direction])
        self.low, self.high = low, high.sides()[0]
        self._edges = [place_at(self.position(end)) for end in (support.low, support.high)]
        self.humps = self.moved_humps(formulas)
        width = self.humps[0][1]
        self.humps += [(ARB.number(self.position(point)), width) for point in support.breaks]

    def cut(self, low: Place, high: Place) -> Self | None:
        twin = copy.copy(self)
        twin.low, twin.high = max(self.low, low.sides()[1]), min(self.high, high.sides()[0])
        for table in ("_masses", "_moments", "pivot"):
            vars(twin).pop(table, None)
        return twin if twin.low < twin.high else None

    def log_density(self, x: Number) -> Number:
        return self.formulas.log_density(self.source(x)) + (self.weight / self.size).log()

    def _clipped(self, place: Place) -> Place:
        if place.is_finite:
            return (
                self.low
                if place.side_of(self.low) <= 0
                else self.high
                if place.side_of(self.high) >= 0
                else place
            )
        return self.high if place.exact > 0 else self.low

    def _edge_at(self, place: Place) -> int | None:
        """0 at the family's own lowest point and 1 at its highest, where formulas need not hold."""
        if place is not self.low and place is not self.high:
            return None
        return next((k for k, edge in enumerate(self._edges) if place.side_of(edge) == 0), None)

    @once_per_point
    def mass_up_to(self, place: Place) -> Real:
        if (inside := self._clipped(place)) is not place:
            return self.mass_up_to(inside)
        if not self.formulas.has_tails:
            return self._masses.up_to(place)
        edge = self._edge_at(place)
        below = self.formulas.cdf(self.source(place.x)) if edge is None else ONE * edge
        return below if self.direction > 0 else -below

    @once_per_point
    def moment_up_to(self, place: Place) -> Real:
        if (inside := self._clipped(place)) is not place:
            return self.moment_up_to(inside)
        if not self.formulas.has_balance:
            return self._moments.up_to(place)
        if self._edge_at(place) is not None:
            return ZERO
        z = self.source(place.x)
        return self.formulas.kernel(z) * self.formulas.log_density(z).exp() * -self.size  # type: ignore[no-any-return]

    @cached_property
    def pivot(self) -> Real:
        if self.formulas.has_balance:
            return self.shift + self.scale * self.formulas.mean
        return next((end.x for end in (self.low, self.high) if end.is_finite), self.humps[0][0])

    def _table(self, degree: int) -> Table:
        def panel(stretch: Stretch) -> Panel:
            right = stretch.start.is_finite and not (stretch.start.x - self.pivot).is_negative
            sign = 1 if right or not degree else -1

            def log_size(x: Number, frame: Frame) -> Number:
                log = self.formulas.log_density(self.source(x)) + frame.u - self.size.log()
                return log + ARB.log((x - self.pivot) * sign) if degree else log

            return Panel(stretch, log_size, sign)

        line = cut_line([self.low, self.high], self.humps)
        return Table([panel(stretch) for stretch in line if self.reaches(stretch) and not stretch.is_point])

    @cached_property
    def _masses(self) -> Table:
        return self._table(0)

    @cached_property
    def _moments(self) -> Table:
        return self._table(1)


class Panel(Term):
    """The integral of exp(log_size) over the u of a stretch."""

    def __init__(self, stretch: Stretch, log_size: Function, sign: int) -> None:
        self.stretch, self.log_size, self.sign = stretch, log_size, sign
        self.low, self.high, self.model = NOTHING, INFINITE, None
        if chart := stretch.chart:
            self.model = chart.model(ARB.exp, [log_size], table_goal() // 3)
            self.low, self.high = self.model.bounds(TaylorModel.integral, *chart.logs)
        if frame := stretch.endless_frame():
            bound = frame.integral_of_exp(log_size(stretch.variable(frame), frame))
            if bound < (self.high - self.low).mid():
                self.low, self.high, self.model = NOTHING, bound, None

    def refined(self, tolerance: Any) -> list[Self]:
        halves = self.stretch.halves(self.stretch.middle())
        return [type(self)(half, self.log_size, self.sign) for half in halves]

    def whole(self) -> Any:
        return self.low.union(self.high) * self.sign

    def up_to(self, place: Place) -> Any:
        if self.model is None or (chart := self.stretch.chart) is None:
            return NOTHING.union(self.whole())
        start, end = (chart.offset_of(end).log() for end in (chart.start, place))
        return self.model.integral(start, end) * (chart.direction * self.sign)


class Table:
    """An integral from the left, at any place."""

    def __init__(self, panels: Sequence[Panel]) -> None:
        self._panels = sorted(refine_sum(panels, table_goal())[2], key=lambda panel: panel.stretch.start)
        self._joints = [panel.stretch.end.x for panel in self._panels[:-1]]
        self._before = list(accumulate((panel.whole() for panel in self._panels), initial=NOTHING))

    def up_to(self, place: Place) -> Real:
        if not place.is_finite:
            return within(self._before[-1] if place.exact > 0 else NOTHING)
        # A place that cannot be told from the end of a panel lies in one of the two.
        first = bisect_left(self._joints, True, key=lambda joint: not (joint - place.x).ball < 0)
        last = bisect_left(self._joints, True, key=lambda joint: (joint - place.x).ball >= 0)
        values = [self._before[k] + self._panels[k].up_to(place) for k in range(first, last + 1)]
        return within(reduce(arb.union, values))
