"""Pairs of NumPy floats with a running error bound: twice the digits of floats, and still vectorised."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from steinreg.arithmetic import compensated as two
from steinreg.arithmetic.anchored import Anchored
from steinreg.arithmetic.compensated import Two
from steinreg.arithmetic.floats import log_size
from steinreg.arithmetic.numeric import Floats, Numeric, Plain
from steinreg.core.errors import Unresolved
from steinreg.core.expression import Exact, Expression, evaluate
from steinreg.core.family import Number

_BITS = 102
_DEPTH_BITS = 76
EPSILON = 2.0**-_BITS
_UNDERFLOW = 1e-280
_MOST_BORROWED = 5000
_STIRLING_FROM = 24
_STIRLING_TERMS = 14
_f64 = np.float64


class NotInPairs(Unresolved):
    """A function that this arithmetic lacks."""


class Doubled:
    """high + low, whose error is at most EPSILON × size. `size` is never below the value."""

    __slots__ = ("high", "low", "size")
    __array_ufunc__ = None

    def __init__(self, high: Plain, low: Plain, size: Plain) -> None:
        self.high, self.low, self.size = high, low, size

    @property
    def parts(self) -> Two:
        return self.high, self.low

    def __getitem__(self, index: Any) -> Doubled:
        return Doubled(self.high[index], self.low[index], self.size[index])

    def __neg__(self) -> Doubled:
        return Doubled(-self.high, -self.low, self.size)

    def __abs__(self) -> Doubled:
        return Doubled(abs(self.high), self.low * np.sign(self.high), self.size)

    def __add__(self, other: Any) -> Doubled:
        if (other := _coerce(other)) is None:
            return NotImplemented
        return _result(two.add(self.parts, other.parts), self.size + other.size, self.high + other.high)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Doubled:
        return NotImplemented if (other := _coerce(other)) is None else self + -other

    def __rsub__(self, other: Any) -> Doubled:
        return (-self).__add__(other)

    def __mul__(self, other: Any) -> Doubled:
        if (other := _coerce(other)) is None:
            return NotImplemented
        size = self.size * (abs(other.high) + EPSILON * other.size) + abs(self.high) * other.size
        return _result(two.multiply(self.parts, other.parts), size + _UNDERFLOW, self.high * other.high)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Doubled:
        if (other := _coerce(other)) is None:
            return NotImplemented
        rough = self.high / other.high
        size = (self.size + abs(rough) * other.size) / abs(other.high)
        return _result(two.divide(self.parts, other.parts), size + _UNDERFLOW, rough)

    def __rtruediv__(self, other: Any) -> Doubled:
        return NotImplemented if (other := _coerce(other)) is None else other / self

    def __pow__(self, other: Any) -> Number:
        if type(other) is not int:
            return NotImplemented if _coerce(other) is None else DOUBLED.power(self, other)
        if other < 2:
            return 1 / self**-other if other < 0 else self if other else _coerce(np.ones_like(self.high))
        half = self ** (other // 2)
        return half * half * self if other % 2 else half * half

    def __rpow__(self, other: Any) -> Number:
        return DOUBLED.power(other, self)

    def __bool__(self) -> bool:
        raise TypeError("a formula must not branch on its numbers; use m.piecewise")

    def __repr__(self) -> str:
        return f"{self.high} + {self.low} ± {EPSILON * self.size}"


def _result(parts: Two, size: Plain, rough: Plain) -> Doubled:
    """Where the low part has overflowed, the result is that of plain floats, with their error."""
    high, low = parts
    if math.isfinite(low if type(low) is _f64 else low.sum()):
        return Doubled(high, low, size)
    lost = ~np.isfinite(low)
    pieces = (rough, high), (0.0, low), (size * 2.0 ** (_BITS - 50), size)
    return Doubled(*(np.where(lost, plain, fine)[()] for plain, fine in pieces))


def _coerce(value: Any) -> Doubled | None:
    if type(value) is Doubled:
        return value
    if isinstance(value, int | Fraction):
        top, bottom = value.as_integer_ratio()
        if top and abs(top.bit_length() - bottom.bit_length()) > 330:
            raise Unresolved("a number is too large or too small for floats")
        high, low = two.from_ratio(top, bottom)
        return Doubled(_f64(high), _f64(low), _f64(abs(high)))
    if isinstance(value, float | np.ndarray | np.generic):
        plain = np.asarray(value, _f64)
        return Doubled(plain[()], np.zeros_like(plain)[()], abs(plain))
    return None


def carried(x: Number, source: Numeric, target: Numeric) -> Number:
    """x in another arithmetic, with its error and up to 106 of its bits."""
    if source is target:
        return x
    shape, x = source.shape(x), source.reshape(x, (-1,))
    high = source.floats(x)
    finite = np.isfinite(high)
    low = np.where(finite, source.floats(x - source.array(np.where(finite, high, 0))), 0)
    dropped = np.where(abs(high) > 1e-280, np.log2(abs(low)) - 52, source.log2(x))
    error = np.logaddexp2(source.log2_error(x), dropped)
    return target.reshape(target.widen(target.array(high) + target.array(low), error), shape)


def _by_multiprecision(name: str) -> Any:
    """A function that is too rare in formulas to deserve an algorithm of its own."""

    def function(self: DoubledArithmetic, *arguments: Number) -> Number:
        from steinreg.arithmetic.precise import precise_arithmetic

        if any(math.prod(self.shape(x)) > _MOST_BORROWED for x in arguments):
            raise NotInPairs("multiprecision itself would go through fewer points")
        fine = precise_arithmetic(128, _BITS)
        result = getattr(fine, name)(*(carried(self.number(x), self, fine) for x in arguments))
        return carried(result, fine, self)

    return function


class DoubledArithmetic(Numeric):
    bits = _BITS
    vectorised = True

    def __init__(self, goal: int) -> None:
        self.goal = goal

    @property
    def depth_bits(self) -> int:
        return max(self.goal + 8, _DEPTH_BITS)

    def number(self, value: Any) -> Any:
        if type(value) is Anchored:
            return value.collapse()
        return evaluate(value, self) if type(value) is Expression else _coerce(value)

    @property
    def pi(self) -> Doubled:
        return Doubled(_f64(math.pi), _f64(1.2246467991473532e-16), _f64(math.pi))

    def exp(self, x: Number) -> Doubled:
        x = self.number(x)
        size = np.minimum(x.size, 1e300)
        bound = np.exp(x.high + EPSILON * size) * (size + 1) + _UNDERFLOW
        return _result(two.exp(x.parts), bound, np.exp(x.high))

    def expm1(self, x: Number) -> Doubled:
        x = self.number(x)
        rough, size = np.expm1(x.high), np.minimum(x.size, 1e300)
        return _result(two.expm1(x.parts), np.exp(x.high + EPSILON * size) * size + abs(rough), rough)

    def log(self, x: Number) -> Number:
        if type(x) is Anchored:
            return x.log()
        x = self.number(x)
        rough = np.log(x.high)
        return _result(two.log(x.parts), log_size(rough, x.high, x.size + _UNDERFLOW, EPSILON), rough)

    def log1p(self, x: Number) -> Number:
        if type(x) is Anchored:
            return x.log1p()
        x = self.number(x)
        rough = np.log1p(x.high)
        return _result(two.log1p(x.parts), log_size(rough, 1 + x.high + x.low, x.size, EPSILON), rough)

    def sqrt(self, x: Number) -> Doubled:
        x = self.number(x)
        rough = np.sqrt(x.high)
        size = x.size / np.sqrt(4 * x.high + EPSILON * x.size + 1e-320) + rough / 2
        return _result(two.sqrt(x.parts), size, rough)

    def abs(self, x: Number) -> Number:
        return abs(self.number(x))

    def sinh(self, x: Number) -> Number:
        x = self.number(x)
        growth = self.expm1(abs(x))
        return (growth + growth / (1 + growth)) * (np.sign(x.high) / 2)

    def times_log(self, x: Number, logarithm: Number) -> Number:
        x, logarithm = self.number(x), self.number(logarithm)
        return self.where((x.high == 0) & np.isinf(logarithm.high), 0, x * logarithm)

    def log_gamma(self, x: Number) -> Number:
        """Stirling's series, after the recurrence has moved x far enough out."""
        x = self.number(x)
        near = x.high < _STIRLING_FROM
        product: Number = 1
        if np.any(near):
            # Pairing the factors from both ends halves their number.
            square = x * (x + (_STIRLING_FROM - 1))
            for k in range(_STIRLING_FROM // 2):
                product = (square + k * (_STIRLING_FROM - 1 - k)) * product
            product, x = self.where(near, product, 1), self.where(near, x + _STIRLING_FROM, x)
        constant = self.log(self.sqrt(2 * self.pi) / product)
        return (x - 0.5) * self.log(x) - x + self._stirling_remainder(x) + constant

    def log_rising(self, a: Number, k: Number) -> Number:
        a, top = self.number(a), self.number(a) + k
        if np.any(np.minimum(a.high, top.high) < _STIRLING_FROM):
            return super().log_rising(a, k)
        # The two large terms of Stirling's formula cancel on paper.
        leading = (a - 0.5) * self.log1p(k / a) + (self.log(top) - 1) * k
        return leading + (self._stirling_remainder(top) - self._stirling_remainder(a))

    def _stirling_remainder(self, x: Doubled) -> Number:
        return self._stirling(x, lambda k: 2 * k * (2 * k - 1)) * x

    def digamma(self, x: Number) -> Number:
        x = self.number(x)
        steps = self.sum(1 / (self.rearrange(lambda a: a[..., None], x) + np.arange(float(_STIRLING_FROM))))
        x = x + _STIRLING_FROM
        return self.log(x) - 0.5 / x - self._stirling(x, lambda k: 2 * k) - steps

    def _stirling(self, x: Doubled, divisor: Callable[[int], int]) -> Number:
        """The sum of B₂ₖ / (divisor(k)·x²ᵏ)."""
        inverse_square, series = self.square(1 / x), self.number(0)
        least = np.fmin.reduce(x.high, None, initial=math.inf)
        for k in range(3 if least > 1e5 else 6 if least > 400 else _STIRLING_TERMS, 0, -1):
            series = (series + _bernoulli(2 * k) / divisor(k)) * inverse_square
        return series

    sin, cos, atan = map(_by_multiprecision, ("sin", "cos", "atan"))
    normal_cdf, zeta = map(_by_multiprecision, ("normal_cdf", "zeta"))
    log_normal_cdf = _by_multiprecision("log_normal_cdf")
    log_bessel, scaled_e1, ein = map(_by_multiprecision, ("log_bessel", "scaled_e1", "ein"))

    def gamma_lower(self, a: Number, x: Number) -> Number:
        raise NotInPairs("the incomplete gamma and beta functions need multiprecision")

    gamma_upper = gamma_lower

    def beta_lower(self, a: Number, b: Number, x: Number, y: Number) -> Number:
        return self.gamma_lower(a, x)

    def piecewise(self, t: Number, negative: Number, positive: Number) -> Number:
        t, negative, positive = self.number(t), self.number(negative), self.number(positive)
        chosen = self.where(t.high < 0, negative, positive)
        unsure = abs(t.high) < EPSILON * t.size
        if not unsure.any():
            return chosen
        gap = np.nan_to_num(abs((negative - positive).high), posinf=0)
        return self.widen(chosen, np.where(unsure, np.log2(gap), -math.inf))

    def array(self, values: Sequence[Exact] | Floats) -> Number:
        if isinstance(values, np.ndarray):
            return _coerce(values)
        numbers = [self.number(value) for value in values]
        high, low = np.array([x.high for x in numbers]), np.array([x.low for x in numbers])
        return Doubled(high, low, abs(high))

    def floats(self, x: Doubled, scale: float = 0) -> Plain:
        return x.high * 2.0 ** min(scale, 1000) if scale else x.high

    def fraction(self, x: Doubled) -> Fraction:
        return Fraction(float(x.high)) + Fraction(float(x.low))

    def log2(self, x: Doubled) -> Plain:
        return np.log2(abs(x.high))

    def log2_error(self, x: Doubled) -> Plain:
        return np.log2(x.size + _UNDERFLOW) - _BITS

    def sign(self, x: Doubled) -> Plain:
        error = EPSILON * x.size
        return (x.high > error) * 1 - (x.high < -error)

    def widen(self, x: Doubled, log2_error: Plain) -> Doubled:
        return Doubled(x.high, x.low, x.size + np.exp2(log2_error + _BITS))

    def sharp(self, x: Doubled) -> Doubled:
        return Doubled(x.high, x.low, abs(x.high))

    def floor(self, x: Doubled) -> Doubled:
        whole = np.floor(x.high)
        return Doubled(*two.add((whole, 0.0), (np.floor(x.low) * (whole == x.high), 0.0)), abs(whole))

    def shape(self, x: Number) -> tuple[int, ...]:
        return np.shape(x.high if type(x) is Doubled else x)

    def rearrange(self, how: Any, *arrays: Number) -> Doubled:
        numbers = [self.number(array) for array in arrays]
        return Doubled(*(how(*[getattr(x, part) for x in numbers]) for part in Doubled.__slots__))

    def sum(self, x: Doubled) -> Doubled:
        return _result(two.total(x.parts), x.size.sum(-1), x.high.sum(-1))

    def cumsum(self, x: Doubled) -> Number:
        for shift in 2 ** np.arange((x.high.shape[-1] - 1).bit_length()):
            x = self.concatenate([x[..., :shift], x[..., shift:] + x[..., :-shift]])
        return x

    def fixed(self, x: Doubled) -> Plain:
        """Complex numbers whose real parts lie on one grid, so that they subtract exactly."""
        coarse = np.rint(x.high * 2.0**51) / 2.0**51
        return coarse + 1j * ((x.high - coarse) + x.low)

    def transform(self, x: Doubled, matrix: Plain) -> Doubled:
        return self._dot(x[..., None, :], matrix.T)

    def transform_each(self, x: Doubled, rows: Plain, matrix: Plain) -> Doubled:
        return self._dot(x[rows], matrix.T)

    def _dot(self, x: Doubled, factors: Plain) -> Doubled:
        exact = two.add((factors.real, 0.0), (factors.imag, 0.0))
        size = (x.size * abs(exact[0]) + abs(x.high) / 4).sum(-1)
        return _result(two.total(two.multiply(x.parts, exact)), size, (x.high * exact[0]).sum(-1))

    def chebyshev(self, u: Doubled, count: int) -> Plain:
        high, low = np.stack([np.ones_like(u.high), u.high]), np.stack([np.zeros_like(u.low), u.low])
        while (last := len(high) - 1) < count - 1:
            # T(n + k) = 2·T(n)·T(k) − T(n − k) doubles the rows at a stroke.
            new = min(last, count - 1 - last)
            product = two.multiply((2 * high[-1], 2 * low[-1]), (high[1 : new + 1], low[1 : new + 1]))
            rows = two.add(product, (-high[-2::-1][:new], -low[-2::-1][:new]))
            high, low = np.concatenate([high, rows[0]]), np.concatenate([low, rows[1]])
        return self.fixed(Doubled(high, low, None))


@cache
def _bernoulli(index: int) -> Fraction:
    from mpmath import bernfrac

    return Fraction(*map(int, bernfrac(index)))


@cache
def doubled_arithmetic(goal: int) -> DoubledArithmetic:
    return DoubledArithmetic(goal)


DOUBLED = doubled_arithmetic(_BITS - 20)
