"""The math namespace on Arb's balls: every result encloses the true value, or is NaN."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any, cast

from flint import arb, ctx

from steinreg.arithmetic.base import Arithmetic
from steinreg.core.errors import ComputationError
from steinreg.core.exact import to_exact
from steinreg.core.expression import Expression, evaluate, spell
from steinreg.core.family import Number
from steinreg.proofs import incomplete
from steinreg.proofs.jet import UP_TO_ONE, Jet
from steinreg.proofs.real import ZERO, Real, literal, within


class NoSeries(ComputationError):
    """A special function is needed over a range of x, but can only be enclosed at a point."""


def _own(name: str) -> Any:
    """A function that `Real` and `Jet` each have their own way to."""
    return lambda self, x: getattr(self.number(x), name)()


def _analytic(name: str) -> Any:
    """A function that Arb has for balls and for series alike."""
    return lambda self, x: self.number(x).through(lambda value: getattr(value, name)())


def _pointwise(name: str, function: Callable[..., Real]) -> Any:
    def method(self: ArbArithmetic, *arguments: Number) -> Real:
        numbers = [self.number(argument) for argument in arguments]
        if any(type(number) is Jet for number in numbers):
            raise NoSeries(f"a density holds {name}, which is only enclosed at single points")
        return function(*numbers)

    return method


@lru_cache(256)
def _irrational(text: str, _bits: int) -> Number:
    """Numbers that are written alike become one object, whose difference from itself is exactly 0."""
    return evaluate(to_exact(text), ARB).named()


def _is_unbounded(x: Number) -> bool:
    return type(x) is Jet and x.frame.endless and not x.flat()[0].is_finite()


class ArbArithmetic(Arithmetic):
    """Its numbers are `Real`s, and `Jet`s where they vary with x. Its precision is Arb's process-wide one."""

    def number(self, value: object) -> Number:
        if type(value) is Real or type(value) is Jet:
            return value
        if isinstance(value, Expression):
            return _irrational(spell(value), ctx.prec)
        if (number := literal(value)) is None:
            raise ComputationError(f"a formula holds a {type(value).__name__}, which cannot be enclosed")
        return number

    @property
    def pi(self) -> Number:
        return within(arb.pi())

    exp, expm1, log, log1p, abs = map(_own, ("exp", "expm1", "log", "log1p", "__abs__"))
    sin, cos, atan = map(_analytic, ("sin", "cos", "atan"))

    digamma = _pointwise("the digamma function", lambda x: within(x.ball.digamma()))
    zeta = _pointwise("the zeta function", lambda s, a: within(s.ball.zeta(a.ball)))
    gamma_lower = _pointwise("an incomplete gamma function", incomplete.gamma_lower)
    beta_lower = _pointwise("an incomplete beta function", incomplete.beta_lower)
    scaled_e1 = _pointwise("an exponential integral", lambda x: within(x.ball.hypgeom_u(1, 1)))
    log_bessel = _pointwise(
        "a Bessel function", lambda order, x: within(x.ball.bessel_i(order.ball, scaled=True).log())
    )

    def gamma_upper(self, a: Number, x: Number) -> Number:
        return 1 - self.gamma_lower(a, x)

    def sqrt(self, x: Number) -> Number:
        return self.power(x, Fraction(1, 2))

    def power(self, x: Number, y: Number) -> Number:
        return self.number(x) ** self.number(y)

    def sinh(self, x: Number) -> Number:
        return (self.expm1(x) - self.expm1(-x)) / 2

    def softplus(self, x: Number) -> Number:
        # Both forms hold everywhere, so there is no kink where they meet.
        if self.number(x).is_negative is False:
            return x + self.log1p(self.exp(-x))
        return self.log1p(self.exp(x))

    def log_gamma(self, x: Number) -> Number:
        x = self.number(x)
        if _is_unbounded(x) and (x - 2).is_negative is False:
            # By Stirling's formula, from x = 2 on.
            return x * (self.log(x) - 1.5 * within(UP_TO_ONE))
        return x.through(lambda value: value.lgamma())

    def normal_cdf(self, x: Number) -> Number:
        x = self.number(x)
        if x.is_negative is False:
            return 1 - x.through(lambda value: (value / arb(2).sqrt()).erfc() / 2)
        return x.through(lambda value: (value / -arb(2).sqrt()).erfc() / 2)

    def log_normal_cdf(self, x: Number) -> Number:
        if _is_unbounded(x):
            # Φ(x) ≥ φ(|x| + 1) ≥ exp(−x² − 2).
            return -(x * x + 2) * within(UP_TO_ONE)
        if type(x) is Real and x.ball < -100:
            half_square = x.ball * x.ball / 2
            return within((half_square.hypgeom_u(0.5, 0.5) / (2 * arb.pi().sqrt())).log() - half_square)
        log = self.log(self.normal_cdf(x))
        if type(log) is not Jet or log.flat()[0].is_finite():
            return log
        values = x.flat()[0]
        return x.either(*(self.log(self.normal_cdf(within(end))) for end in (values.lower(), values.upper())))

    def times_log(self, x: Number, logarithm: Number) -> Number:
        return ZERO if self.number(x).is_zero else x * logarithm

    def piecewise(self, t: Number, negative: Number, positive: Number) -> Number:
        t, negative, positive = map(self.number, (t, negative, positive))
        if (below := t.is_negative) is not None:
            return negative if below else positive
        # Two constants with a switch between them are not one constant.
        varying = next((part for part in (negative, positive, t) if type(part) is Jet), None)
        return negative.hull(positive) if varying is None else varying.either(negative, positive)


ARB = ArbArithmetic()


def as_real(value: object) -> Real:
    """A number that does not vary with x."""
    return cast(Real, ARB.number(value))
