"""Humps too narrow to show on a grid of the density.

In exp(−x²) + exp(−10⁴(x − 50)²) the second term is nothing until x is next to 50, but its exponent points there
from afar. Where a formula shows nothing of the kind, a spike's flanks may still draw the quadrature to it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import ComputationError, Unresolved
from steinreg.core.expression import rational
from steinreg.core.family import Number
from steinreg.core.support import Support, plain
from steinreg.laws.cells import spans_of
from steinreg.laws.landmarks import SEARCH_STEP, humps_on, starting_mark
from steinreg.numerics.accuracy import FLOATS, precise, working
from steinreg.numerics.chart import Cell, Chart, Landmark
from steinreg.numerics.panels import panels_between, refine
from steinreg.numerics.points import Integrand, Points
from steinreg.numerics.rules import clenshaw_curtis
from steinreg.numerics.survey import probe_points, survey

_REACH = 60
_MOST_SPIKES = 100
_NARROW_PANEL = 2.0**-8


class _Listener:
    """Stands in for an arithmetic, and keeps the log of each power and reciprocal that a formula takes."""

    def __init__(self, m: Numeric) -> None:
        self._m = m
        self.exponents: list[Number] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._m, name)

    def exp(self, x: Number) -> Number:
        self.exponents.append(self._m.number(x))
        return self._m.exp(x)

    def softplus(self, x: Number) -> Number:
        self.exponents.append(self._m.number(x))
        return self._m.softplus(x)

    def quotient(self, x: Number, y: Number) -> Number:
        self.exponents.append(-self._m.log(self._m.abs(y)))
        return x / y

    def power(self, x: Number, y: Number) -> Number:
        self.exponents.append(self._m.number(self._m.xlogy(y, x)))
        return self._m.power(x, y)


def find_spikes(formula: Callable[[Points, Any], Number], support: Support) -> list[Landmark]:
    """`formula(points, m)` is the log-density, in whatever is passed for the arithmetic."""
    cells = [Cell(span, [starting_mark(span)]) for span in spans_of([support]) if not span.is_atom]
    found: list[Landmark] = []
    with working(), suppress(Unresolved, ComputationError):
        for chart in (chart for cell in cells for chart in cell.charts):
            found += _spikes_on(formula, chart)
    return found


def _spikes_on(formula: Callable[[Points, Any], Number], chart: Chart) -> Iterator[Landmark]:
    def exponents(points: Points) -> list[Number]:
        formula(points, listener := _Listener(points.m))
        return [points.full(exponent) for exponent in listener.exponents]

    y = chart.grid(SEARCH_STEP, _REACH)
    steep = []
    for which, exponent in enumerate(exponents(probe_points(chart, FLOATS.array(y), FLOATS))):
        rises = np.diff(exponent.value)
        moving = np.flatnonzero(abs(rises) > 1e-9 * exponent.size[1:])
        for before, after in pairwise(moving.tolist()):
            if rises[before] > 0 > rises[after] and max(rises[before], -rises[after]) > 1:
                steep.append((which, y[before : after + 2]))
    for which, near in steep[:_MOST_SPIKES]:
        for m in (FLOATS, precise(192)):
            with suppress(Unresolved):
                humps = humps_on(lambda points: exponents(points)[which], chart, near, m)  # noqa: B023
                yield from (mark for _, mark in humps)
                break


def find_rough_spots(density: Integrand, cells: Sequence[Cell]) -> list[Landmark]:
    """Where the quadrature of a density, which may lack its constant, needs panels far narrower than the rest."""
    m, charts = FLOATS, [chart for cell in cells if not cell.span.step for chart in cell.charts]
    spots: list[Landmark] = []
    with working(), suppress(Unresolved, ComputationError):
        probes, _ = survey(density, charts, m, m.goal, dominated=True)
        pending = {chart: panels_between(y, active) for chart, y, active in probes}
        batches = refine(density, pending, clenshaw_curtis(m.goal, m), lambda _, size: size - m.goal)
        panels = [(high - low, low, batch.chart) for batch in batches for low, high in batch.panels]
        taken: list[tuple[float, Chart]] = []
        for width, low, chart in sorted(panels, key=lambda panel: panel[0]):
            expected = _NARROW_PANEL * min(math.hypot(own, low - place) for place, own in chart.features)
            if width < expected and not any(c is chart and abs(low - y) < 300 * width for y, c in taken):
                taken.append((low, chart))
                centre = plain(rational(chart.anchor) + m.fraction(chart.points(m.number(low), m).offset))
                spots.append(
                    Landmark(centre, math.log(width) + float(chart.log2_jacobian(low)) * math.log(2))
                )
    return spots[:_MOST_SPIKES]
