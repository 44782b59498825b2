"""A costly factor as Chebyshev series on panels, each fitted when a point first falls on it.

The log-likelihood of many observations is so smooth that a few dozen values give it wherever the posterior has
mass. Floats find out how wide a panel may be, so that the costly values are spent only on panels that pass.
"""

from __future__ import annotations

import math
from bisect import insort
from collections.abc import Sequence
from contextlib import suppress

import attrs
import numpy as np

from steinreg.arithmetic.doubled import DOUBLED, carried
from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.bayes.factor import Factor
from steinreg.core.errors import ComputationError, Unresolved
from steinreg.core.expression import rational
from steinreg.core.family import Number
from steinreg.laws.cells import spans_of
from steinreg.numerics.accuracy import FLOATS, escalate, precise
from steinreg.numerics.chart import Cell, Chart, Landmark
from steinreg.numerics.points import Integrand, Points
from steinreg.numerics.rules import clenshaw_curtis_of_order

_FLOAT_ORDER = 16
_FLOAT_BITS = 46
_LAST_COEFFICIENTS = 3
_MOST_FITS = 600
_NARROWEST = 2.0**-44
_NARROW = 1 / 64
_NOISE_SPREAD = 24
_FEW_HUMPS = 10
_WIDENING = math.log(32)
"""Charts are laid for humps this much wider than the true ones, so that they are nearly straight across them."""


@attrs.frozen
class _Panel:
    low: float
    high: float
    coefficients: Number
    """Of the values in the first row, and of their derivative in y in the second."""
    log2_error: float


def through(other: Numeric, f: Integrand, points: Points) -> Number:
    """f at the points, worked out in another arithmetic."""
    there = Points(other, points.anchor, carried(points.offset, points.m, other), points.hull)
    return carried(there.full(f(there)), other, points.m)


def within_pairs(m: Numeric) -> bool:
    """Whether a table fitted in pairs of floats is worth trying for a computation in this arithmetic."""
    return m.bits <= 128 or (m.goal <= 64 and m.bits <= 192)


