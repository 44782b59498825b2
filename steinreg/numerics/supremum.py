"""The supremum of a function over cells: its peaks, and its limits at the edges and at infinity."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from steinreg.arithmetic.numeric import Floats, Numeric, Plain
from steinreg.core.errors import Unresolved
from steinreg.core.expression import rational
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.numerics.accuracy import FLOATS
from steinreg.numerics.chart import FLOAT_REACH, Cell, Chart
from steinreg.numerics.lattice import listing_limit
from steinreg.numerics.limits import limit_along
from steinreg.numerics.peaks import highest, largest, largest_on_run, peak_between, peak_on_lattice
from steinreg.numerics.points import Integrand, Points
from steinreg.numerics.roots import GRID_STEP
from steinreg.numerics.survey import probe_points

_CORE_WIDTHS = 3
"""Within this many widths of a chart's features, a noisy value is never passed over."""
_TREND_BITS = 10


def supremum(f: Integrand, cells: Sequence[Cell], m: Numeric) -> Number:
    """sup f over at least one cell, in each of which f is continuous. Raises `Divergent` if it is infinite."""
    short = [cell for cell in cells if cell.span.step and cell.span.count <= _most_listed(cell, m)]
    scans = [Scan.take(f, chart, m) for cell in cells if cell not in short for chart in cell.charts]
    found = [largest_on_run(f, cell.span, m) for cell in short]
    seen = m.concatenate([*found, *(scan.values for scan in scans)])
    # The value that is certainly the highest, which a larger one lost in its noise is not.
    top = seen[highest(seen - m.exp(m.array(m.log2_error(seen) * math.log(2))), m)]
    scans = [scan.without_vague_points(top) for scan in scans]
    found += [value for scan in scans for value in scan.limits()]
    found += [value for scan in scans for value in scan.peaks(top)]
    return largest(m.concatenate([*found, top, *(scan.core_values for scan in scans)]), m)


def _most_listed(cell: Cell, m: Numeric) -> int:
    return listing_limit(cell, m) if not cell.smooth else 300 if m.vectorised else 40


