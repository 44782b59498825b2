"""A real number as a rational plus a ball, so that ties stay ties and 1 − tail keeps the tail's digits."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from steinreg.core.errors import ComputationError

INFINITE = arb.pos_inf()
NOTHING = arb(0)
_NIL = fmpq(0)
_LONGEST_EXACT_POWER = 16


class Real:
    """exact + rest, where `rest` is None for a rational. `ball` holds the sum."""

    __slots__ = ("ball", "exact", "is_named", "rest")

    def __init__(self, exact: Any, rest: Any = None) -> None:
        self.exact, self.rest, self.is_named = exact, rest, False
        self.ball: Any = arb(exact) if rest is None else rest + exact if exact else rest

    def named(self) -> Real:
        """Declare that this object stands for one number, so that it cancels against itself.

        Others do not: one ball may enclose several different numbers, as a bound on a run of tails does.
        """
        self.is_named = True
        return self

    @property
    def is_zero(self) -> bool:
        return bool(self.ball.is_zero())

    @property
    def is_negative(self) -> bool | None:
        """None if the ball leaves it open."""
        return True if self.ball < 0 else False if self.ball >= 0 else None

    def __neg__(self) -> Real:
        return Real(-self.exact, None if self.rest is None else -self.rest)

    def __abs__(self) -> Real:
        negative = self.is_negative
        return self.through(abs) if negative is None else -self if negative else self

    def __add__(self, other: Any) -> Real:
        if type(other) is not Real and (other := literal(other)) is None:
            return NotImplemented
        rest = (
            other.rest if self.rest is None else self.rest if other.rest is None else self.rest + other.rest
        )
        return Real(self.exact + other.exact, rest)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Real:
        if type(other) is not Real and (other := literal(other)) is None:
            return NotImplemented
        if other.rest is None:
            return Real(self.exact - other.exact, self.rest)
        if other is self and self.is_named:
            return ZERO
        return Real(self.exact - other.exact, -other.rest if self.rest is None else self.rest - other.rest)

    def __rsub__(self, other: Any) -> Real:
        return (-self).__add__(other)

    def __mul__(self, other: Any) -> Real:
        if type(other) is not Real and (other := literal(other)) is None:
            return NotImplemented
        if other.rest is not None:
            if self.rest is not None:
                return Real(_NIL, self.ball * other.ball)
            self, other = other, self
        return Real(self.exact * other.exact, None if self.rest is None else self.rest * other.ball)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Real:
        if type(other) is not Real and (other := literal(other)) is None:
            return NotImplemented
        if other.rest is not None or not other.exact:
            return Real(_NIL, self.ball / other.ball)
        return Real(self.exact / other.exact, None if self.rest is None else self.rest / other.ball)

    def __rtruediv__(self, other: Any) -> Real:
        top = literal(other)
        return NotImplemented if top is None else top / self

    def __pow__(self, other: Any) -> Real:
        if type(other) is not int:
            exponent = other if type(other) is Real else literal(other)
            return NotImplemented if exponent is None else self.power(exponent)
        if other < 0:
            return 1 / self**-other
        if other > _LONGEST_EXACT_POWER:
            return within(self.ball**other)
        # Arb's own power of a ball across 0 is NaN.
        return math.prod([self] * other, start=ONE)

    def __rpow__(self, other: Any) -> Real:
        base = literal(other)
        return NotImplemented if base is None else base.power(self)

    def __bool__(self) -> bool:
        raise TypeError("a formula must not branch on its numbers; use m.piecewise")

    def through(self, function: Callable[[Any], Any]) -> Real:
        return within(function(self.ball))

    def power(self, exponent: Real) -> Real:
        if exponent.is_zero:
            return ONE
        if self.ball.contains(0) and exponent.ball > 0:
            return within(NOTHING.union(self.ball.abs_upper() ** exponent.ball))
        return (exponent * self.log()).exp()

    def exp(self) -> Real:
        return within(self.ball.exp())

    def expm1(self) -> Real:
        return self.exp() - 1 if self.ball < -1 else within(self.ball.expm1())

    def log(self) -> Real:
        return within(self.rest.log1p() if self.exact == 1 and self.rest is not None else self.ball.log())

    def log1p(self) -> Real:
        return (self + 1).log() if self.ball < -0.5 else within(self.ball.log1p())

    def hull(self, other: Real) -> Real:
        return within(self.ball.union(other.ball))


ZERO, ONE = Real(_NIL), Real(fmpq(1))


def within(ball: Any) -> Real:
    """The number that a ball encloses."""
    return Real(_NIL, ball)


def literal(value: object) -> Real | None:
    """An int, a Fraction or a float that was not rounded; None for anything else."""
    if isinstance(value, int):
        return Real(fmpq(value))
    if isinstance(value, float) and not (math.isfinite(value) and Fraction(repr(value)) == value):
        raise ComputationError(f"a formula holds the float {value!r}, which is not exact")
    return Real(fmpq(*value.as_integer_ratio())) if isinstance(value, Fraction | float) else None


def lowest(*bounds: Any) -> Any:
    """The best of several upper bounds. Arb's own minimum would blur it with the radii of the others."""
    return min(bounds, key=arb.upper)


def log2(size: Any) -> float:
    """About log₂ of a ball's largest magnitude, within the range of floats: for steering only."""
    if not size.is_finite():
        return math.inf
    mantissa, exponent = size.abs_upper().man_exp()
    return math.log2(int(mantissa)) + max(min(int(exponent), 10**300), -(10**300)) if mantissa else -math.inf
