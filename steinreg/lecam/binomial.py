"""The upper tail of a binomial count, for any number of trials, continued to real thresholds."""

from __future__ import annotations

import math
from fractions import Fraction

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import TooSlow
from steinreg.core.expression import log_magnitude
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.numerics.chart import Cell, Landmark
from steinreg.numerics.integrate import integrate
from steinreg.numerics.points import Points


def at_least(count: int | Fraction, n: int, chance: Number, m: Numeric) -> Number:
    """Pr(at least `count` successes in n trials): the chance that beta(count, n + 1 − count) is below `chance`."""
    if m.log2_bound(chance) == -math.inf:
        return 0
    try:
        return m.beta_lower(m.number(count), m.number(n + 1 - count), chance, 1 - chance)
    except TooSlow:
        return _by_quadrature(Fraction(count), n + 1 - Fraction(count), chance, m)


def _by_quadrature(a: Fraction, b: Fraction, chance: Number, m: Numeric) -> Number:
    """Near the mean of a very long count, where the continued fraction is slow."""
    top = m.fraction(chance)

    def log_density(x: Number, m: Numeric) -> Number:
        first, second = m.number(a), m.number(b)
        return (first - 1) * m.log(x) + (second - 1) * m.log1p(-x) - m.log_beta(first, second)

    def density(points: Points) -> Number:
        return points.m.exp(log_density(points.x, points.m))

    hump = Landmark(a / (a + b), log_magnitude(a * b / (a + b) ** 3) / 2)
    tail = integrate(density, [Cell(Span(0, top), [hump])], m, dominated=True)
    return m.widen(tail, m.log2_bound(m.exp(log_density(chance, m))) + m.log2_error(chance))
