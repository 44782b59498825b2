"""Functions of u, where x = anchor ± eᵘ: Taylor series on a ball of u, or envelopes all the way to u = ±∞.

A function is held as base + unit × body. The unit is a power of eᵘ that is carried symbolically, so that one
ball can span many orders of magnitude of x and still have a sharp logarithm.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from flint import arb, arb_series, fmpq_poly

from steinreg.core.errors import ComputationError
from steinreg.proofs.real import INFINITE, NOTHING, ONE, ZERO, Real, literal, within

UP_TO_ONE = arb(0.5, 0.5)


class Frame:
    """The first `length` Taylor coefficients in u, each enclosed at every point of a ball."""

    endless = False
    _order_of_offset: Any = 1

    def __init__(self, u: Any, length: int) -> None:
        self.length, self._u = length, u
        self._units: dict[str, Any] = {}

    def series(self, *coefficients: Any) -> Any:
        return arb_series(list(coefficients[: self.length]), prec=self.length)

    def function(self, base: Real, order: Any, body: Any) -> Any:
        return Jet(self, base, order, body)

    def coefficients(self, value: Real | Jet) -> list[Any]:
        series = value.flat() if isinstance(value, Jet) else self.series(value.ball)
        if series.prec < self.length:
            raise ComputationError("Arb's limit on the length of series was changed meanwhile")
        return [series[k] for k in range(self.length)]

    @property
    def u(self) -> Any:
        return self.log_unit(self._order_of_offset)

    def variable(self, anchor: Real = ZERO, direction: int = 1) -> Any:
        """anchor ± eᵘ."""
        return self.function(anchor, self._order_of_offset, self.series(direction))

    def unit(self, order: Any) -> Any:
        if (key := str(order)) not in self._units:
            self._units[key] = (self.series(self._u, 1) * order).exp()
        return self._units[key]

    def log_unit(self, order: Any) -> Any:
        return self.function(ZERO, 0, self.series(self._u, 1) * order)

    def leads(self, order: Any, mine: Any, theirs: Any) -> bool:
        """Whether unit × mine is the larger of the two. Either answer is sound."""
        return bool((self._u.mid() * order).exp().mid() * abs(mine.mid()) > abs(theirs.mid()))


class EndlessFrame(Frame):
    """Every u from `edge` outwards, where |edge| ≥ 1. With v = |u|, the order k + j·t means e^(k·v)·v^j."""

    endless = True

    def __init__(self, edge: Any) -> None:
        super().__init__(edge, 1)
        self.start, self.side = edge.abs_lower(), 1 if edge > 0 else -1
        self._order_of_offset = fmpq_poly([self.side])

    def function(self, base: Real, order: Any, body: Any) -> Any:
        """What is bounded and does not decay is just a number in a ball."""
        return Jet(self, base, order, body) if order and body.length() else base + within(body[0])

    def most(self, order: Any) -> Any:
        """The unit's largest value, if it only falls from the edge on; else NaN."""
        rate, degree = order[0], order[1]
        if rate <= 0 and self.start * rate + degree <= 0:
            return (self.start * rate + self.start.log() * degree).exp()
        return arb.nan()

    def unit(self, order: Any) -> Any:
        return self.series(self.most(order) * UP_TO_ONE)

    def log_unit(self, order: Any) -> Any:
        # (log v)/v falls from v = e on.
        peak = self.start.max(arb.const_e())
        slope = UP_TO_ONE * (peak.log() / peak) * order[1] + order[0]
        return self.function(ZERO, fmpq_poly([0, 1]), self.series(slope))

    def leads(self, order: Any, mine: Any, theirs: Any) -> bool:
        return bool((order[0], order[1]) > (0, 0))

    def range_of(self, value: Real | Jet) -> tuple[Any, Any]:
        """A lower and an upper bound, which may be infinite."""
        if isinstance(value, Real):
            low = high = value.ball
        elif not self.leads(value.order, None, None):
            low = high = value.flat()[0]
        else:
            body, least = value.body[0], 1 / self.most(-value.order)
            low = value.base.ball + body.lower() * least if body >= 0 else arb.nan()
            high = value.base.ball + body.upper() * least if body <= 0 else arb.nan()
        return low.lower() if low.is_finite() else -INFINITE, high.upper() if high.is_finite() else INFINITE

    def is_known(self, value: Real | Jet) -> bool:
        return bool((value.ball if isinstance(value, Real) else value.base.ball + value.body[0]).is_finite())

    def ceiling(self, value: Real | Jet) -> Any:
        """A positive function that is at least |value|, and whose log is known."""
        if isinstance(value, Real):
            return within(value.ball.abs_upper())
        return self.function(self.ceiling(value.base), value.order, self.series(value.body[0].abs_upper()))

    def integral_of_exp(self, log: Real | Jet) -> Any:
        """An upper bound on ∫ exp(log) du, which may be infinite."""
        if isinstance(log, Real):
            return INFINITE
        _, rate = self.range_of(Jet(self, ZERO, log.order, log.body) / (self.u * self.side))
        bound = (log.base.ball + rate * self.start).exp() / -rate
        return bound.upper() if rate < 0 and bound.is_finite() else INFINITE


