"""A first look at an integrand, far into its tails: where it matters, and whether it diverges."""

from __future__ import annotations

import math
from collections.abc import Sequence

import attrs
import numpy as np

from steinreg.arithmetic.numeric import LARGEST_LOG2, Floats, Numeric, Plain
from steinreg.core.errors import ComputationError, Unresolved
from steinreg.core.expression import log_magnitude
from steinreg.core.family import Number
from steinreg.numerics.accuracy import Divergent, precise
from steinreg.numerics.chart import FAR_FOR_FLOATS, FLOAT_REACH, Chart
from steinreg.numerics.points import Integrand, Points

_MARGIN_BITS = 5
_FLOAT_UNDERFLOW = -900
_OVERFLOW_MAY_HIDE = 100
"""Within this y, floats that overflow may be hiding a second hump, and multiprecision takes a look."""


class LevelTail(Unresolved):
    """An integrand goes like 1/x as far as floats can tell: it diverges, unless its exponent has many digits."""


@attrs.frozen
class Survey:
    """Probes of |integrand × jacobian| along a chart, as base-2 logarithms."""

    f: Integrand
    chart: Chart
    m: Numeric
    y: Floats
    size: Floats
    bound: Floats
    decided: Plain

    @classmethod
    def take(cls, f: Integrand, chart: Chart, m: Numeric, y: Floats | None = None) -> Survey:
        if y is None and (key := ("probes", m)) in chart.nodes:
            points, y = chart.nodes[key]
        else:
            keep = y is None
            y = _probe_places(chart, m) if y is None else y
            points = probe_points(chart, m.array(y), m)
            if keep:
                chart.nodes["probes", m] = points, y
        assert y is not None
        values = points.full(f(points))
        stretch = chart.log2_jacobian(y)
        if np.any(far := abs(y) > FAR_FOR_FLOATS):
            values = m.placed(values, far, values[far] * m.abs(points.offset[far]))
            stretch = np.where(far, 0, stretch)
        stretch = stretch - log_magnitude(chart.step or 1) / math.log(2)
        size, bound = m.log2(values) + stretch, m.log2_bound(values) + stretch
        return cls(f, chart, m, y, size, bound, (m.sign(values) != 0) & (size < LARGEST_LOG2))

    @property
    def log2_widths(self) -> Plain:
        gaps = np.log2(np.diff(self.y))
        return np.maximum(np.concatenate([gaps[:1], gaps]), np.concatenate([gaps, gaps[-1:]]))

    def _outwards(self) -> list[slice]:
        """Each open end of the chart, as the probes from the main feature outwards."""
        middle = min(int(np.searchsorted(self.y, self.chart.features[0][0])), len(self.y) - 1)
        sides = [] if self.chart.step and not self.chart.whole_line else [slice(middle, None, -1)]
        return [*sides, slice(middle, None)] if self.chart.top else sides

    def check_convergence(self) -> None:
        """Raise `Divergent` if a tail is still not falling where the probes give out."""
        for side in self._outwards():
            decided = np.flatnonzero(self.decided[side])
            if len(decided) < 3:
                continue
            y, size = abs(self.y[side][decided[-3:]]), self.size[side][decided[-3:]]
            # The integral of 1/y diverges too.
            rising = size[2] + math.log2(y[2] + 1) > size[1] + math.log2(y[1] + 1) - 0.01
            if not rising or (self.bound[side][decided[-1] + 1 :] < size[2] - 1).any():
                continue
            slopes = np.diff(size) / np.diff(y)
            plainly = y[2] > 60 and slopes[0] > 0.01 and slopes[1] > slopes[0] * (1 - 1e-7)
            # Where rounding ends the probes early, a tail that falls slowly looks like 1/y.
            cut_short = slopes[1] < -1e-6 and (self.bound[side][decided[-1] + 1 :] == math.inf).any()
            if plainly if self.m.vectorised else y[2] > 12 and not cut_short:
                raise Divergent("The integral is infinite.")
            if y[0] > 60 and abs(slopes).max() < 1e-12:
                raise LevelTail("a tail does not fall off within reach")
            raise Unresolved("a tail does not fall off within reach")

    def active(self, floor: float, *, dominated: bool) -> Plain:
        """Which gaps between probes may hold more than 2^floor."""
        negligible = self.bound + self.log2_widths < floor
        if self.m.vectorised:
            negligible |= ~self.decided & (self.size == -math.inf) & (self.bound < _FLOAT_UNDERFLOW)
        wanted = ~negligible
        for side in self._outwards():
            trusted = np.flatnonzero((self.decided | negligible)[side])
            if not len(trusted) or not negligible[side][trusted[-1]]:
                raise Unresolved("a tail does not fall off within reach")
            # Noise or overflow beyond the point where the tail has died away is not mass.
            alive = np.flatnonzero((self.decided & wanted)[side])
            start = alive[-1] + 1 if len(alive) else 0
            end = start + int(np.argmax(negligible[side][start:]))
            if self.m.vectorised and not dominated:
                self._look_past_overflow(self.y[side][end:], self.bound[side][end:], floor)
            wanted[side][end:] = False
        humps = (self.size[1:-1] > np.maximum(self.bound[:-2], self.bound[2:])) & self.decided[1:-1]
        wanted[1:-1] |= humps & (self.size[1:-1] > 2 * min(floor, 0) - 200)
        return wanted[:-1] | wanted[1:]

    def _look_past_overflow(self, y: Floats, bound: Floats, floor: float) -> None:
        limit = _OVERFLOW_MAY_HIDE / (4 if self.chart.hull.step else 1)
        hidden = y[(bound == math.inf) & (abs(y) < limit)]
        if len(hidden):
            closer = Survey.take(self.f, self.chart, precise(128), hidden)
            if (closer.decided & (closer.size > floor - 8)).any():
                raise Unresolved("a tail rises again beyond the range of floats")


