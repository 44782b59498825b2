"""A law's CDF in plain floats at places close enough to show its shape: the map that searches steer by."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.core.errors import ComputationError, Unresolved
from steinreg.core.expression import Exact
from steinreg.core.support import Span, atom
from steinreg.laws.law import Law
from steinreg.laws.quantile import quantile
from steinreg.numerics.accuracy import escalate
from steinreg.numerics.chart import Chart
from steinreg.numerics.points import Points

_STEP = 1 / 24
_NEGLIGIBLE_MASS = 1e-13
_OUTERMOST_MASS = 1e-6
_MOST_ATOMS = 200_000
_WIDTHS_OF_ATOMS = 20


class Stations:
    """Sorted exact `places`. The `hard` ones are knots and atoms. `below` and `through` are Pr(X < x), Pr(X ≤ x)."""

    def __init__(self, law: Law) -> None:
        self.law = law
        found = escalate(lambda m: sorted(self._survey(m), key=lambda station: station[0]), law.own_digits)
        self.places: list[Exact] = [station[0] for station in found]
        self.hard, self.below, self.through = (np.array([station[k] for station in found]) for k in (1, 2, 3))
        self.through = np.maximum.accumulate(self.through)
        self.below = np.maximum.accumulate(np.minimum(self.below, self.through))

    def __len__(self) -> int:
        return len(self.places)

    def _survey(self, m: Numeric) -> Iterator[tuple[Exact, bool, float, float]]:
        runs = [run for cell in self.law.cells if cell.span.step and (run := self._weighty(cell.span))]
        runs += [Span(x, x) for x in self.law.support.knots if not any(run.covers(atom(x)) for run in runs)]
        for run in runs:
            points = Points.at(run.low, m) if run.is_atom else Points.along(run, m)
            below, through = self._cdf(points.just_before()), self._cdf(points)
            yield from ((run.low + k * run.step, True, below[k], through[k]) for k in range(len(below)))
        for chart in (chart for cell in self.law.cells if not cell.span.step for chart in cell.charts):
            yield from self._along(chart, m)

    def _along(self, chart: Chart, m: Numeric) -> Iterator[tuple[Exact, bool, float, float]]:
        for reach in (200, 30_000):
            y = chart.grid(_STEP if m.vectorised else 2 * _STEP, reach)
            points = chart.points(m.array(y[:-1] if chart.top == 0 and chart.unit < 0 else y), m)
            levels = self._cdf(points)
            if (
                max(abs(levels[1] - levels[0]), abs(levels[-1] - levels[-2]) * (chart.top > 0))
                < _OUTERMOST_MASS
            ):
                break
        moves = abs(np.diff(levels)) > _NEGLIGIBLE_MASS
        for k in np.flatnonzero(np.append(moves, False) | np.append(False, moves)):
            yield chart.anchor + m.fraction(points.offset[k]), False, levels[k], levels[k]

    def _cdf(self, points: Points) -> Plain:
        m, levels = points.m, points.full(self.law.tail(points, False))
        if not np.all(m.log2_error(levels) < -36):
            raise Unresolved("the distribution function is lost in rounding")
        return np.atleast_1d(m.floats(levels))

    def _weighty(self, run: Span) -> Span | None:
        """A long run, cut some quartile ranges beyond where all but a thousandth of the mass lies."""
        if run.count > 2000:
            low, first, third, high = (
                self._rough_quantile(Fraction(level, 1000)) for level in (1, 250, 750, 999)
            )
            reach = _WIDTHS_OF_ATOMS * (third - first + run.step)
            if (
                part := run.clipped(
                    max(low - reach // 8, first - reach), min(high + reach // 8, third + reach)
                )
            ) is None:
                return None
            run = part
        if run.count > _MOST_ATOMS:
            raise ComputationError(
                f"The mass is spread over more than {_MOST_ATOMS:,} atoms, which is the limit."
            )
        return run

    def _rough_quantile(self, level: Fraction) -> Exact:
        found = quantile(self.law, level, self.law.own_digits)
        return escalate(lambda m: m.fraction(found(m)), self.law.own_digits) if callable(found) else found
