"""A rough picture of a posterior from few values: where its humps are, and how far below them the rest lies.

Depths are drawn on the scale log(1 + depth), on which a hump is a dip however narrow it is, and tails are tame.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from steinreg.arithmetic.numeric import Floats, Numeric, Plain
from steinreg.core.errors import Unresolved
from steinreg.core.expression import Exact
from steinreg.core.family import Number
from steinreg.laws.landmarks import humps_on
from steinreg.numerics.chart import Chart, Landmark
from steinreg.numerics.points import Integrand, Points

_FIRST_STEP = 0.5
_MOST_ROUNDS = 80
_MOST_HUMPS = 200
_NEGLIGIBLE_DEPTH = 3000
_SHALLOW = 60
_LOG_2 = math.log(2)


class _Strip:
    """The log of the mass per unit of y, at sorted places along one chart."""

    def __init__(self, f: Integrand, chart: Chart, hints: Sequence[Exact], m: Numeric) -> None:
        self.f, self.chart, self.m = f, chart, m
        hinted = self.coordinate(
            np.array([float(min(max(x, -1e300), 1e300)) for x in hints]) - float(chart.anchor)
        )
        self.y = np.unique(
            np.concatenate([chart.grid(_FIRST_STEP), hinted[(abs(hinted) < 690) & (hinted < chart.top)]])
        )
        self.values = self._at(self.y)

    def coordinate(self, offsets: Plain) -> Plain:
        scaled = offsets / float(self.chart.unit)
        return np.arcsinh(scaled) if self.chart.whole_line else np.log(scaled)

    def _at(self, y: Floats) -> Number:
        points = self.chart.points(self.m.array(y), self.m)
        return points.full(self.f(points)) + self.m.array(self.chart.log2_jacobian(y) * _LOG_2)

    def add(self, y: Floats) -> None:
        order = np.argsort(joined := np.concatenate([self.y, y]))
        self.y, self.values = joined[order], self.m.concatenate([self.values, self._at(y)])[order]

    def measure(self, top: Number) -> None:
        """Depths below `top`, infinite where they are unknown, and the error of drawing each gap straight."""
        m, widths = self.m, np.diff(self.y)
        depth, self.noise = m.floats(top - self.values), np.exp2(m.log2_error(self.values))
        self.depth = np.where(self.noise < np.maximum(depth, 1) / 4, np.maximum(depth, 0), math.inf)
        self.levels = np.log1p(self.depth)
        bends = np.nan_to_num(
            abs(np.diff(np.diff(self.levels) / widths)) / (widths[1:] + widths[:-1]), posinf=0
        )
        self.errors = np.maximum(np.append(bends, 0), np.append(0, bends)) * widths**2 / 2

    def rough_gaps(self) -> Plain:
        depth, level = self.depth, np.minimum(self.levels[1:], self.levels[:-1])
        rough = self.errors > 0.03 + level**2 / 500
        rough &= self.errors * np.exp(level) > 4 * np.maximum(self.noise[1:], self.noise[:-1])
        # A hump may be deep only because the grid has not yet come near it.
        peaks = self.peaks()
        lead = np.maximum(
            *(np.nan_to_num(depth[near] - depth[peaks], posinf=0) for near in self._beside(peaks))
        )
        sharp = np.isin(np.arange(len(depth)), peaks[lead > np.maximum(depth[peaks] / 100, 0.5)])
        rough |= sharp[1:] | sharp[:-1]
        rough |= self._cliffs()
        return rough & (np.diff(self.y) > 1e-12 * np.maximum(abs(self.y[1:]), 1e-3))

    def _beside(self, indices: Plain) -> tuple[Plain, Plain]:
        return np.maximum(indices - 1, 0), np.minimum(indices + 1, len(self.y) - 1)

    def _cliffs(self) -> Plain:
        """The gaps that lead from where there is mass to where nothing is known, short of the far tails."""
        first, second = self.depth[:-1], self.depth[1:]
        return (
            (np.minimum(first, second) < _SHALLOW)
            & (np.maximum(first, second) == math.inf)
            & (abs(self.y[1:]) < 20)
        )

    def peaks(self) -> Plain:
        padded = np.concatenate([[math.inf], self.depth, [math.inf]])
        return np.flatnonzero((self.depth <= padded[:-2]) & (self.depth < padded[2:]))


class Sketch:
    def __init__(self, f: Integrand, charts: Sequence[Chart], hints: Sequence[Exact], m: Numeric) -> None:
        self._strips = [_Strip(f, chart, hints, m) for chart in charts]
        for _ in range(_MOST_ROUNDS):
            top = self._highest(m)
            for strip in self._strips:
                strip.measure(top)
            if not (rough := [(s, gaps) for s in self._strips if np.any(gaps := s.rough_gaps())]):
                break
            for strip, gaps in rough:
                strip.add((strip.y[:-1] + strip.y[1:])[gaps] / 2)
        if rough or (m.vectorised and any(strip._cliffs().any() for strip in self._strips)):
            raise Unresolved("the posterior's humps could not be located")
        self.top = m.fraction(top)
        """The log of the largest mass per unit of y."""
        found = [
            hump
            for strip in self._strips
            for peak in strip.peaks()
            if strip.depth[peak] < _NEGLIGIBLE_DEPTH or strip.noise[peak] > 1
            for hump in humps_on(
                lambda p: f(p) - p.m.number(self.top), strip.chart, strip.y[max(peak - 1, 0) : peak + 2], m
            )
        ]
        found.sort(key=lambda hump: -hump[0])
        self.landmarks: list[Landmark] = sorted(
            (mark for _, mark in found[:_MOST_HUMPS]), key=lambda mark: mark.centre
        )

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

    def at(self, points: Points) -> tuple[Plain, Plain, Plain, Plain]:
        """In plain floats: the depth; the log-density less `top`, with its error; and the slope of that."""
        m, hull = points.m, points.hull
        found = np.full((4, *points.shape), math.nan)
        for strip in self._strips:
            chart = strip.chart
            if chart.ends[0] <= hull.high and hull.low <= chart.ends[1]:
                offsets = m.floats(points.minus(chart.anchor))
                y = strip.coordinate(offsets)
                gap = np.clip(np.searchsorted(strip.y, y) - 1, 0, len(strip.y) - 2)
                depth = np.expm1(np.interp(y, strip.y, strip.levels))
                error = (1 + depth) * np.expm1(strip.errors[gap]) + np.maximum(
                    strip.noise[gap], strip.noise[gap + 1]
                )
                error = np.where((strip.y[0] <= y) & (y <= strip.y[-1] + 1e-9), error, math.inf)
                log_stretch = chart.log2_jacobian(y) * _LOG_2
                rate = -(1 + depth) * (np.diff(strip.levels) / np.diff(strip.y))[gap]
                rate -= np.tanh(y) if chart.whole_line else 1
                slope = rate * np.exp(-log_stretch) * (1 if chart.unit > 0 else -1)
                found = np.where(y <= chart.top + 1e-9, [depth, -depth - log_stretch, error, slope], found)
        return found[0], found[1], found[2], found[3]