class Jet:
    __slots__ = ("base", "body", "frame", "order")

    def __init__(self, frame: Frame, base: Real, order: Any, body: Any) -> None:
        self.frame, self.base, self.order, self.body = frame, base, order, body

    def flat(self) -> Any:
        """The whole function as one series."""
        return (self.body * self.frame.unit(self.order) if self.order else self.body) + self.base.ball

    def _product(self) -> tuple[Any, Any]:
        """The whole function as unit × body."""
        if self.base.is_zero:
            return self.order, self.body
        if self.order and self.frame.leads(self.order, self.body[0], self.base.ball):
            return self.order, self.body + self.frame.unit(-self.order) * self.base.ball
        return self.order * 0, self.flat()

    @property
    def is_negative(self) -> bool | None:
        return within(self._product()[1][0]).is_negative

    @property
    def is_zero(self) -> bool:
        return False

    def __neg__(self) -> Jet:
        return Jet(self.frame, -self.base, self.order, -self.body)

    def __abs__(self) -> Any:
        negative = self.is_negative
        if negative is not None:
            return -self if negative else self
        order, body = self._product()
        return self._kinked(order, NOTHING.union(body[0].abs_upper()))

    def _kinked(self, order: Any, ball: Any) -> Any:
        """A function with these values and no derivatives."""
        return self.frame.function(ZERO, order, self.frame.series(ball, *[arb.nan()] * self.frame.length))

    def either(self, *branches: Real | Jet) -> Any:
        """A function that is one of two branches at each point."""
        first, second = (self.frame.coefficients(branch)[0] for branch in branches)
        return self._kinked(0, first.union(second))

    def __add__(self, other: Any) -> Any:
        frame = self.frame
        if type(other) is not Jet:
            return Jet(frame, self.base + other, self.order, self.body)
        base, lead = self.base + other.base, self.order - other.order
        if not lead:
            return frame.function(base, self.order, self.body + other.body)
        if not frame.leads(lead, self.body[0], other.body[0]):
            self, other, lead = other, self, -lead
        return frame.function(base, self.order, self.body + other.body * frame.unit(-lead))

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        return (
            self + -other if type(other) is Jet else Jet(self.frame, self.base - other, self.order, self.body)
        )

    def __rsub__(self, other: Any) -> Any:
        return -(self - other)

    def __mul__(self, other: Any) -> Any:
        if type(other) is not Jet:
            factor = other if type(other) is Real else ONE * other
            return self.frame.function(self.base * factor, self.order, self.body * factor.ball)
        (order, body), (other_order, other_body) = self._product(), other._product()
        return self.frame.function(ZERO, order + other_order, body * other_body)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Any:
        return self * (ONE / other)

    def __rtruediv__(self, other: Any) -> Any:
        order, body = self._product()
        if body[0] > 0 or body[0] < 0:
            return self.frame.function(ZERO, -order, body.inv()) * other
        return self._kinked(0, arb.nan())

    def __pow__(self, other: Any) -> Any:
        if type(other) is not int:
            return self.power(other if isinstance(other, Real | Jet) else literal(other))
        if other <= 1:
            return self if other == 1 else 1 / self**-other if other else ONE
        half = self ** (other // 2)
        return half * half * self if other % 2 else half * half

    def __rpow__(self, other: Any) -> Any:
        return (self * (ONE * other).log()).exp()

    __bool__ = Real.__bool__

    def through(self, function: Callable[[Any], Any]) -> Any:
        """An analytic function of this one."""
        return self.frame.function(ZERO, 0, function(self.flat()))

    def power(self, exponent: Any) -> Any:
        if type(exponent) is not Real or exponent.rest is not None:
            return (self.log() * exponent).exp()
        order, body = self._product()
        if body[0].contains(0):
            return self._kinked(order * exponent.exact, within(body[0]).power(exponent).ball)
        return self.frame.function(ZERO, order * exponent.exact, (body.log() * exponent.ball).exp())

    def exp(self) -> Any:
        if isinstance(self.frame, EndlessFrame):
            low, high = self.frame.range_of(self)
            return within(low.exp().union(high.exp()) if high.is_finite() else arb.nan())
        return self.through(arb_series.exp)

    def expm1(self) -> Any:
        if self.frame.endless:
            return self.exp() - 1
        series = self.flat()
        return Jet(self.frame, ZERO, 0, self.frame.series(series[0].expm1(), *series.exp().coeffs()[1:]))

    def log(self) -> Any:
        order, body = self._product()
        if not body[0] > 0:
            return self._kinked(0, arb.nan())
        rest = self.frame.function(ZERO, 0, body.log())
        return rest + self.frame.log_unit(order) if order else rest

    def log1p(self) -> Any:
        return (self + 1).log()
