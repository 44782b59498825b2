"""Whether a posterior's mass, or a moment, is finite: from how its log falls towards each end."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from steinreg.arithmetic.numeric import Floats, Numeric
from steinreg.core.errors import Unresolved
from steinreg.core.expression import Exact, is_infinite
from steinreg.core.family import Number
from steinreg.laws.law import once_per_arithmetic
from steinreg.numerics.accuracy import OwnDigits, escalate
from steinreg.numerics.chart import Chart
from steinreg.numerics.points import Integrand
from steinreg.numerics.survey import probe_points

_PLAIN_RISE = 0.05


class End(NamedTuple):
    chart: Chart
    direction: int

    @property
    def place(self) -> Exact:
        if self.chart.whole_line or self.direction > 0:
            return math.inf * self.direction * (1 if self.chart.unit > 0 else -1)
        return self.chart.anchor


class Decay:
    """Works on logs, so a likelihood that levels off far below the range of floats is still seen to."""

    def __init__(self, f: Integrand, charts: Sequence[Chart], own_digits: OwnDigits) -> None:
        self._f, self._own_digits = f, own_digits
        ends = [
            End(chart, direction) for chart in charts for direction in (-1, 1) if direction < 0 or chart.top
        ]
        self._ends = [end for end in ends if is_infinite(end.place) or not end.chart.step]

    def diverges_at(self, order: Exact) -> Exact | None:
        """An end at which the moment of this order is infinite."""
        for end in self._ends:
            if (not order or is_infinite(end.place)) and escalate(
                lambda m: self._rises(end, order, m),  # noqa: B023
                self._own_digits,
            ):
                return end.place
        return None

    @once_per_arithmetic
    def _probes(self, m: Numeric, end: End) -> tuple[Floats, Number]:
        far = (
            [] if m.vectorised else [2.0**12, 2.0 ** min(m.bits // 2, 750), 2.0 ** min(m.bits // 2 + 2, 752)]
        )
        y = np.array([5.0, 10, 20, 40, 80, 160, 320, 640, *far])
        points = probe_points(end.chart, m.array(end.direction * y), m)
        return y, points.full(self._f(points)) + m.array(y) * (1 if is_infinite(end.place) else -1)

    def _rises(self, end: End, order: Exact, m: Numeric) -> bool:
        y, heights = self._probes(m, end)
        # Mass that falls off as 1/y is still infinite.
        change = (
            heights[1:]
            - heights[:-1]
            + m.array(np.diff(y)) * m.number(order)
            + m.array(np.diff(np.log(y)) * 1.001)
        )
        sign = m.sign(change)
        if not len(decided := np.flatnonzero(sign)) or sign[last := decided[-1]] < 0:
            return False
        if y[last] < 80 or (m.vectorised and m.floats(change)[last] < _PLAIN_RISE * y[last]):
            raise Unresolved("a tail does not fall off within reach")
        return True