class Table:
    """The log of a factor less a constant, and its slope."""

    def __init__(self, factor: Factor, landmarks: Sequence[Landmark]) -> None:
        self.factor = factor
        marks = [Landmark(mark.centre, mark.log_width + _WIDENING) for mark in landmarks]
        self._charts = [chart for span in spans_of([factor.support]) for chart in Cell(span, marks).charts]
        self._pieces: dict[tuple[Chart, Numeric], _Pieces] = {}
        self.base = escalate(lambda m: _rough_value(factor, landmarks, m), factor.own_digits)

    def at(self, points: Points, wanted: Plain, slight: Plain) -> tuple[Number, Number, Plain]:
        """Values and slopes, and which of the points have them: the wanted ones, and any on the same panels.

        At the `slight` ones there is so little mass that a costly value is worth no more than floats.
        """
        kept = points.memo.get(self)
        if kept is None or np.any(wanted & ~kept[2]):
            kept = points.memo[self] = self._look_up(points, wanted & ~slight, self._fitted_in(points.m))
            if np.any(wanted & ~kept[2] & slight):
                *rough, known = self._look_up(points, wanted & slight, FLOATS)
                values, slopes = (points.m.where(kept[2], *pair) for pair in zip(kept, rough, strict=False))
                kept = points.memo[self] = values, slopes, kept[2] | known
        return kept

    def _fitted_in(self, m: Numeric) -> Numeric:
        """A long sum loses too many digits in floats to be worth a table there; a value from a law does not."""
        if m.bits == FLOATS.bits and not self.factor.differentiable:
            return FLOATS
        return DOUBLED if within_pairs(m) else precise(-(-m.bits // 64) * 64 + 32)

    def _look_up(self, points: Points, wanted: Plain, fine: Numeric) -> tuple[Number, Number, Plain]:
        m, hull = points.m, points.hull
        values = slopes = points.full(math.nan)
        found = np.zeros(points.shape, bool)
        for chart in self._charts:
            if chart.ends[0] <= hull.high and hull.low <= chart.ends[1]:
                pieces = self._pieces.setdefault((chart, fine), _Pieces(self, chart, fine))
                y = chart.coordinate(points)
                places = np.where(
                    found | ~(m.floats(y) <= chart.top + 1e-9), math.nan, np.minimum(m.floats(y), chart.top)
                )
                pieces.cover(places[wanted & np.isfinite(places)])
                rows = pieces.rows(places)
                if np.any(here := rows >= 0):
                    value, rate = pieces.evaluate(rows[here], y[here], m)
                    part = Points(m, chart.anchor, points[here].minus(chart.anchor), hull)
                    slope = rate / chart.jacobian(y[here], part) * (1 if chart.unit > 0 else -1)
                    values, slopes = m.placed(values, here, value), m.placed(slopes, here, slope)
                    found |= here
        return values, slopes, found


def _rough_value(factor: Factor, landmarks: Sequence[Landmark], m: Numeric) -> int:
    """About the log of the factor at the highest hump. Taking it out leaves floats more digits."""
    logs = [m.number(factor.log(Points.at(rational(mark.centre), m))) for mark in landmarks[:_FEW_HUMPS]]
    return max((round(m.fraction(log)) for log in logs if m.log2_bound(log) < math.inf), default=0)


class _Pieces:
    """The panels along one chart, fitted in one arithmetic."""

    def __init__(self, table: Table, chart: Chart, fine: Numeric) -> None:
        self.table, self.chart, self.fine = table, chart, fine
        self.panels: list[_Panel] = []
        self._tried: dict[tuple[float, float], bool] = {}
        self._in_arithmetic: dict[Numeric, tuple[int, Number, Number, Number]] = {}

    def rows(self, places: Plain) -> Plain:
        """The panel of each place; −1 if there is none yet."""
        lows = np.array([panel.low for panel in self.panels] + [math.nan])
        rows = np.searchsorted([panel.high for panel in self.panels], places)
        return np.where(lows[rows] <= places, rows, -1)

    def cover(self, places: Plain) -> None:
        """Fit panels over the places, except where this arithmetic gives the factor no value."""
        places = places[self.rows(places) < 0]
        while len(places):
            place = float(places[0])
            low, high = _first_panel(place, self.chart.top)
            while self._is_too_wide(low, high):
                middle = (low + high) / 2
                low, high = (low, middle) if place <= middle else (middle, high)
            places = places[(places < low) | (places > high)]

    def _is_too_wide(self, low: float, high: float) -> bool:
        if (low, high) not in self._tried:
            if len(self._tried) > _MOST_FITS:
                failure = Unresolved if self.fine.vectorised else ComputationError
                raise failure("the likelihood is too rough to tabulate")
            done = any(self._fit(low, high, order) for order in self._orders(low, high))
            self._tried[low, high] = not done and high - low > _NARROWEST * max(abs(high), 1)
        return self._tried[low, high]

    def _series(self, low: float, high: float, order: int, m: Numeric) -> tuple[Number, Number]:
        """The values at the nodes, and the Chebyshev coefficients of those less the middle one."""
        rule = clenshaw_curtis_of_order(order, m)
        if (key := (rule, low, high)) not in self.chart.nodes:
            y = rule.nodes * m.number((high - low) / 2) + m.number((high + low) / 2)
            points = self.chart.points(y, m)
            self.chart.nodes[key] = points, self._values(points, low, high)
        values = self.chart.nodes[key][1]
        return values, rule.coefficients(m.reshape(values - m.sharp(values[order // 2]), (1, -1)))[0]

    def _values(self, points: Points, low: float, high: float) -> Number:
        """Pairs of floats lack some special functions. Where plain floats do better, multiprecision stands in."""
        m, values = points.m, points.full(math.nan)
        with suppress(Unresolved):
            values = points.full(self.table.factor.log(points))
        if m is not DOUBLED or _known(values, m).any():
            return values
        if not _known(self._series(low, high, _FLOAT_ORDER, FLOATS)[0], FLOATS).all():
            return values
        return through(precise(m.bits + 26, m.depth_bits), self.table.factor.log, points)

    def _orders(self, low: float, high: float) -> list[int]:
        """The orders to try for the finer arithmetic's noise; none if floats show that the panel is too wide."""
        values, series = self._series(low, high, _FLOAT_ORDER, FLOATS)
        above_noise = FLOATS.log2(series) - FLOATS.log2_error(values).max() + 1
        needed, gained = _FLOAT_ORDER, _FLOAT_BITS
        if np.any(above_noise > 0):
            needed = int(np.flatnonzero(above_noise > 0)[-1]) + 2
            gained = max(above_noise.max(), _FLOAT_BITS // 3)
        if needed > _FLOAT_ORDER + 1:
            return []
        if self.fine is FLOATS:
            return [_FLOAT_ORDER]
        # A slower decay may lie just beneath the noise of floats, so a low order gets a second chance.
        growth = 1 + (min(self.fine.bits, self.fine.depth_bits + 8) - FLOATS.bits) / gained
        return sorted(
            {4 * math.ceil(n * growth / 4) for n in (max(needed, 6), max(needed, _FLOAT_ORDER - 2))}
        )

    def _fit(self, low: float, high: float, order: int) -> bool:
        """Whether the panel is done with: fitted, or given up for want of values."""
        m = self.fine
        values, series = self._series(low, high, order, m)
        errors, narrow = m.log2_error(values), high - low < _NARROW * max(abs(high), 4)
        if not (known := _known(values, m)).all():
            return narrow or not known.any()
        noise, rest = float(errors.max()), float(m.log2(series[-_LAST_COEFFICIENTS:]).max())
        # The noisiest value spoils the whole panel.
        if not narrow and noise > max(float(errors[[0, -1]].min()) + _NOISE_SPREAD, -m.depth_bits):
            return False
        if rest > max(noise + 1, -m.depth_bits - 4):
            return False
        middle = m.sharp(values[order // 2])
        series = m.sharp(m.concatenate([series[0] + (middle - m.number(self.table.base)), series[1:]]))
        rates = m.sharp(_derivative(series, order, m) / m.number((high - low) / 2))
        both = m.rearrange(lambda *rows: np.stack(rows), series, rates)
        # Interpolation magnifies the errors of the values by Lebesgue's constant, which is below 4.
        insort(self.panels, _Panel(low, high, both, max(noise, rest) + 2), key=lambda panel: panel.low)
        return True

    def _arrays(self, m: Numeric) -> tuple[Number, Number, Number]:
        """All the coefficients padded to one order, and the panels' middles and half-widths."""
        if self._in_arithmetic.get(m, (0,))[0] != len(self.panels):
            fine, ends = self.fine, np.array([(panel.low, panel.high) for panel in self.panels])
            longest = max(fine.shape(panel.coefficients)[1] for panel in self.panels)
            padded = [
                fine.concatenate(
                    [p.coefficients, fine.broadcast(0, (2, longest - fine.shape(p.coefficients)[1]))]
                )
                for p in self.panels
            ]
            series = fine.rearrange(lambda *rows: np.stack(rows), *padded)
            if fine.vectorised:
                series = carried(series, fine, m)
            self._in_arithmetic[m] = (
                len(ends),
                series,
                m.array(ends.mean(1)),
                m.array(np.diff(ends)[:, 0] / 2),
            )
        return self._in_arithmetic[m][1:]

    def evaluate(self, rows: Plain, y: Number, m: Numeric) -> tuple[Number, Number]:
        """The values, and their derivatives in y."""
        series, middles, halves = self._arrays(m)
        order = m.shape(series)[2] - 1
        basis = m.chebyshev((y - middles[rows]) / halves[rows], order + 1)
        value, rate = (m.transform_each(series[:, kind], rows, basis) for kind in (0, 1))
        error = np.array([panel.log2_error for panel in self.panels])[rows]
        # Markov's inequality bounds the derivative of a polynomial by its size.
        markov = 2 * math.log2(order) - m.log2(halves)[rows]
        bend = m.log2(series[:, 1, 1:]).max(1)[rows] + 3 - m.log2(halves)[rows]
        value = m.widen(value, np.logaddexp2(error, m.log2_bound(rate) + m.log2_error(y)))
        return value, m.widen(rate, np.logaddexp2(error + markov, bend + m.log2_error(y)))


def _known(values: Number, m: Numeric) -> Plain:
    return m.log2_error(values) < math.inf


def _first_panel(place: float, top: float) -> tuple[float, float]:
    """(−1, 1), or else the octave that holds the place."""
    if abs(place) <= 1:
        return -1, min(1, top)
    far = math.copysign(2.0 ** math.ceil(math.log2(abs(place))), place)
    return min(far / 2, far), max(far / 2, far)


def _derivative(series: Number, order: int, m: Numeric) -> Number:
    """The Chebyshev coefficients of the derivative: sums of 2k·cₖ over the later k of the other parity."""
    k = np.arange(order + 1)
    matrix = (
        ((k[None, :] > k[:, None]) & ((k[None, :] + k[:, None]) % 2 == 1))
        * k
        * np.where(k, 2.0, 1.0)[:, None]
    )
    return m.sum(m.array(matrix) * series)
