"""The multiprecision arithmetic: single `Ball`s, and NumPy object arrays of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from mpmath import libmp

from steinreg.arithmetic import ball, incomplete, transcendental
from steinreg.arithmetic.anchored import Anchored
from steinreg.arithmetic.ball import GUARD, UNKNOWN, Ball
from steinreg.arithmetic.numeric import Floats, Numeric, Plain
from steinreg.core.errors import ComputationError
from steinreg.core.expression import Exact, Expression, evaluate
from steinreg.core.family import Number

_SPARE_BITS = 16


def _elementwise(function: Callable[..., Any], arity: int = 1, dtype: type = object) -> Any:
    """A method that applies a function of Balls to numbers or to arrays."""
    over_arrays = np.frompyfunc(function, arity, 1)

    def method(self: PreciseArithmetic, *arguments: Number) -> Number:
        numbers = [x if type(x) is Ball else self.number(x) for x in arguments]
        if all(type(x) is Ball for x in numbers):
            result = function(*numbers)
            return result if dtype is object else dtype(result)
        return over_arrays(*numbers).astype(dtype, copy=False)

    return method


def _sign(x: Ball) -> int:
    return (-1 if x.raw[0] else 1) if x.decided else 0


def _floor(x: Ball) -> Ball:
    return ball.sharp(libmp.mpf_floor(x.raw), x.bits) if x.raw[1] and x.raw[2] < 0 else x


def _widen(x: Ball, log2_error: float) -> Ball:
    if not log2_error < UNKNOWN:
        return Ball(x.raw, UNKNOWN, x.bits)
    # For a size like 2^(10²⁰), the float that names the error is itself thousands of bits off.
    log2_error *= 1 + math.copysign(2.0**-48, log2_error)
    return (
        x if log2_error <= x.error else Ball(x.raw, max(x.error, math.ceil(log2_error) - GUARD + 1), x.bits)
    )


def _to_float(x: Ball, scale: int) -> float:
    if x.raw[1] and abs(x.mag + scale) > 1000:
        return math.copysign(math.inf if x.mag + scale > 0 else 0.0, 0.5 - x.raw[0])
    return libmp.to_float(libmp.mpf_shift(x.raw, scale))  # type: ignore[no-any-return]


class PreciseArithmetic(Numeric):
    vectorised = False

    def __init__(self, bits: int, goal: int) -> None:
        self.bits, self.goal = bits, goal
        self._point = bits + _SPARE_BITS

    def number(self, value: Any) -> Number:
        kind = type(value)
        if kind is Ball:
            return value
        if kind is np.ndarray:
            return value if value.dtype == object else self.array(value)
        if kind is Anchored:
            return value.collapse()
        if kind is Expression:
            return evaluate(value, self)
        return ball.exactly(value.item() if isinstance(value, np.generic) else value, self.bits)

    @property
    def pi(self) -> Ball:
        return ball.pi(self.bits)

    exp = _elementwise(ball.exp)
    expm1 = _elementwise(ball.expm1)
    sqrt = _elementwise(ball.sqrt)
    abs = _elementwise(Ball.__abs__)
    sin = _elementwise(ball.sin)
    cos = _elementwise(ball.cos)
    atan = _elementwise(ball.atan)
    sinh = _elementwise(ball.sinh)
    log_gamma = _elementwise(ball.log_gamma)
    log_rising = _elementwise(ball.log_rising, 2)
    digamma = _elementwise(ball.digamma)
    normal_cdf = _elementwise(ball.normal_cdf)
    log_normal_cdf = _elementwise(ball.log_normal_cdf)
    times_log = _elementwise(ball.times_log, 2)
    zeta = _elementwise(ball.zeta, 2)
    piecewise = _elementwise(ball.piecewise, 3)
    gamma_lower = _elementwise(lambda a, x: incomplete.gamma_tail(a, x, upper=False), 2)
    gamma_upper = _elementwise(lambda a, x: incomplete.gamma_tail(a, x, upper=True), 2)
    beta_lower = _elementwise(incomplete.beta_lower, 4)
    log_bessel = _elementwise(transcendental.log_bessel, 2)
    scaled_e1 = _elementwise(transcendental.scaled_e1)
    ein = _elementwise(transcendental.ein)
    _log = _elementwise(ball.log)
    _log1p = _elementwise(ball.log1p)

    def log(self, x: Number) -> Number:
        return x.log() if type(x) is Anchored else self._log(x)

    def log1p(self, x: Number) -> Number:
        return x.log1p() if type(x) is Anchored else self._log1p(x)

    log2 = _elementwise(Ball.log2, dtype=np.float64)
    log2_error = _elementwise(lambda x: x.error + GUARD, dtype=np.float64)
    sign = _elementwise(_sign, dtype=np.int64)
    sharp = _elementwise(lambda x: ball.sharp(x.raw, x.bits))
    floor = _elementwise(_floor)

    def array(self, values: Sequence[Exact] | Floats) -> Number:
        return np.frompyfunc(self.number, 1, 1)(np.asarray(values, dtype=object))

    def floats(self, x: Number, scale: float = 0) -> Plain:
        return np.asarray(np.frompyfunc(_to_float, 2, 1)(x, int(scale)), np.float64)[()]

    def fraction(self, x: Ball) -> Fraction:
        if x.raw[1] and abs(x.mag) > 2**20:
            raise ComputationError("A point lies too far out to be held exactly.")
        return Fraction(*map(int, libmp.to_rational(x.raw)))

    def widen(self, x: Number, log2_error: Plain) -> Number:
        return np.frompyfunc(_widen, 2, 1)(x, log2_error)

    def shape(self, x: Number) -> tuple[int, ...]:
        return x.shape if type(x) is np.ndarray else ()

    def rearrange(self, how: Any, *arrays: Number) -> Number:
        return how(*[np.asarray(self.number(array), dtype=object) for array in arrays])

    def sum(self, x: Number) -> Number:
        ones = np.full((x.shape[-1], 1), 1 << self._point, dtype=object)
        return self.transform(x, ones)[..., 0][()]

    def cumsum(self, x: Number) -> Number:
        totals = np.add.accumulate(x, -1)
        return self.widen(totals, self.log2_error(totals) + math.log2(x.shape[-1]) / 2 - 1)

    def fixed(self, x: Number) -> Plain:
        return np.frompyfunc(lambda value: libmp.to_fixed(value.raw, self._point), 1, 1)(x)

    def transform(self, x: Number, matrix: Plain) -> Number:
        rows = [self._transform_row(row, matrix) for row in x.reshape(-1, x.shape[-1])]
        return np.array(rows, dtype=object).reshape(*x.shape[:-1], matrix.shape[1])

    def _transform_row(self, row: Any, matrix: Plain) -> list[Ball]:
        """One dot product per column, in integers that share one exponent."""
        top, error = max(x.mag for x in row), max(x.error for x in row)
        if not math.isfinite(top):
            return [Ball(libmp.fnan if top > 0 else libmp.fzero, error, self.bits)] * matrix.shape[1]
        point = self._point - top
        whole = np.array([libmp.to_fixed(x.raw, point) for x in row], dtype=object)
        error = max(error, top - self.bits) + len(row).bit_length() // 2
        shift = -point - self._point
        return [Ball(libmp.from_man_exp(t, shift, self.bits, "n"), error, self.bits) for t in whole @ matrix]

    def chebyshev(self, u: Number, count: int) -> Plain:
        rows = [np.full(u.shape, 1 << self._point, dtype=object), self.fixed(u)]
        for _ in range(count - 2):
            rows.append((rows[1] * rows[-1] >> (self._point - 1)) - rows[-2])
        return np.array(rows)


@lru_cache(64)
def precise_arithmetic(bits: int, goal: int) -> PreciseArithmetic:
    return PreciseArithmetic(bits, goal)
