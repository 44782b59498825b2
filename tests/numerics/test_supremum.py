import math

import pytest

from helpers import assert_digits, mp
from steinreg.core.support import Span
from steinreg.numerics.accuracy import settle
from steinreg.numerics.chart import Cell, Landmark
from steinreg.numerics.limits import limit
from steinreg.numerics.supremum import supremum

LINE, RAY, UNIT = Span(-math.inf, math.inf), Span(0, math.inf), Span(0, 1)
COUNTS = Span(0, math.inf, 1)

CASES = {
    "a smooth peak": (RAY, lambda x, m: x**3 * m.exp(-x), 27 * mp.exp(-3)),
    "a peak at a kink": (LINE, lambda x, m: m.exp(-m.abs(x - m.pi)) / 3, mp.mpf(1) / 3),
    "a flat peak": (LINE, lambda x, m: m.pi / (1 + (x - 1) ** 6), mp.pi),
    "the higher of two": (UNIT, lambda x, m: m.sin(10 * x) + x / 1000, None),
    "a peak where two charts meet": (UNIT, lambda x, m: m.pi - m.square(32 * x - 15), mp.pi),
    "a negative peak": (LINE, lambda x, m: -m.pi - m.square(x - 7), -mp.pi),
    "beyond floats": (LINE, lambda x, m: m.exp(2000 - m.square(x - 1)), mp.exp(2000)),
    "a limit at infinity": (LINE, lambda x, m: m.atan(x), mp.pi / 2),
    "a limit at an edge": (UNIT, lambda x, m: m.pi * m.sin(x) / x, mp.pi),
    "a limit like 1/log": (RAY, lambda x, m: m.pi - 1 / m.log(2 + x), mp.pi),
    "a limit that cancels": (RAY, lambda x, m: (m.sqrt(x * x + x) - x) * m.pi, mp.pi / 2),
    "a constant": (LINE, lambda x, m: m.pi, mp.pi),
    "a pole": (UNIT, lambda x, m: 1 / m.sqrt(x), mp.inf),
    "slow growth": (RAY, lambda x, m: m.log1p(x), mp.inf),
    "growth behind a peak": (RAY, lambda x, m: 5000 * m.exp(-x) + m.log1p(x), mp.inf),
    "fast growth": (LINE, lambda x, m: m.exp(m.square(x)), mp.inf),
    "a peak between lattice points": (
        COUNTS,
        lambda x, m: x * m.exp(-x / 1000.5),
        1001 * mp.exp(-1001 / mp.mpf(1000.5)),
    ),
    "the first lattice point": (COUNTS, lambda x, m: m.pi / (1 + x), mp.pi),
    "the last lattice point": (Span(0, 10**6, 1), lambda x, m: m.sqrt(x + 1), mp.sqrt(10**6 + 1)),
    "a limit on a lattice": (COUNTS, lambda x, m: m.atan(x), mp.pi / 2),
    "growth on a lattice": (COUNTS, lambda x, m: x, mp.inf),
}


@pytest.mark.parametrize("digits", [12, 30])
@pytest.mark.parametrize("case", CASES)
def test_supremum(case, digits):
    span, f, want = CASES[case]
    if want is None:
        at = (mp.acos(mp.mpf(-1) / 10000) + 2 * mp.pi) / 10
        want = mp.sin(10 * at) + at / 1000
    cells = [Cell(span, [Landmark(1, 0.0)])]
    got = settle(lambda m: supremum(lambda points: f(points.x, points.m), cells, m), digits, lambda: 4)
    assert_digits(got, want, digits)


@pytest.mark.parametrize(
    ("f", "want"),
    [
        (lambda x, m: m.expm1(3 * x) / x, 3),
        (lambda x, m: m.pi + m.power(x, m.number(1) / 1000), mp.pi),
        (lambda x, m: -m.log(x), mp.inf),
    ],
)
def test_limit(f, want):
    got = settle(lambda m: limit(lambda points: f(points.x, m), 0, RAY, m), 12, lambda: 4)
    assert_digits(got, want, 12)
