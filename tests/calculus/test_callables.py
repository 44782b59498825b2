import functools
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scipy import special, stats

import steinreg as sr
from helpers import assert_digits, mp
from steinreg.calculus.callables import adapt
from steinreg.core.support import Span
from steinreg.numerics.accuracy import FLOATS, settle, working
from steinreg.numerics.points import Points


def settled(compute, digits):
    return settle(compute, digits, lambda: 2)


def bump(x):
    if x < 0:
        return 0
    return math.exp(-1 / x) if x < 2 else x


def guarded(x):
    if x <= 0:
        raise ValueError("x must be positive")
    return math.log(x)


SMOOTH_AT_THE_POINT = [
    (lambda x: x**2 - 0.1 * x, lambda x: x**2 - x / 10),
    (np.sin, mp.sin),
    (math.exp, mp.exp),
    (mpmath.exp, mp.exp),
    (mp.cos, mp.cos),
    (abs, abs),
    ("sqrt(x) + pi", lambda x: mp.sqrt(x) + mp.pi),
    (lambda x: max(x, 0) ** 1.5, lambda x: x * mp.sqrt(x)),
    (lambda x: math.exp(-x * x / 2) / math.sqrt(2 * math.pi), mp.npdf),
    (
        lambda x: mpmath.sqrt(2) * mpmath.pi * x + mpmath.mpf("0.1") * x,
        lambda x: (2 ** mp.mpf(0.5) * mp.pi + mp.mpf(1) / 10) * x,
    ),
    (lambda x: np.where(x > 1, 0, np.tanh(x)), mp.tanh),
    (lambda x: ((x > 0) & (x < 1)).astype(float) * x, lambda x: x),
    (lambda x: float(0 < x <= 1) * x ** Fraction(1, 3), mp.cbrt),
    (lambda x: np.polyval([1, 2, 3], x), lambda x: x * x + 2 * x + 3),
    (lambda x: np.clip(np.asarray(x, dtype=float), 0, 1), lambda x: x),
    (lambda x: np.sum(np.array([1, 2]) * x), lambda x: 3 * x),
    (functools.partial(math.pow, 2), lambda x: 2**x),
    (lambda x: mpmath.besselj(0, x), lambda x: mp.besselj(0, x)),
    (special.expit, lambda x: 1 / (1 + mp.exp(-x))),
    (lambda x: math.gamma(x - 2) + math.lgamma(x - 1), lambda x: mp.gamma(x - 2) + mp.log(-mp.gamma(x - 1))),
    (bump, lambda x: mp.exp(-1 / x)),
    (guarded, mp.log),
    *[
        (getattr(math, n), getattr(mp, n))
        for n in ["erf", "erfc", "tan", "asin", "acos", "cosh", "asinh", "atanh", "log10"]
    ],
]


@pytest.mark.parametrize(("given", "meant"), SMOOTH_AT_THE_POINT)
@pytest.mark.parametrize("digits", [12, 40])
def test_values_and_slopes_at_any_precision(given, meant, digits):
    f, x = adapt(given), Fraction(7, 10)
    assert_digits(settled(lambda m: f(m.number(x), m), digits), meant(mp.mpf("0.7")), digits)
    assert_digits(
        settled(lambda m: m.derivative(f, m.number(x)), digits), mp.diff(meant, mp.mpf("0.7")), digits
    )


@pytest.mark.parametrize(
    ("given", "breaks"),
    [
        (lambda x: x <= 0.1, [Fraction(1, 10)]),
        (lambda x: abs(x - 1) < 2, [-1, 1, 3]),
        (lambda x: min(x * x, 4), [-2, 2]),
        (bump, [0, 2]),
        (np.sin, []),
    ],
)
def test_breaks_are_found_exactly(given, breaks):
    assert adapt(given).breaks == breaks


@pytest.mark.parametrize(
    "given",
    [
        lambda k: k <= 3,
        lambda k: k / 10 == 0.3,
        lambda k: k % 3 == 1,
        lambda k: (-1) ** k * (k // 2),
        lambda k: k in {2, 5},
        lambda k: [4, 1, 5, 9, 2, 6, 5][k],
        lambda k: k & 1,
    ],
)
def test_ties_on_a_lattice_are_decided_exactly(given):
    with working():
        found = adapt(given).at(Points.along(Span(0, 6, 1), FLOATS))
        assert FLOATS.floats(found) == pytest.approx([float(given(k)) for k in range(7)], abs=1e-14)
        assert (FLOATS.log2_error(found) < -40).all()


@pytest.mark.parametrize("given", [lambda x: x * (1 / 3), special.j0, stats.norm.cdf])
def test_floats_are_refused_beyond_their_digits(given):
    f = adapt(given)
    assert_digits(settled(lambda m: f(m.number(2), m), 12), given(2.0), 12)
    with pytest.raises(sr.ComputationError):
        settled(lambda m: f(m.number(2), m), 20)
    with pytest.raises(sr.ComputationError, match="gives at most"):
        f.require(20)


def test_code_that_treats_floats_differently_is_run_on_floats():
    f = adapt(lambda x: x + 1 if type(x).__name__ == "float" else x)
    assert settled(lambda m: f(m.number(2.5), m), 5) == 3.5


def test_libraries_are_left_alone():
    before = mpmath.mp.prec, math.exp, bump.__globals__["math"]
    settled(lambda m: adapt(lambda x: mpmath.erfi(bump(x)))(m.number(1), m), 50)
    assert (mpmath.mp.prec, math.exp, bump.__globals__["math"]) == before


@pytest.mark.parametrize("given", [None, [1], "x + y", lambda x, y: x, lambda x: "one", lambda x: [x, x]])
def test_what_is_not_a_function_of_one_number(given):
    with pytest.raises(sr.InputError):
        settled(lambda m: adapt(given)(m.number(1), m), 5)
