"""NumPy floats with a running error bound: the fast arithmetic, which knows when it falls short."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from steinreg.arithmetic import float_special as special
from steinreg.arithmetic.anchored import Anchored
from steinreg.arithmetic.numeric import Floats, Numeric, Plain, choose, every, some
from steinreg.core.errors import Unresolved
from steinreg.core.expression import Exact, Expression, evaluate
from steinreg.core.family import Number

EPSILON = 2.0**-52
_UNDERFLOW = 1e-290
_f64 = np.float64


class Float:
    """A float, or an array of them, whose error is at most EPSILON × size. `size` is never below |value|."""

    __slots__ = ("size", "value")
    __array_ufunc__ = None

    def __init__(self, value: Plain, size: Plain) -> None:
        self.value = value
        self.size = size

    def __getitem__(self, index: Any) -> Float:
        return Float(self.value[index], self.size[index])

    def __neg__(self) -> Float:
        return Float(-self.value, self.size)

    def __abs__(self) -> Float:
        return Float(abs(self.value), self.size)

    def __add__(self, other: Any) -> Float:
        if type(other) is Float:
            return Float(self.value + other.value, self.size + other.size)
        if type(other) is int or type(other) is float:
            return Float(self.value + other, self.size + abs(other))
        return self + _convert(other) if isinstance(other, _CONVERTIBLE) else NotImplemented

    __radd__ = __add__

    def __sub__(self, other: Any) -> Float:
        if type(other) is Float:
            return Float(self.value - other.value, self.size + other.size)
        if type(other) is int or type(other) is float:
            return Float(self.value - other, self.size + abs(other))
        return self - _convert(other) if isinstance(other, _CONVERTIBLE) else NotImplemented

    def __rsub__(self, other: Any) -> Float:
        return (-self).__add__(other)

    def __mul__(self, other: Any) -> Float:
        if type(other) is Float:
            if type(self.value) is _f64:
                self, other = other, self
            # The second-order term matters when both factors are lost in their errors.
            size = self.size * (abs(other.value) + EPSILON * other.size) + abs(self.value) * other.size
            return Float(self.value * other.value, size + _UNDERFLOW)
        if type(other) is int or type(other) is float:
            return Float(self.value * other, self.size * abs(other))
        return self * _convert(other) if isinstance(other, _CONVERTIBLE) else NotImplemented

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Float:
        if type(other) is Float:
            value = self.value / other.value
            return Float(value, (self.size + abs(value) * other.size) / abs(other.value) + _UNDERFLOW)
        if type(other) is int or type(other) is float:
            return Float(self.value / other, self.size / abs(other))
        return self / _convert(other) if isinstance(other, _CONVERTIBLE) else NotImplemented

    def __rtruediv__(self, other: Any) -> Float:
        return _convert(other) / self

    def __pow__(self, other: Any) -> Number:
        if type(other) is not int:
            return (
                _FUNCTIONS.power(self, other) if isinstance(other, (Float, *_CONVERTIBLE)) else NotImplemented
            )
        if other == 0:
            return _convert(np.ones_like(self.value)[()])
        if abs(other) > 2**53:
            raise Unresolved("an exponent is too large for floats")
        reach = abs(self.value) + EPSILON * self.size
        return Float(self.value**other, abs(other) * reach ** (other - 1) * self.size + _UNDERFLOW)

    def __rpow__(self, other: Any) -> Number:
        return _FUNCTIONS.power(other, self)

    def __bool__(self) -> bool:
        raise TypeError("a formula must not branch on its numbers; use m.piecewise")

    def __repr__(self) -> str:
        return f"{self.value} ± {EPSILON * self.size}"


_CONVERTIBLE = (int, float, Fraction, np.ndarray, np.generic)


def _convert(value: Any) -> Float:
    plain = np.asarray(value, _f64)[()] if isinstance(value, np.ndarray) else _f64(value)
    return Float(plain, abs(plain))


def log_size(logarithm: Plain, argument: Plain, size: Plain, epsilon: float) -> Plain:
    """NaN where the argument has cancelled: its log is then unknown, and must not pass for an underflow."""
    relative = size / argument
    if some(lost := relative > 0.5 / epsilon):
        relative = choose(lost & (size > 1e-270), math.nan, relative)
    return relative + abs(logarithm)


_PI = _convert(math.pi)


class FloatArithmetic(Numeric):
    bits = 53
    vectorised = True

    def __init__(self, goal: int) -> None:
        self.goal = goal

    def number(self, value: Any) -> Float:
        kind = type(value)
        if kind is Float:
            return value  # type: ignore[no-any-return]
        if kind is Anchored:
            return value.collapse()  # type: ignore[no-any-return]
        if kind is Fraction or kind is int:
            top, bottom = value.as_integer_ratio()
            if top and abs(top.bit_length() - bottom.bit_length()) > 330:
                raise Unresolved("a number is too large or too small for floats")
            plain = _f64(top / bottom)
            return Float(plain, abs(plain))
        return evaluate(value, self) if kind is Expression else _convert(value)

    @property
    def pi(self) -> Float:
        return _PI

    def exp(self, x: Number) -> Float:
        x = self.number(x)
        # The bound is taken at the top of the argument's range: a wild argument must not pass for a tiny result.
        size = np.minimum(x.size, 1e300)
        return Float(np.exp(x.value), np.exp(x.value + EPSILON * size) * (size + 1) + _UNDERFLOW)

    def expm1(self, x: Number) -> Float:
        x = self.number(x)
        value, size = np.expm1(x.value), np.minimum(x.size, 1e300)
        return Float(value, np.exp(x.value + EPSILON * size) * size + abs(value))

    def log(self, x: Number) -> Number:
        if type(x) is Anchored:
            return x.log()
        x = self.number(x)
        value = np.log(x.value)
        return Float(value, log_size(value, x.value, x.size, EPSILON))

    def log1p(self, x: Number) -> Number:
        if type(x) is Anchored:
            return x.log1p()
        x = self.number(x)
        value = np.log1p(x.value)
        return Float(value, log_size(value, 1 + x.value, x.size, EPSILON))

    def sqrt(self, x: Number) -> Float:
        x = self.number(x)
        value = np.sqrt(x.value)
        return Float(value, x.size / np.sqrt(4 * x.value + EPSILON * x.size + 1e-320) + value / 2)

    def abs(self, x: Number) -> Float:
        return abs(self.number(x))

    def square(self, x: Number) -> Number:
        if type(x) is Anchored:
            return x * x
        x = self.number(x)
        return Float(x.value * x.value, x.size * (2 * abs(x.value) + EPSILON * x.size) + _UNDERFLOW)

    def sin(self, x: Number) -> Float:
        x = self.number(x)
        value = np.sin(x.value)
        return Float(value, x.size + abs(value))

    def cos(self, x: Number) -> Float:
        x = self.number(x)
        value = np.cos(x.value)
        return Float(value, x.size * np.minimum(abs(x.value) + EPSILON * x.size, 1) + abs(value))

    def atan(self, x: Number) -> Float:
        x = self.number(x)
        value = np.arctan(x.value)
        return Float(value, np.fmax(x.size / (1 + x.value * x.value), 0) + abs(value))

    def sinh(self, x: Number) -> Float:
        x = self.number(x)
        value = np.sinh(x.value)
        return Float(value, x.size * np.cosh(x.value) + abs(value))

    def times_log(self, x: Number, logarithm: Number) -> Number:
        x, logarithm = self.number(x), self.number(logarithm)
        product = x * logarithm
        if every(x.value != 0):
            return product
        return self.where((x.value == 0) & np.isinf(logarithm.value), 0, product)

    def log_gamma(self, x: Number) -> Float:
        return self._special(special.log_gamma, x)

    def log_rising(self, a: Number, k: Number) -> Float:
        return self._special(special.log_rising, a, k)

    def digamma(self, x: Number) -> Float:
        return self._special(special.digamma, x)

    def normal_cdf(self, x: Number) -> Float:
        return self._special(special.normal_cdf, x)

    def log_normal_cdf(self, x: Number) -> Float:
        return self._special(special.log_normal_cdf, x)

    def normal_hazard(self, x: Number) -> Float:
        return self._special(special.normal_hazard, x)

    def gamma_lower(self, a: Number, x: Number) -> Float:
        return self._special(special.gamma_lower, a, x)

    def gamma_upper(self, a: Number, x: Number) -> Float:
        return self._special(special.gamma_upper, a, x)

    def beta_lower(self, a: Number, b: Number, x: Number, y: Number) -> Float:
        return self._special(special.beta_lower, a, b, x, y)

    def zeta(self, s: Number, a: Number) -> Float:
        return self._special(special.zeta, s, a)

    def log_bessel(self, order: Number, x: Number) -> Float:
        return self._special(special.log_bessel, order, x)

    def scaled_e1(self, x: Number) -> Float:
        return self._special(special.scaled_e1, x)

    def ein(self, x: Number) -> Float:
        return self._special(special.ein, x)

    def _special(self, function: Any, *arguments: Number) -> Float:
        return Float(*function(*map(self.number, arguments)))

    def piecewise(self, t: Number, negative: Number, positive: Number) -> Float:
        t, negative, positive = self.number(t), self.number(negative), self.number(positive)
        chosen: Float = self.where(t.value < 0, negative, positive)
        unsure = abs(t.value) < EPSILON * t.size
        if not some(unsure):
            return chosen
        gap = np.nan_to_num(abs(negative.value - positive.value), posinf=0) / EPSILON
        return Float(chosen.value, np.where(unsure, chosen.size + gap, chosen.size)[()])

    def array(self, values: Sequence[Exact] | Floats) -> Float:
        if isinstance(values, np.ndarray):
            return _convert(values)
        return _convert(np.array([v if type(v) is float else self.number(v).value for v in values]))

    def floats(self, x: Float, scale: float = 0) -> Plain:
        return x.value * 2.0 ** min(scale, 1000) if scale else x.value

    def fraction(self, x: Float) -> Fraction:
        return Fraction(float(x.value))

    def log2(self, x: Float) -> Plain:
        return np.log2(abs(x.value))

    def log2_error(self, x: Float) -> Plain:
        return np.log2(x.size + _UNDERFLOW) - 52

    def sign(self, x: Float) -> Plain:
        error = EPSILON * x.size
        return (x.value > error) * 1 - (x.value < -error)

    def widen(self, x: Float, log2_error: Plain) -> Float:
        return Float(x.value, x.size + np.exp2(log2_error + 52))

    def sharp(self, x: Float) -> Float:
        return Float(x.value, abs(x.value))

    def floor(self, x: Float) -> Float:
        return _convert(np.floor(x.value))

    def shape(self, x: Number) -> tuple[int, ...]:
        return x.value.shape if type(x) is Float else np.shape(x)

    def rearrange(self, how: Any, *arrays: Number) -> Float:
        numbers = [self.number(array) for array in arrays]
        return Float(how(*[x.value for x in numbers]), how(*[x.size for x in numbers]))

    def sum(self, x: Float) -> Float:
        return Float(x.value.sum(-1), x.size.sum(-1))

    def cumsum(self, x: Float) -> Float:
        value = x.value.cumsum(-1)
        # Roundings pile up like a random walk, but a tiny term cannot cause more than its own size.
        slips = np.minimum(abs(value), abs(x.value) / EPSILON)
        peak = np.maximum.accumulate(slips, -1)
        count = (slips.cumsum(-1) + _UNDERFLOW) / (peak + _UNDERFLOW)
        return Float(value, x.size.cumsum(-1) + peak * np.sqrt(count))

    def fixed(self, x: Float) -> Plain:
        return x.value

    def transform(self, x: Float, matrix: Plain) -> Float:
        return Float(x.value @ matrix, x.size @ abs(matrix))

    def transform_each(self, x: Float, rows: Plain, matrix: Plain) -> Float:
        return Float((x.value[rows] * matrix.T).sum(-1), (x.size[rows] * abs(matrix.T)).sum(-1))

    def chebyshev(self, u: Float, count: int) -> Plain:
        return np.polynomial.chebyshev.chebvander(u.value, count - 1).T


@cache
def float_arithmetic(goal: int) -> FloatArithmetic:
    return FloatArithmetic(goal)


_FUNCTIONS = float_arithmetic(46)
