"""A rough picture of a posterior from few values: where its humps are, and how far below them the rest lies.

Depths are drawn on the scale log(1 + depth), on which a hump is a dip however narrow it is, and tails are tame.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from steinreg.arithmetic.numeric import Floats, Numeric, Plain
from steinreg.core.errors import Unresolved
from steinreg.core.expression import Exact
from steinreg.core.family import Number
from steinreg.core.support import Support
from steinreg.laws.cells import spans_of
from steinreg.laws.landmarks import humps_on, starting_mark
from steinreg.numerics.chart import FLOAT_REACH, Cell, Chart, Landmark
from steinreg.numerics.points import Integrand, Points

_FIRST_STEP = 0.5
_MOST_ROUNDS = 80
_FEW_STRIPS = 8
_MOST_HUMPS = 200
_NEGLIGIBLE_DEPTH = 3000
_LOG_2 = math.log(2)


def first_charts(support: Support, landmarks: Sequence[Landmark] = ()) -> list[Chart]:
    """Charts for a search, which may not yet know where the mass is."""
    spans = [span for span in spans_of([support]) if not span.is_atom]
    return [chart for span in spans for chart in Cell(span, landmarks or [starting_mark(span)]).charts]


class Drawn(NamedTuple):
    """What a sketch says at some points, in plain floats."""

    depth: Plain
    """Of the mass per unit of y. Where nothing is known, that of the nearest place where something is."""
    log: Plain
    """The log-density, less the sketch's `top`."""
    error: Plain
    slope: Plain


def _dips(depth: Plain) -> Plain:
    padded = np.pad(depth, 1, constant_values=math.inf)
    return (depth <= padded[:-2]) & (depth < padded[2:])


class _Strip:
    """The log of the mass per unit of y, at sorted places along one chart."""

    def __init__(self, f: Integrand, chart: Chart, hints: Sequence[Exact], m: Numeric) -> None:
        self.f, self.chart, self.m = f, chart, m
        hinted = self._coordinate(Points(m, 0, m.array(np.array(hints, float)), chart.hull))
        usable = (abs(hinted) < FLOAT_REACH) & (hinted < chart.top)
        y = np.union1d(chart.grid(_FIRST_STEP), hinted[usable])
        # Two places that differ by a rounding would make a false peak.
        self.y = y[np.append(np.diff(y) > 1e-14 * np.maximum(abs(y[1:]), 1), True)]
        self.values = self._evaluate(self.y)

    def _coordinate(self, points: Points) -> Plain:
        m, chart = points.m, self.chart
        scaled = points.minus(chart.anchor) / m.number(chart.unit)
        plain, log = m.floats(scaled), m.log2(scaled) * _LOG_2
        if chart.whole_line:
            return np.where(log < FLOAT_REACH, np.arcsinh(plain), np.copysign(log, plain))
        return np.where(np.signbit(plain), math.nan, log)

    def _evaluate(self, y: Floats) -> Number:
        points = self.chart.points(self.m.array(y), self.m)
        return points.full(self.f(points)) + self.m.array(self.chart.log2_jacobian(y) * _LOG_2)

    def split(self, gaps: Plain) -> None:
        y = (self.y[:-1] + self.y[1:])[gaps] / 2
        order = np.argsort(joined := np.concatenate([self.y, y]))
        self.y, self.values = joined[order], self.m.concatenate([self.values, self._evaluate(y)])[order]

    def measure(self, top: Number) -> None:
        """Depths below `top`, infinite where they are unknown, and the error of drawing each gap straight."""
        m, widths = self.m, np.diff(self.y)
        depth, self.noise = m.floats(top - self.values), np.exp2(m.log2_error(self.values))
        self.depth = np.where(self.noise < np.maximum(depth, 1) / 4, np.maximum(depth, 0), math.inf)
        self.levels = np.log1p(self.depth)
        bends = abs(np.diff(np.diff(self.levels) / widths)) / (widths[1:] + widths[:-1])
        bends = np.nan_to_num(bends, posinf=0)
        self.errors = np.maximum(np.append(bends, 0), np.append(0, bends)) * widths**2 / 2

    def rough_gaps(self) -> Plain:
        level, widths = np.minimum(self.levels[1:], self.levels[:-1]), np.diff(self.y)
        rough = self.errors > 0.03 + level**2 / 500
        rough &= self.errors * np.exp(level) > 4 * np.maximum(self.noise[1:], self.noise[:-1])
        sharp = self.sharp_peaks()
        rough |= sharp[1:] | sharp[:-1] | self.cliffs(10) | (self.cliffs(800) & (widths > 1 / 16))
        return rough & (widths > 1e-12 * np.maximum(abs(self.y[1:]), 1e-3))

    def sharp_peaks(self) -> Plain:
        """The peaks that may be deep only because the grid has not yet come near their tops."""
        padded = np.pad(self.depth, 1, "edge")
        lead = np.maximum(*(np.nan_to_num(near - self.depth, posinf=0) for near in (padded[:-2], padded[2:])))
        return self.peaks() & (lead > np.maximum(self.depth / 100, 0.5))

    def cliffs(self, depth: float) -> Plain:
        """The gaps that lead from within this depth to where nothing is known, short of the far tails."""
        ends = self.depth[:-1], self.depth[1:]
        return (np.minimum(*ends) < depth) & (np.maximum(*ends) == math.inf) & (abs(self.y[1:]) < 20)

    def peaks(self) -> Plain:
        return _dips(self.depth)

    def is_mirage(self, peak: int, *, crowded: bool) -> bool:
        """Whether a peak is only the chart's own, with no hump of the density behind it.

        Each short chart between kinks has one. So has a heavy tail, beyond the anchor that it passes.
        """
        humps, bulk = (
            _dips(self.depth + self.chart.log2_jacobian(self.y) * _LOG_2),
            self.y[np.argmin(self.depth)],
        )
        if self.chart.whole_line:
            opposite = abs(self.y[peak] + bulk) < 4 < abs(bulk)
            return bool(opposite and self.depth[peak] > 5 and not humps[self.y * bulk < 0].any())
        broad = crowded and not self.chart.top and self.y[peak] > -3
        return bool(broad and self.depth[peak] > 0 and not humps[:-1][self.y[:-1] > -9].any())

    def draw(self, points: Points) -> tuple[Plain, Drawn]:
        """Which of the points lie on this chart, and the picture there."""
        chart, y, known = self.chart, self._coordinate(points), self.depth < math.inf
        gap = np.clip(np.searchsorted(self.y, y) - 1, 0, len(self.y) - 2)
        inside = known[gap] & known[gap + 1] & (self.y[0] <= y) & (y <= self.y[-1] + 1e-9)
        # Towards infinity a variance gives the tail more weight, which the depth must make up for.
        outwards = self.y - self.y[np.argmin(self.depth)]
        weight = 2 * (abs(outwards) if chart.whole_line else np.maximum(outwards, 0) * (chart.top > 0))
        levels = np.pad(np.log1p(np.maximum(self.depth - weight, 0))[known], 1, constant_values=math.inf)
        after = np.searchsorted(self.y[known], y) + 1
        depth = np.expm1(
            np.where(inside, np.interp(y, self.y, self.levels), np.minimum(levels[after - 1], levels[after]))
        )
        error = (1 + depth) * np.expm1(self.errors[gap]) + np.maximum(self.noise[gap], self.noise[gap + 1])
        log_stretch = chart.log2_jacobian(y) * _LOG_2
        rate = (1 + depth) * (np.diff(self.levels) / np.diff(self.y))[gap] + (
            np.tanh(y) if chart.whole_line else 1
        )
        slope = rate * np.exp(-log_stretch) * (-1 if chart.unit > 0 else 1)
        return y <= chart.top + 1e-9, Drawn(
            depth, *np.where(inside, [-depth - log_stretch, error, slope], math.nan)
        )


