"""The math namespace `m` that formulas are written over."""

from __future__ import annotations

from abc import ABC, abstractmethod

from steinreg.core.errors import ComputationError
from steinreg.core.family import Number
from steinreg.core.setting import Function


class Arithmetic(ABC):
    """Every function takes ints, Fractions and this arithmetic's own numbers, alone or in arrays."""

    @abstractmethod
    def number(self, value: object) -> Number:
        """`value` in this arithmetic. Write a constant such as 1/3 as `m.number(1) / 3`."""

    @property
    @abstractmethod
    def pi(self) -> Number: ...

    @abstractmethod
    def exp(self, x: Number) -> Number: ...

    @abstractmethod
    def expm1(self, x: Number) -> Number: ...

    @abstractmethod
    def log(self, x: Number) -> Number: ...

    @abstractmethod
    def log1p(self, x: Number) -> Number: ...

    @abstractmethod
    def sqrt(self, x: Number) -> Number: ...

    @abstractmethod
    def abs(self, x: Number) -> Number: ...

    @abstractmethod
    def sin(self, x: Number) -> Number: ...

    @abstractmethod
    def cos(self, x: Number) -> Number: ...

    @abstractmethod
    def atan(self, x: Number) -> Number: ...

    @abstractmethod
    def sinh(self, x: Number) -> Number: ...

    @abstractmethod
    def log_gamma(self, x: Number) -> Number:
        """log Γ(x), for x > 0."""

    @abstractmethod
    def digamma(self, x: Number) -> Number: ...

    @abstractmethod
    def normal_cdf(self, x: Number) -> Number:
        """Φ(x), with full relative accuracy far to the left."""

    @abstractmethod
    def gamma_lower(self, a: Number, x: Number) -> Number:
        """The regularised lower incomplete gamma function."""

    @abstractmethod
    def gamma_upper(self, a: Number, x: Number) -> Number:
        """The regularised upper incomplete gamma function."""

    @abstractmethod
    def beta_lower(self, a: Number, b: Number, x: Number, y: Number) -> Number:
        """The regularised incomplete beta function at x, given y = 1 − x too: either may be the tiny one.

        The upper tail is `beta_lower(b, a, y, x)`.
        """

    @abstractmethod
    def zeta(self, s: Number, a: Number) -> Number:
        """Hurwitz's zeta function, the sum of (a + k)^−s over k ≥ 0, for s > 1 and a > 0."""

    @abstractmethod
    def piecewise(self, t: Number, negative: Number, positive: Number) -> Number:
        """`negative` where t < 0, else `positive`. The branch not taken may be undefined."""

    def log_bessel(self, order: Number, x: Number) -> Number:
        """log I(order, x) − x, for the modified Bessel function I with order > −1 and x ≥ 0."""
        raise ComputationError("The Bessel function is not available in this arithmetic.")

    def scaled_e1(self, x: Number) -> Number:
        """eˣ·E₁(x), for the exponential integral E₁ and x > 0."""
        raise ComputationError("The exponential integral is not available in this arithmetic.")

    def ein(self, x: Number) -> Number:
        """E₁(x) + log x + γ, with full relative accuracy near 0."""
        return self.scaled_e1(x) * self.exp(-x) + self.log(x) + self.euler

    def log_normal_cdf(self, x: Number) -> Number:
        """log Φ(x), also where Φ underflows."""
        return self.log(self.normal_cdf(x))

    def normal_hazard(self, x: Number) -> Number:
        """φ(x)/Φ(−x), also where both underflow."""
        return self.exp(-self.square(x) / 2 - self.log_normal_cdf(-x)) / self.sqrt(2 * self.pi)

    def quotient(self, x: Number, y: Number) -> Number:
        """x/y, written so that the search for humps looks where y is small."""
        return x / y

    def square(self, x: Number) -> Number:
        return x * x

    def power(self, x: Number, y: Number) -> Number:
        """x to the power y, for x ≥ 0."""
        return self.exp(self.xlogy(y, x))

    def xlogy(self, x: Number, y: Number) -> Number:
        """x·log(y), and 0 where x is 0."""
        return self.times_log(x, self.log(y))

    def xlog1py(self, x: Number, y: Number) -> Number:
        """x·log(1 + y), and 0 where x is 0."""
        return self.times_log(x, self.log1p(y))

    def times_log(self, x: Number, logarithm: Number) -> Number:
        """A product in which 0 × (−∞) is 0."""
        return x * logarithm

    def minimum(self, x: Number, y: Number) -> Number:
        return self.piecewise(x - y, x, y)

    def maximum(self, x: Number, y: Number) -> Number:
        return self.piecewise(x - y, y, x)

    def softplus(self, x: Number) -> Number:
        """log(1 + eˣ), without overflow."""
        return self.maximum(x, 0) + self.log1p(self.exp(-self.abs(x)))

    def log_rising(self, a: Number, k: Number) -> Number:
        """log Γ(a + k) − log Γ(a)."""
        return self.log_gamma(a + k) - self.log_gamma(a)

    def log_beta(self, a: Number, b: Number) -> Number:
        return self.log_gamma(a) + self.log_gamma(b) - self.log_gamma(a + b)

    def log_choose(self, n: Number, k: Number) -> Number:
        return self.log_rising(n - k + 1, k) - self.log_gamma(k + 1)

    @property
    def euler(self) -> Number:
        """Euler's constant."""
        return -self.digamma(1)

    def derivative(self, f: Function, x: Number) -> Number:
        """The derivative of `f(x, m)` at x, by dual numbers."""
        from steinreg.arithmetic.dual import DualArithmetic

        return DualArithmetic(self).differentiate(f, x)