def survey(
    f: Integrand,
    charts: Sequence[Chart],
    m: Numeric,
    depth: int,
    *,
    dominated: bool,
    least: float = -math.inf,
) -> tuple[list[tuple[Chart, Floats, Plain]], float]:
    """For each chart its probes' y and which gaps matter, and log₂ of what may be left out.

    `dominated` says that the integrand is at most a density, so that it cannot diverge or rise again.
    `least` is log₂ of a size that the whole integral is known to reach.
    """
    surveys = [Survey.take(f, chart, m) for chart in charts]
    scale = noise = least
    for taken in surveys:
        if not dominated:
            taken.check_convergence()
        shares = np.minimum(taken.log2_widths, np.log2(abs(taken.y) + 1))
        scale = max(scale, float(np.max(taken.size + shares, initial=-math.inf, where=taken.decided)))
        near = (abs(taken.y - taken.chart.features[0][0]) < 4) & (taken.bound < math.inf)
        noise = max(noise, float(np.max(taken.bound + shares, initial=-math.inf, where=near)))
    if scale > FAR_FOR_FLOATS * 2**5:
        raise ComputationError("An integral is beyond 10^(10¹³), where sizes can no longer be compared.")
    floor = max(scale, noise) - depth - _MARGIN_BITS
    if floor == -math.inf:
        if any((taken.bound == math.inf).any() for taken in surveys):
            raise Unresolved("a formula gave no finite value")
        return [], floor
    floor = max(floor, _FLOAT_UNDERFLOW) if m.vectorised else floor
    while True:
        try:
            return [(s.chart, s.y, s.active(floor, dominated=dominated)) for s in surveys], floor + 1
        except Unresolved:
            # A slow tail may sink into noise before any depth that grows with the precision, but not before the goal.
            if m.vectorised or depth * 3 // 4 < m.goal:
                raise
            depth, floor = depth * 3 // 4, floor + depth / 4


def probe_points(chart: Chart, y: Number, m: Numeric) -> Points:
    """The chart's points; on a lattice, the lattice points next to them."""
    points = chart.points(y, m)
    if not chart.step:
        return points
    step = m.number(chart.step)
    whole = m.floor(m.abs(points.offset) / step) * step
    return points.moved(m.where(m.floats(points.offset) < 0, -whole, whole))


def _probe_places(chart: Chart, m: Numeric) -> Floats:
    reach = FLOAT_REACH if m.vectorised else FLOAT_REACH + 1
    y: Floats = chart.grid(0.25 if chart.step else 0.5, reach)
    if not m.vectorised:
        # Out to where y itself has only a few digits to spare.
        far, ladder = max(-y[0], y[-1]), []
        while (far := max(4 * far, far**1.25)) < 2.0 ** min(m.bits - 40, 750):
            ladder.append(far)
        y = np.concatenate([-np.array(ladder[::-1]), y, ladder if chart.top else []])
    if chart.step and not chart.whole_line:
        first_step = log_magnitude(chart.step) - log_magnitude(chart.unit)
        y = np.concatenate([[min(first_step, 0) - 0.5], y[y > min(first_step, 0) - 0.4]])
    return y
