"""Arithmetic on unevaluated sums of two floats, after Dekker: about 32 digits at the speed of NumPy."""

from __future__ import annotations

from fractions import Fraction
from functools import cache
from math import factorial
from typing import TypeAlias

import numpy as np

from steinreg.arithmetic.numeric import Plain, choose

Two: TypeAlias = tuple[Plain, Plain]
"""A float, and what is left of the number beyond it."""

_SPLITTER = 2.0**27 + 1
_TABLE = 256
_ONE = np.float64(1), np.float64(0)


def from_ratio(top: int, bottom: int) -> tuple[float, float]:
    high = top / bottom
    numerator, denominator = high.as_integer_ratio()
    return high, (top * denominator - numerator * bottom) / (bottom * denominator)


def _normalised(high: Plain, low: Plain) -> Two:
    total = high + low
    return total, low - (total - high)


def _halves(x: Plain) -> Two:
    scaled = _SPLITTER * x
    upper = scaled - (scaled - x)
    return upper, x - upper


def exact_product(x: Plain, y: Plain) -> Two:
    (a, b), (c, d), product = _halves(x), _halves(y), x * y
    return product, ((a * c - product) + a * d + b * c) + b * d


def add(x: Two, y: Two) -> Two:
    total = x[0] + y[0]
    share = total - x[0]
    return _normalised(total, (x[0] - (total - share)) + (y[0] - share) + (x[1] + y[1]))


def negative(x: Two) -> Two:
    return -x[0], -x[1]


def multiply(x: Two, y: Two) -> Two:
    high, low = exact_product(x[0], y[0])
    return _normalised(high, low + (x[0] * y[1] + x[1] * y[0]))


def divide(x: Two, y: Two) -> Two:
    first = x[0] / y[0]
    high, low = exact_product(first, y[0])
    return _normalised(first, ((x[0] - high) - low + x[1] - first * y[1]) / y[0])


def sqrt(x: Two) -> Two:
    root = np.sqrt(x[0])
    high, low = exact_product(root, root)
    return _normalised(root, ((x[0] - high) - low + x[1]) / (2 * root + 1e-300))


def total(x: Two) -> Two:
    """The sum along the last axis, to within 2^−106 of the sum of the sizes."""
    high, low = x
    count = high.shape[-1]
    # Adding and taking away a large power of two rounds every term to one grid, on which sums are exact.
    grid = np.ldexp(1.0, np.frexp(abs(high).max(-1, keepdims=True, initial=0))[1] + count.bit_length() + 1)
    coarse = (grid + high) - grid
    high, grid = high - coarse, grid * 2.0 ** (count.bit_length() - 51)
    fine, finer = (grid + high) - grid, (grid + low) - grid
    rest = ((high - fine) + (low - finer)).sum(-1)
    return add((coarse.sum(-1), 0.0), ((fine + finer).sum(-1), rest))


@cache
def _exponentials() -> tuple[Two, float, Two]:
    """log(2)/256 with a third float for what is left of it, and expm1 at its multiples from −128 to 128."""
    from mpmath import libmp

    def exactly(raw: object) -> Fraction:
        return Fraction(*map(int, libmp.to_rational(raw)))

    step = libmp.mpf_shift(libmp.mpf_ln2(200), -8)
    powers = (libmp.mpf_exp(libmp.mpf_mul_int(step, k, 200), 140) for k in range(-128, 129))
    table = np.array([from_ratio(*(exactly(power) - 1).as_integer_ratio()) for power in powers])
    high, low = from_ratio(*exactly(step).as_integer_ratio())
    return (high, low), float(exactly(step) - Fraction(high) - Fraction(low)), (table[:, 0], table[:, 1])


_INVERSE_FACTORIALS = [from_ratio(1, factorial(k)) for k in range(11)]


def _reduced_expm1(x: Two) -> tuple[Two, Plain]:
    """t and e, with exp(x) = (1 + t)·2^e and |t| < ½."""
    step, leftover, table = _exponentials()
    steps = np.rint(np.fmin(np.fmax(x[0], -800.0), 800.0) / step[0])
    r = add(x, exact_product(-steps, step[0]))
    r = add(r, (-steps * step[1], -steps * leftover))
    tail = 0.0
    for coefficient, _ in _INVERSE_FACTORIALS[:5:-1]:
        tail = (tail + coefficient) * r[0]
    series: Two = tail, 0.0
    for factor in _INVERSE_FACTORIALS[5:0:-1]:
        series = multiply(add(series, factor), r)
    exponent, row = np.divmod(steps.astype(int) + _TABLE // 2, _TABLE)
    known = table[0][row], table[1][row]
    return add(add(known, series), multiply(known, series)), exponent


def _scaled(x: Two, exponent: Plain) -> Two:
    return np.ldexp(x[0], exponent), np.ldexp(x[1], exponent)


def _choose(condition: Plain, x: Two, y: Two) -> Two:
    return choose(condition, x[0], y[0]), choose(condition, x[1], y[1])


def exp(x: Two) -> Two:
    t, exponent = _reduced_expm1(x)
    return _choose(x[0] < -750, (0.0, 0.0), _scaled(add(t, _ONE), exponent))


def expm1(x: Two) -> Two:
    t, exponent = _reduced_expm1(x)
    far = _choose(x[0] < -750, negative(_ONE), add(_scaled(add(t, _ONE), exponent), negative(_ONE)))
    return _choose(exponent == 0, t, far)


def log(x: Two) -> Two:
    return _logarithm(x, add(x, negative(_ONE)))


def log1p(x: Two) -> Two:
    return _logarithm(add(x, _ONE), x)


def _logarithm(x: Two, less_one: Two) -> Two:
    """One step of Newton's method from the logarithm in floats."""
    guess = choose(abs(less_one[0]) < 0.5, np.log1p(less_one[0]), np.log(x[0]))
    t, exponent = _reduced_expm1((-guess, 0.0))
    u = _choose(exponent == 0, less_one, add(_scaled(x, exponent), negative(_ONE)))
    miss = add(add(u, t), multiply(u, t))
    return add((guess, 0.0), (miss[0], miss[1] - miss[0] * miss[0] / 2))
