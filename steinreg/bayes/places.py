"""Single values of a parameter, exact or computed, and the solving of equations for them."""

from __future__ import annotations

import math

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.expression import Exact, rational
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.numerics.chart import Chart
from steinreg.numerics.panels import Place
from steinreg.numerics.points import Integrand, Points
from steinreg.numerics.roots import Bracket, polish

_FULL_WIDTH = math.asinh(1)
_FLOAT_ROOT_BITS = 50


def nearest_exact(point: Points) -> Exact:
    """The point without its error."""
    return point.hull.low if point.hull.is_atom else point.anchor + point.m.fraction(point.offset)


def solve(f: Integrand, low: Exact, high: Exact, values: tuple[Number, Number], m: Numeric) -> Points:
    """The root, with its error, between two points at which f has these values of opposite signs."""
    chart = Chart(Span(low, high), low, rational(high - low), True, math.inf, (), 0)
    share, log2_slope = (
        float(m.floats(values[0] / (values[0] - values[1]))),
        float(m.log2(values[1] - values[0])),
    )
    if not 0 < share < 1 or not math.isfinite(log2_slope):
        share, log2_slope = 0.5, 0.0
    rising = bool(m.sign_or_overflow(values[0]) < 0 or m.sign_or_overflow(values[1]) > 0)
    bracket = Bracket(0.0, _FULL_WIDTH, rising, math.asinh(min(max(share, 1e-9), 1 - 1e-9)), log2_slope, 0.0)
    y, log2_error = polish(f, chart, bracket, m, _FLOAT_ROOT_BITS if m.vectorised else m.bits - 4)

    def sign_at(place: Place) -> int:
        if not 0 < place < _FULL_WIDTH:
            return 1 if place > 0 else -1
        return int(m.sign_or_overflow(f(chart.points(m.sharp(m.number(place)), m)))) * (1 if rising else -1)

    # The secant's own estimate can mislead where f is far from straight, so the signs around the root decide.
    exponent = math.ceil(min(max(log2_error, 2 - m.bits), 0)) + 1
    while sign_at(y - (reach := type(y)(2) ** exponent)) >= 0 or sign_at(y + reach) <= 0:
        exponent += 2 if exponent < log2_error + 8 else max(-exponent // 4, 2)
    return chart.points(m.widen(m.number(y), exponent), m)