@attrs.frozen
class Scan:
    """The finite values of f on a grid along a chart."""

    f: Integrand
    chart: Chart
    m: Numeric
    y: Floats
    values: Number

    @classmethod
    def take(cls, f: Integrand, chart: Chart, m: Numeric) -> Scan:
        """Slow numbers take a coarse grid, and besides it the peaks that floats show on a fine one."""
        if m.vectorised:
            return cls._of(f, chart, m, [_shared_grid(chart, m, GRID_STEP)])
        try:
            rough = cls.take(f, chart, FLOATS)
        except Unresolved:
            return cls._of(f, chart, m, [_shared_grid(chart, m, GRID_STEP)])
        grids = [_shared_grid(chart, m, 4 * GRID_STEP)]
        if peaks := rough.peak_indices():
            near = np.unique(np.add.outer(peaks, [-1, 0, 1]).clip(0))
            grids.append((rough.y[near], probe_points(chart, m.array(rough.y[near]), m)))
        return cls._of(f, chart, m, grids)

    @classmethod
    def _of(cls, f: Integrand, chart: Chart, m: Numeric, grids: Sequence[tuple[Floats, Points]]) -> Scan:
        y, order = np.unique(np.concatenate([y for y, _ in grids]).round(11), return_index=True)
        scan = cls(f, chart, m, y, m.concatenate([points.full(f(points)) for _, points in grids])[order])
        finite = m.log2_bound(scan.values) < math.inf
        if not finite.any() or not finite[scan.core].all():
            raise Unresolved("a formula gave no finite value")
        if chart.step:
            offsets = m.concatenate([points.offset for _, points in grids])[order]
            finite[:-1] &= m.sign(offsets[1:] - offsets[:-1]) != 0
        return scan.only(finite)

    def only(self, keep: Plain) -> Scan:
        return Scan(self.f, self.chart, self.m, self.y[keep], self.values[keep])

    @property
    def core(self) -> Plain:
        places, widths = np.array(self.chart.features).T
        return ((places - _CORE_WIDTHS * widths).min() <= self.y) & (
            self.y <= (places + _CORE_WIDTHS * widths).max()
        )

    @property
    def core_values(self) -> Number:
        return self.values[self.core]

    def without_vague_points(self, top: Number) -> Scan:
        """Far out, formulas cancel. Noise there that merely fails to rule a point out does not rule it in."""
        m = self.m
        acceptable = max(m.log2(top) - m.goal - 6, m.log2_error(top) + 1)
        return self.only(
            self.core | (m.log2_error(self.values) <= acceptable) | (m.sign(self.values - top) < 0)
        )

    def limits(self) -> Iterator[Number]:
        """The limit at each open end towards which f does not fall."""
        m, chart, middle = self.m, self.chart, self.chart.features[0][0]
        sides = [-1] * (chart.whole_line or not chart.step) + [1] * bool(chart.top)
        for side in sides:
            outer = side * (self.y - middle) > 0
            trend = self.only(outer & (m.good_bits(self.values) > _TREND_BITS))
            distance, values = side * (trend.y[::side] - middle), trend.values[::side]
            if len(distance) >= 3 and m.sign(values[-1] - values[-2]) >= 0:
                yield limit_along(distance, values, m)
            elif len(distance) < 3 and (outer.sum() < 3 or np.any(m.sign(self.values[outer]))):
                raise Unresolved("a tail is lost in rounding")

    def peak_indices(self) -> list[int]:
        """The highest point between each rise and the next fall. The first point of a lattice counts as a rise."""
        starts_lattice = bool(self.chart.step) and not self.chart.whole_line
        rises = np.append(int(starts_lattice), self.m.sign(self.values[1:] - self.values[:-1]))
        clear = np.flatnonzero(rises)
        turns = (rises[clear[:-1]] > 0) & (rises[clear[1:]] < 0)
        tops = zip(clear[:-1][turns].tolist(), clear[1:][turns].tolist(), strict=True)
        return [start + highest(self.values[start:stop], self.m) for start, stop in tops]

    def peaks(self, top: Number) -> Iterator[Number]:
        """The height of each peak that could rival the top."""
        m, y, values = self.m, self.y, self.values
        for i in self.peak_indices():
            low = max(i - 1, 0)
            around = values[low : i + 2]
            gaps = np.diff(y[low : i + 2])
            swing = m.log2_bound(around - values[i]).max() + math.log2(gaps.max() / gaps.min()) + 1
            if m.sign(m.widen(values[i], swing) - top) < 0:
                continue
            if self.chart.step:
                yield peak_on_lattice(self.f, self._run(y[low], y[i + 1]), m)
            else:
                yield peak_between(self.f, self.chart, (y[low], y[i], y[i + 1]), around, m)

    def _run(self, *y: float) -> Span:
        m, chart = self.m, self.chart
        offsets = chart.points(m.array(np.array(y)), m).offset
        low, high = sorted(rational(chart.anchor) + m.fraction(offsets[i]) for i in range(2))
        run = chart.hull.clipped(low - chart.step, high + chart.step)
        assert run is not None
        return run


def _shared_grid(chart: Chart, m: Numeric, step: float) -> tuple[Floats, Points]:
    """Kept with the chart, so that the suprema over one law share their evaluations."""
    key = (Scan, m, step)
    if key not in chart.nodes:
        y = chart.grid(step, FLOAT_REACH + (not m.vectorised))
        if not m.vectorised:
            # Out to where y itself has only a few digits to spare, for limits approached like 1/log x.
            ladder = max(-y[0], y[-1]) * np.exp2(np.linspace(1, min(m.bits - 50, 700), 8))
            y = np.concatenate([-ladder[::-1], y, ladder if chart.top else []])
        if not chart.top:
            # Past the joint with the next chart, so that a peak there lies inside this one.
            y = np.append(y, min(y[-1] - y[-2], 0.25) * np.array([1, 2]))
        chart.nodes[key] = probe_points(chart, m.array(y), m), y
    points, y = chart.nodes[key]
    return y, points
