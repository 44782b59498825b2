"""The ends of a density that floats cannot reach, continued as power laws with an error to match."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction

import attrs
import numpy as np

from steinreg.arithmetic.numeric import Floats, Plain
from steinreg.core.expression import Exact, is_infinite
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.numerics.points import Points

_NEAREST_TO_AN_EDGE = 2.0**-42
"""As a share of the edge's size: floats still tell such a distance to three digits."""

Sample = Callable[[Floats, Floats], tuple[Floats, Floats]]
"""From places and their errors to values and their errors."""


@attrs.frozen
class End:
    """Past t = `last`, the log-density is about `level + slope·log(t/last)`.

    t is the distance from `origin`, which is the edge of the span, or its bulk if the span has no edge there.
    """

    span: Span
    side: int
    origin: Exact
    last: float
    level: float
    level_error: float
    slope: float
    slope_error: float

    @classmethod
    def fit(
        cls,
        sample: Sample,
        span: Span,
        side: int,
        inner: float,
        outer: float,
    ) -> End:
        """For the low side (−1) or the high (1), from values between a point in the bulk and the last good one."""
        edge = span.high if side > 0 else span.low
        if is_infinite(edge):
            origin, direction, last = Fraction(inner), side, abs(outer - inner)
            stride = -1 / 2
        else:
            origin, direction = edge + side * span.step, -side
            last = max(abs(outer - float(origin)), abs(float(origin)) * _NEAREST_TO_AN_EDGE)
            stride = min(math.log(abs(inner - float(origin)) / last) / 16, 2)
        x = float(origin) + direction * last * np.exp(stride * np.arange(3))
        x = np.rint(x) - side * np.arange(3) if span.step else x
        t, (values, errors) = abs(x - float(origin)), sample(x, 0 * x)
        slopes = np.diff(values) / np.diff(np.log(t))
        doubt = (4 * abs(slopes[1] - slopes[0]) + errors[0] + errors[1]) / abs(np.log(t[1] / t[0]))
        # A light tail keeps steepening, so it is far from any power law, but it does not stop falling.
        doubt = min(doubt, max(abs(slopes[0]), 1) / 2)
        return cls(span, side, origin, *map(float, (t[0], values[0], errors[0], slopes[0], doubt)))

    @property
    def _is_far(self) -> bool:
        return is_infinite(self.span.high if self.side > 0 else self.span.low)

    @property
    def has_finite_mass(self) -> bool:
        """False only where the density is plainly a power that cannot be integrated."""
        decay = -(self.slope + 1) if self._is_far else self.slope + 1
        return bool(self.span.step and not self._is_far) or not decay + self.slope_error < 1e-6

    @property
    def tail_index(self) -> Exact:
        """The order from which moments are infinite."""
        is_power = self._is_far and math.isfinite(self.slope)
        return Fraction(f"{-self.slope - 1:.6g}") if is_power else math.inf

    def _distance(self, points: Points) -> Number:
        return points.minus(self.origin) * (self.side if self._is_far else -self.side)

    def lies_beyond(self, points: Points) -> Plain:
        m, t = points.m, self._distance(points)
        if self._is_far:
            return m.floats(t) > self.last
        return (m.floats(t) < self.last) & (m.sign(t) >= 0)

    def log_density(self, points: Points) -> Number:
        m = points.m
        growth = m.log(self._distance(points)) - m.log(m.number(self.last))
        log2_error = np.logaddexp2(np.log2(self.level_error), np.log2(self.slope_error) + m.log2(growth))
        return m.widen(growth * m.number(self.slope) + m.number(self.level), log2_error)

    def log_slope(self, points: Points) -> Number:
        m = points.m
        return m.widen(m.number(self.slope), np.log2(self.slope_error)) / points.minus(self.origin)