class Sketch:
    def __init__(self, f: Integrand, charts: Sequence[Chart], hints: Sequence[Exact], m: Numeric) -> None:
        hints = [min(max(hint, -1e300), 1e300) for hint in hints]
        self._strips = [_Strip(f, chart, hints, m) for chart in charts]
        for _ in range(_MOST_ROUNDS):
            top = self._highest(m)
            for strip in self._strips:
                strip.measure(top)
            if not (rough := [(s, gaps) for s in self._strips if np.any(gaps := s.rough_gaps())]):
                break
            for strip, gaps in rough:
                strip.split(gaps)
        if rough or (m.vectorised and any(strip.cliffs(10).any() for strip in self._strips)):
            raise Unresolved("the posterior's humps could not be located")
        self.blurred = any(strip.sharp_peaks().any() for strip in self._strips)
        """Whether a hump is narrower than these charts can place. Its landmark is good all the same."""
        self.top = m.fraction(top)
        """The log of the largest mass per unit of y."""
        self.landmarks = self._landmarks(lambda points: f(points) - points.m.number(self.top), m)

    def _highest(self, m: Numeric) -> Number:
        values = m.concatenate([strip.values for strip in self._strips])
        top = m.number(0)
        # Twice, since the nearest floats to huge values cannot tell them apart.
        for _ in range(2):
            sure = m.floats(values - top) - np.exp2(m.log2_error(values))
            if not np.isfinite(sure).any():
                raise Unresolved("the likelihood and the prior have no finite value anywhere")
            best = values[int(np.argmax(np.where(np.isfinite(sure), sure, -math.inf)))]
            top = m.sharp(best)
        if not m.log2_error(best) < -4:
            raise Unresolved("the likelihood is lost in rounding")
        return top

    def _landmarks(self, f: Integrand, m: Numeric) -> list[Landmark]:
        humps = [
            hump
            for strip in self._strips
            for peak in np.flatnonzero(strip.peaks() & (strip.depth < _NEGLIGIBLE_DEPTH)).tolist()
            for hump in humps_on(f, strip.chart, strip.y[max(peak - 1, 0) : peak + 2], m)
            if not strip.is_mirage(peak, crowded=len(self._strips) > _FEW_STRIPS)
        ]
        if not humps:
            raise Unresolved("the likelihood is lost in rounding")
        highest = sorted(humps, key=lambda hump: -hump[0])[:_MOST_HUMPS]
        return sorted((mark for _, mark in highest), key=lambda mark: mark.centre)

    def at(self, points: Points) -> Drawn:
        found = np.full((len(Drawn._fields), *points.shape), math.nan)
        for strip in self._strips:
            if strip.chart.ends[0] <= points.hull.high and points.hull.low <= strip.chart.ends[1]:
                found = np.where(*strip.draw(points), found)
        return Drawn(*found)
