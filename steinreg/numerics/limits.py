"""The limit of a function at an edge or at infinity, from its values ever farther along a chart."""

from __future__ import annotations

import math

import numpy as np

from steinreg.arithmetic.numeric import Floats, Numeric
from steinreg.core.errors import Unresolved
from steinreg.core.expression import Exact, is_infinite, log_magnitude
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.numerics.accuracy import Divergent
from steinreg.numerics.points import Integrand, Points

_SLOW_CONVERGENCE_BITS = 4
"""How far the rest of the way may exceed a last step that is lost in the noise."""


def limit(f: Integrand, knot: Exact, side: Span, m: Numeric) -> Number:
    """The limit of f at a finite end of the interval `side`. Raises `Divergent` if |f| grows without bound."""
    y, points = approach(knot, side, m)
    return limit_along(y, points.full(f(points)), m)


def approach(knot: Exact, side: Span, m: Numeric) -> tuple[Floats, Points]:
    """Three points ever closer to a finite end of `side`, with their y for `limit_along`."""
    closest = 600.0 if m.vectorised else 2.0 ** min(max(m.bits - m.goal - 12, 16), 60)
    y = closest * np.array([0.36, 0.6, 1])
    length = 0 if is_infinite(side.low) or is_infinite(side.high) else log_magnitude(side.high - side.low)
    return y, Points(m, knot, m.exp(m.array(min(length, 0) - y)) * (1 if knot == side.low else -1), side)


def limit_along(y: Floats, values: Number, m: Numeric) -> Number:
    """The limit as y grows, given at least three values at increasing y > 0.

    A power of x is exponential in y, and a power of log x is a power of y. So the change per unit of log y
    dies away at least exponentially in log y if there is a limit.
    """
    if not np.all(m.log2_bound(values) < math.inf):
        raise Unresolved("a formula gave no finite value next to an edge")
    steps = values[-2:] - values[-3:-1]
    if not m.sign(steps[1]):
        since_halfway = values[-1] - values[min(int(np.searchsorted(y, y[-1] / 2)), len(y) - 2)]
        rest = min(m.log2(since_halfway), m.log2_bound(steps[1]) + _SLOW_CONVERGENCE_BITS)
        return m.widen(values[-1], rest)
    widths = np.diff(np.log(y[-3:]))
    rates = m.log2_bound(steps) - np.log2(widths)
    decay = (rates[0] - rates[1]) * math.log(2) / widths.mean()
    if decay > 0.05:
        return m.widen(values[-1], rates[1] - math.log2(decay) + 1)
    if _grows_for_good(y[-3:], values[-3:], m):
        raise Divergent("The function is unbounded.")
    raise Unresolved("a limit is not approached within reach")


def _grows_for_good(y: Floats, values: Number, m: Numeric) -> bool:
    if not m.vectorised:
        return bool(y[-1] > 12)
    # Floats do not reach far enough to trust anything slower than a power of x.
    slopes = np.diff(m.log2(values)) / np.diff(y)
    about_to_overflow = m.log2(values[-1]) > 200 and slopes[1] > slopes[0] * 1.05
    return bool((y[-1] > 60 or about_to_overflow) and slopes[0] > 0.01 and slopes[1] > slopes[0] * 0.99)
