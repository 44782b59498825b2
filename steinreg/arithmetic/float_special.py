"""SciPy's special functions, each with a model of its error.

Every function returns (value, size), in the sense of `Float`: the error that the arguments bring, plus SciPy's
own, as measured against multiprecision. Where SciPy fails silently the size is infinite.
"""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from steinreg.arithmetic.numeric import Plain, every, some

if TYPE_CHECKING:
    from steinreg.arithmetic.floats import Float

Sized = tuple[Plain, Plain]

_UNDERFLOW = 1e-280
_LARGEST_TRUSTED_SHAPE = 1e5
_STIRLING_FROM = 20
_STIRLING_SERIES = (1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)


@cache
def scipy_special() -> Any:
    # Importing it takes longer than most answers, so wait until one needs it.
    import scipy.special

    return scipy.special


def log_gamma(x: Float) -> Sized:
    value = scipy_special().gammaln(x.value)
    return value, x.size * (abs(np.log(x.value)) + 1 / x.value) + 1.5 * abs(value) + 1


def log_rising(a: Float, k: Float) -> Sized:
    top = a.value + k.value
    large = np.minimum(a.value, top) >= _STIRLING_FROM
    # Moving a moves both terms alike, so little of its error comes through.
    carried = a.size * (abs(np.log1p(k.value / a.value)) + abs(k.value) / (a.value * top))
    carried = carried + k.size * (abs(np.log(top)) + 1 / top)
    if not every(large):
        upper, lower = scipy_special().gammaln(top), scipy_special().gammaln(a.value)
        direct = upper - lower, carried + 2 * (abs(upper) + abs(lower) + 1)
        if not some(large):
            return direct
    # Stirling's formula, rearranged so that the two large terms cancel on paper.
    first, second = (a.value - 0.5) * np.log1p(k.value / a.value), k.value * (np.log(top) - 1)
    value = first + second + (_stirling_remainder(top) - _stirling_remainder(a.value))
    size = carried + 2 * (abs(first) + abs(second)) + 1
    if every(large):
        return value, size
    return np.where(large, value, direct[0]), np.where(large, size, direct[1])


def _stirling_remainder(x: Plain) -> Plain:
    total, inverse_square = 0.0, 1 / (x * x)
    for coefficient in _STIRLING_SERIES:
        total = total * inverse_square + coefficient
    return total / x


def digamma(x: Float) -> Sized:
    value = scipy_special().digamma(x.value)
    return value, x.size / x.value * (1 + 1 / x.value) + 2 * abs(value) + 2


def normal_cdf(x: Float) -> Sized:
    value = scipy_special().ndtr(x.value)
    # The density is at most (1 + |x|) times the nearer tail.
    slope = np.minimum(value, 1 - value) * (1 + abs(x.value))
    return value, 2 * value + np.fmax(slope * (x.size + abs(x.value)), 0) + _UNDERFLOW


def log_normal_cdf(x: Float) -> Sized:
    value = scipy_special().log_ndtr(x.value)
    slope = np.minimum(-value, 1) * (1 + abs(x.value))
    return value, 4 * abs(value) + np.fmax(slope * (x.size + np.maximum(x.value, 0)), 0) + _UNDERFLOW


def normal_hazard(x: Float) -> Sized:
    value = np.sqrt(2 / np.pi) / scipy_special().erfcx(x.value / np.sqrt(2))
    log_slope = np.where(x.value > 1, 1 / x.value, 1 + abs(x.value))
    return value, np.fmax(value * (log_slope * (x.size + abs(x.value)) + 5), 0) + _UNDERFLOW


def gamma_lower(a: Float, x: Float) -> Sized:
    return _incomplete_gamma(scipy_special().gammainc(a.value, x.value), a, x)


def gamma_upper(a: Float, x: Float) -> Sized:
    return _incomplete_gamma(scipy_special().gammaincc(a.value, x.value), a, x)


def _incomplete_gamma(value: Plain, a: Float, x: Float) -> Sized:
    tail = np.minimum(value, 1 - value)
    slope = abs(x.value - a.value) + np.sqrt(a.value) + 1 - np.log(tail)
    # Away from x = a SciPy takes the exponential of a·log(x) − x − log Γ(a) as it stands.
    exponent = (a.value * abs(np.log(x.value)) + x.value) * (abs(x.value - a.value) > 0.4 * a.value)
    relative = slope * (x.size / x.value + a.size / a.value) + 2 * exponent + 8 + 70 / (1 + x.value)
    # Its series for log Γ(1 + a) is cut short, which shows next to a = ½.
    relative = relative + 500 * ((abs(a.value - 0.5) < 0.08) & (x.value < 1.2))
    size = _tail_size(value, tail * relative + 3 * value) + _near_zero(x, a.value, 1)
    if some(a.value > _LARGEST_TRUSTED_SHAPE):
        size = _distrusted(
            value, size, a.value, _deviance(a.value, x.value), x.size / x.value + a.size / a.value
        )
    return value, size


def _incomplete_beta(a: Plain, b: Plain, x: Plain, y: Plain) -> Plain:
    """Taken from whichever of x and y = 1 − x is the smaller."""
    scipy, left = scipy_special(), x <= y
    if every(left):
        return scipy.betainc(a, b, x)
    near = scipy.betainc(np.where(left, a, b), np.where(left, b, a), np.where(left, x, y))
    value = np.where(left, near, 1 - near)
    # SciPy's complement is slow, and loses digits next to 1, so it serves only where 1 − near would cancel.
    if some(small := ~left & (near > 0.5)):
        value[small] = scipy.betaincc(*(np.broadcast_to(v, value.shape)[small] for v in (b, a, y)))
    return value[()]


