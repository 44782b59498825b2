"""A posterior density is a product of factors: the likelihood and the prior."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import attrs

from steinreg.core.conjugacy import Exponents
from steinreg.core.expression import Exact, own_digits
from steinreg.core.family import Number
from steinreg.core.support import Support, interval
from steinreg.numerics.points import Points, once_per_points

COST_OF_A_LAW = 20_000
"""What it costs to build and evaluate a law, in units of one observation's term."""


class Factor(ABC):
    """A function of the parameter that is positive on its support, known up to a constant."""

    support: Support = interval()
    exponents: Exponents | None = None
    """The function itself, if it has the shape of conjugate pairs."""
    cost = 1
    """About how many terms one value takes."""
    differentiable = True
    """Whether `slope` works. If not, it is read off a table of the values."""
    smooth = True
    """Whether it has values between the points of a lattice."""

    @property
    def parameter(self) -> str:
        return "theta"

    def __reduce__(self) -> tuple[Any, ...]:
        """Without what has been worked out and kept."""
        return type(self), attrs.astuple(self, recurse=False)  # type: ignore[arg-type]

    @abstractmethod
    def log(self, points: Points) -> Number: ...

    def slope(self, points: Points) -> Number:
        """The derivative of the log."""
        raise NotImplementedError

    @abstractmethod
    def own_digits(self) -> int: ...

    def hints(self) -> Sequence[Exact]:
        """Places at which there may be a spike too narrow for a grid to show."""
        return ()

    def allows(self, value: Exact) -> bool:
        """Whether the function is positive at exactly this end of its support."""
        return True


@attrs.frozen(slots=False)
class Shape(Factor):
    """A factor in the shape of conjugate pairs. It costs the same however many observations it sums up."""

    exponents: Exponents

    @once_per_points
    def log(self, points: Points) -> Number:
        m, shape = points.m, self.exponents
        terms = [m.number(factor) * _power(points, degree) for degree, factor in shape.terms.items()]
        if shape.power:
            terms.append(m.number(shape.power) * _log_from(points, 0))
        if shape.complement:
            terms.append(m.number(shape.complement) * _log_from(points, 1))
        return sum(terms, points.full(0))

    def slope(self, points: Points) -> Number:
        m, shape = points.m, self.exponents
        terms = [
            m.number(factor * degree) * _power(points, degree - 1) for degree, factor in shape.terms.items()
        ]
        terms += [
            m.number(power) / points.minus(end)
            for end, power in enumerate((shape.power, shape.complement))
            if power
        ]
        return sum(terms, points.full(0))

    def own_digits(self) -> int:
        shape = self.exponents
        return max(map(own_digits, (shape.power, shape.complement, *shape.terms.values())))


def _power(points: Points, degree: Exact) -> Number:
    m = points.m
    return points.x ** int(degree) if degree == int(degree) else m.power(points.x, m.number(degree))


def _log_from(points: Points, end: int) -> Number:
    """log|t − end|, with every digit next to the other end of (0, 1), where a huge count multiplies it."""
    m = points.m
    if points.anchor == 1 - end and points.hull.low >= 0:
        return m.log1p(-points.offset if end else points.offset)
    return m.log(m.abs(points.minus(end)))
