"""Dual numbers over any other arithmetic: exact derivatives, even next to an edge."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from steinreg.arithmetic.base import Arithmetic
from steinreg.core.errors import ComputationError
from steinreg.core.family import Number
from steinreg.core.setting import Function


class Dual:
    """A value and its derivative. Anything that is not a Dual of the same arithmetic is a constant to it."""

    __slots__ = ("m", "slope", "value")
    __array_ufunc__ = None

    def __init__(self, m: DualArithmetic, value: Number, slope: Number) -> None:
        self.m, self.value, self.slope = m, value, slope

    def _outranked_by(self, other: Any) -> bool:
        return isinstance(other, Dual) and other.m.depth > self.m.depth

    def __neg__(self) -> Dual:
        return Dual(self.m, -self.value, -self.slope)

    def __add__(self, other: Any) -> Dual:
        if self.m.varies(other):
            return Dual(self.m, self.value + other.value, self.slope + other.slope)
        return other + self if self._outranked_by(other) else Dual(self.m, self.value + other, self.slope)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Number:
        return self + -other

    def __rsub__(self, other: Any) -> Number:
        return -self + other

    def __mul__(self, other: Any) -> Dual:
        if self.m.varies(other):
            return Dual(self.m, self.value * other.value, self.slope * other.value + self.value * other.slope)
        if self._outranked_by(other):
            return other.__mul__(self)  # type: ignore[no-any-return]
        return Dual(self.m, self.value * other, self.slope * other)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Number:
        if self.m.varies(other) or self._outranked_by(other):
            return self * (1 / other)
        return Dual(self.m, self.value / other, self.slope / other)

    def __rtruediv__(self, other: Any) -> Dual:
        quotient = other / self.value
        return Dual(self.m, quotient, -quotient * (self.slope / self.value))

    def __pow__(self, other: Any) -> Number:
        if not isinstance(other, int):
            return self.m.power(self, other)
        if other == 0:
            return self.m.number(1)
        return Dual(self.m, self.value**other, other * self.value ** (other - 1) * self.slope)

    def __rpow__(self, other: Any) -> Number:
        return self.m.power(other, self)

    def __abs__(self) -> Number:
        return self.m.abs(self)


def _chain(name: str, derivative: Callable[[Arithmetic, Number, Number], Number]) -> Any:
    """The function `name` on duals, from its derivative in terms of its argument and its value."""

    def function(self: DualArithmetic, x: Number) -> Number:
        if not self.varies(x):
            return getattr(self.base, name)(x)
        value = getattr(self.base, name)(x.value)
        return Dual(self, value, derivative(self.base, x.value, value) * x.slope)

    return function


def _trigamma(m: Arithmetic, x: Number, _: Number) -> Number:
    return m.zeta(2, x)


class DualArithmetic(Arithmetic):
    def __init__(self, base: Arithmetic, decide: Callable[[Number], Number] = lambda t: t) -> None:
        """`decide` may drop the error of a switch, for a function whose branches are known to join smoothly."""
        self.base, self._decide = base, decide
        self.depth: int = getattr(base, "depth", 0) + 1

    def variable(self, x: Number) -> Dual:
        return Dual(self, x, self.base.number(1))

    def differentiate(self, f: Function, x: Number) -> Number:
        return self.slope_of(f(self.variable(x), self))

    def varies(self, x: object) -> bool:
        return isinstance(x, Dual) and x.m is self

    def value_of(self, x: Number) -> Number:
        return x.value if self.varies(x) else x

    def slope_of(self, x: Number) -> Number:
        return x.slope if self.varies(x) else self.base.number(0)

    def number(self, value: object) -> Number:
        return value if self.varies(value) else self.base.number(value)

    @property
    def pi(self) -> Number:
        return self.base.pi

    exp = _chain("exp", lambda m, x, value: value)
    expm1 = _chain("expm1", lambda m, x, value: m.exp(x))
    log = _chain("log", lambda m, x, value: 1 / x)
    log1p = _chain("log1p", lambda m, x, value: 1 / (1 + x))
    sqrt = _chain("sqrt", lambda m, x, value: 1 / (2 * value))
    sin = _chain("sin", lambda m, x, value: m.cos(x))
    cos = _chain("cos", lambda m, x, value: -m.sin(x))
    atan = _chain("atan", lambda m, x, value: 1 / (1 + m.square(x)))
    sinh = _chain("sinh", lambda m, x, value: (m.exp(x) + m.exp(-x)) / 2)
    softplus = _chain("softplus", lambda m, x, value: m.exp(-m.softplus(-x)))
    log_gamma = _chain("log_gamma", lambda m, x, value: m.digamma(x))
    digamma = _chain("digamma", _trigamma)
    normal_cdf = _chain("normal_cdf", lambda m, x, value: m.exp(-m.square(x) / 2) / m.sqrt(2 * m.pi))
    log_normal_cdf = _chain("log_normal_cdf", lambda m, x, value: m.normal_hazard(-x))
    scaled_e1 = _chain("scaled_e1", lambda m, x, value: value - 1 / x)
    ein = _chain("ein", lambda m, x, value: -m.expm1(-x) / x)

    def times_log(self, x: Number, logarithm: Number) -> Number:
        if not self.varies(x) and not self.varies(logarithm):
            return self.base.times_log(x, logarithm)
        slope = self.base.times_log(self.value_of(x), self.slope_of(logarithm))
        if self.varies(x):
            slope = slope + x.slope * self.value_of(logarithm)
        return Dual(self, self.base.times_log(self.value_of(x), self.value_of(logarithm)), slope)

    def piecewise(self, t: Number, negative: Number, positive: Number) -> Number:
        switch = self.value_of(t)
        value = self.base.piecewise(switch, self.value_of(negative), self.value_of(positive))
        slope = self.base.piecewise(self._decide(switch), self.slope_of(negative), self.slope_of(positive))
        return Dual(self, value, slope)

    def abs(self, x: Number) -> Number:
        if not self.varies(x):
            return self.base.abs(x)
        return Dual(self, self.base.abs(x.value), self.base.piecewise(self._decide(x.value), -1, 1) * x.slope)

    def gamma_lower(self, a: Number, x: Number) -> Number:
        return self._incomplete_gamma(self.base.gamma_lower, 1, a, x)

    def gamma_upper(self, a: Number, x: Number) -> Number:
        return self._incomplete_gamma(self.base.gamma_upper, -1, a, x)

    def _incomplete_gamma(self, function: Callable[..., Number], sign: int, a: Number, x: Number) -> Number:
        self._require_constant("the incomplete gamma function", a)
        m, at = self.base, self.value_of(x)
        if not self.varies(x):
            return function(a, x)
        return Dual(self, function(a, at), sign * m.exp(m.xlogy(a - 1, at) - at - m.log_gamma(a)) * x.slope)

    def beta_lower(self, a: Number, b: Number, x: Number, y: Number) -> Number:
        self._require_constant("the incomplete beta function", a, b)
        m, at, rest = self.base, self.value_of(x), self.value_of(y)
        if not self.varies(x):
            return m.beta_lower(a, b, at, rest)
        density = m.exp(m.xlogy(a - 1, at) + m.xlogy(b - 1, rest) - m.log_beta(a, b))
        return Dual(self, m.beta_lower(a, b, at, rest), density * x.slope)

    def zeta(self, s: Number, a: Number) -> Number:
        self._require_constant("the zeta function", s)
        if not self.varies(a):
            return self.base.zeta(s, a)
        return Dual(self, self.base.zeta(s, a.value), -s * self.base.zeta(s + 1, a.value) * a.slope)

    def log_bessel(self, order: Number, x: Number) -> Number:
        self._require_constant("the Bessel function", order)
        m, at = self.base, self.value_of(x)
        value = m.log_bessel(order, at)
        if not self.varies(x):
            return value
        return Dual(self, value, (m.expm1(m.log_bessel(order + 1, at) - value) + order / at) * x.slope)

    def _require_constant(self, function: str, *shapes: Number) -> None:
        if any(map(self.varies, shapes)):
            raise ComputationError(f"The derivative of {function} in its shape is not available.")