def beta_lower(a: Float, b: Float, x: Float, y: Float) -> Sized:
    left = x.value <= y.value
    if every(np.minimum(a.value, b.value) > _LARGEST_TRUSTED_SHAPE):
        # SciPy is slow there, and no more than the side of the bulk could be used.
        value = (x.value * b.value > y.value * a.value) * 1.0
    else:
        value = _incomplete_beta(a.value, b.value, x.value, y.value)
    tail, total = np.minimum(value, 1 - value), a.value + b.value
    slope = abs(x.value * b.value - y.value * a.value) + np.sqrt(a.value * b.value / total) + 1 - np.log(tail)
    carried = np.where(left, x.size / x.value, y.size / y.value) + a.size / a.value + b.size / b.value
    relative = slope * (carried + 1) + np.minimum(total / 4, 150 + total / 16) + 8
    size = _tail_size(value, tail * relative) + _near_zero(x, a.value, total) + _near_zero(y, b.value, total)
    if some(total > _LARGEST_TRUSTED_SHAPE):
        depth = _deviance(a.value, total * x.value) + _deviance(b.value, total * y.value)
        size = _distrusted(value, size, total, depth, carried)
    return value, size


def _tail_size(value: Plain, tail_size: Plain) -> Plain:
    return 5 * value + np.fmax(tail_size, 0) + _UNDERFLOW


def _near_zero(x: Float, shape: Plain, rate: Plain) -> Plain:
    """With a small shape, much of a tail lies within the error of a point that has cancelled or underflowed."""
    if not some(lost := x.value < 2.0**-48 * x.size):
        return 0
    return np.where(lost, 2.0**53 * (2.0**-47 * x.size * (1 + rate)) ** np.minimum(shape, 1), 0)[()]


def _deviance(count: Plain, mean: Plain) -> Plain:
    """The exponent in Chernoff's bound on a tail."""
    return mean - count - count * np.log1p((mean - count) / count)


def _distrusted(value: Plain, size: Plain, shape: Plain, depth: Plain, carried: Plain) -> Plain:
    """For large shapes only Chernoff's bound stands, and only while rounding cannot move a point across the bulk."""
    far = (depth > 100) & (carried * 2.0**-40 * np.sqrt(shape) < 1)
    bound = np.where(far, 2.0**52 * (np.exp(-0.9 * depth) + np.minimum(value, 1 - value)) + size, np.inf)
    return np.where(shape > _LARGEST_TRUSTED_SHAPE, bound, size)[()]


def zeta(s: Float, a: Float) -> Sized:
    value = scipy_special().zeta(s.value, a.value)
    relative = s.size * (abs(np.log(a.value)) + 1 / (s.value - 1)) + a.size / a.value * s.value + 6
    return value, value * relative + _UNDERFLOW


def log_bessel(order: Float, x: Float) -> Sized:
    nu, at = order.value, x.value
    radius, scaled = np.hypot(nu, at), scipy_special().ive(nu, at)
    value = np.log(scaled)
    own = 3 * abs(value) + 4 * np.minimum(abs(nu) * (1 + abs(np.log(at))), 1000) + np.where(nu % 1, 600, 16)
    if not every(usable := (scaled > _UNDERFLOW) & (radius < 1e4)):
        # Debye's expansion holds wherever the order or the argument is large, and the first term near 0.
        share = (nu / radius) ** 2
        third = (30375 - share * (369603 - share * (765765 - 425425 * share))) / 414720
        series = (3 - 5 * share) / 24 + ((81 - share * (462 - 385 * share)) / 1152 + third / radius) / radius
        growth = nu * (nu / (radius + at) - np.arcsinh(nu / at))
        debye = growth - np.log(2 * np.pi * radius) / 2 + np.log1p(series / radius)
        debye_size = 6 * abs(debye) + 2.0**52 * (0.2 / radius**4 + np.exp(-2 * at) * (nu < 0))
        first = scipy_special().xlogy(nu, at / 2) - scipy_special().gammaln(nu + 1) - at
        first_size = 4 * abs(first) + 4 * abs(nu) + 2.0**51 * at * at / (nu + 1)
        value = np.where(usable, value, np.where(debye_size < first_size, debye, first))[()]
        own = np.where(usable, own, np.fmin(debye_size, first_size))[()]
    from_order = order.size * (np.arcsinh((nu + 1) / at) + 1 / (nu + 1))
    return value, own + np.fmax(from_order, 0) + np.fmax(x.size / at, 0) * (
        np.minimum(nu * nu / at, abs(nu)) + 1
    )


def scaled_e1(x: Float) -> Sized:
    series = 1.0
    for k in range(8, 0, -1):
        series = 1 - k * series / x.value
    value = np.where(x.value < 600, scipy_special().exp1(x.value) * np.exp(x.value), series / x.value)[()]
    return value, value * (x.size / x.value + 12) + _UNDERFLOW


def ein(x: Float) -> Sized:
    series = 0.0
    for k in range(18, 0, -1):
        series = x.value / k * (1 / k - series)
    value = np.where(x.value < 1, series, scipy_special().exp1(x.value) + np.log(x.value) + np.euler_gamma)[
        ()
    ]
    return value, x.size / np.maximum(x.value, 1) + 5 * value
