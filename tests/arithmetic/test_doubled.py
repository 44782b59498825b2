"""Pairs of floats against mpmath: every result lies within its own error bound, and the bound is small."""

from fractions import Fraction

import numpy as np
import pytest

from helpers import mp
from steinreg.arithmetic.doubled import DOUBLED as m, carried
from steinreg.numerics.accuracy import FLOATS, precise, working


@pytest.fixture(autouse=True)
def _quiet_overflow():
    with working():
        yield


def sample(low, high, *, signed=False, count=150):
    """Numbers from 10^low to 10^high, with digits beyond those of a float."""
    rng = np.random.default_rng(5)
    sizes = 10 ** rng.uniform(low, high, count) * (rng.choice([-1, 1], count) if signed else 1)
    return m.sharp(m.array(sizes) / 3 * 2.9)


def exactly(x):
    return [mp.mpf(float(a)) + mp.mpf(float(b)) for a, b in zip(x.high.flat, x.low.flat, strict=True)]


def assert_within_error(got, wanted, bits=88):
    for value, error, want in zip(exactly(got), np.exp2(m.log2_error(got)).flat, wanted, strict=True):
        assert abs(value - want) <= error <= max(abs(want), 1) * 2.0**-bits


@pytest.mark.parametrize(
    ("name", "truth", "x"),
    [
        ("exp", mp.exp, (-20, 2.75, True)),
        ("expm1", mp.expm1, (-40, 2.75, True)),
        ("sinh", mp.sinh, (-40, 2.75, True)),
        ("log", mp.log, (-200, 200, False)),
        ("log", mp.log, (-0.5, 0.5, False)),
        ("log1p", mp.log1p, (-40, 0, True)),
        ("log1p", mp.log1p, (-3, 100, False)),
        ("sqrt", mp.sqrt, (-200, 200, False)),
        ("log_gamma", mp.loggamma, (-8, 12, False)),
        ("log_gamma", mp.loggamma, (0, 2, False)),
        ("digamma", mp.digamma, (-8, 12, False)),
        ("atan", mp.atan, (-3, 3, True)),
    ],
)
def test_functions(name, truth, x):
    x = sample(*x[:2], signed=x[2])
    assert_within_error(getattr(m, name)(x), map(truth, exactly(x)))


def test_operations():
    x = sample(-3, 3, signed=True)
    y = x[::-1]
    wanted = [(a * b - 1) / (a**2 + 1) + b**-3 for a, b in zip(exactly(x), exactly(y), strict=True)]
    assert_within_error((x * y - 1) / (x**2 + 1) + y**-3, wanted)


def test_sums_keep_their_digits_over_many_terms():
    x = sample(-3, 3, signed=True, count=3000)
    assert_within_error(m.sum(x[None, :]), [mp.fsum(exactly(x))])
    assert_within_error(m.cumsum(x[:37]), [mp.fsum(exactly(x[:k])) for k in range(1, 38)])


def test_chebyshev_series():
    u, coefficients = sample(-2, 0, signed=True, count=9), m.array([Fraction(1, 3**k) for k in range(21)])
    wanted = [mp.fsum(mp.chebyt(k, x) / 3**k for k in range(21)) for x in exactly(u)]
    assert_within_error(m.transform(coefficients, m.chebyshev(u, 21)), wanted)


def test_infinities_survive():
    assert (m.log(m.array([0, 1])) * 3 + 1).high.tolist() == [-np.inf, 1]
    assert m.exp(m.array(np.array([-np.inf, -1e5, 1e5]))).high.tolist() == [0, 0, np.inf]
    assert m.xlogy(0, 0).high == 0


def test_carrying_keeps_the_value_and_the_error():
    x, fine = sample(-30, 30, signed=True), precise(128)
    assert_within_error(carried(carried(x, m, fine), fine, m), exactly(x))
    assert_within_error(carried(carried(x, m, FLOATS), FLOATS, m), exactly(x), bits=48)
