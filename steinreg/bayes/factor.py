"""A posterior density is a product of factors: the likelihood and the prior."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs

from steinreg.core.conjugacy import Exponents
from steinreg.core.expression import Exact, own_digits
from steinreg.core.family import Number
from steinreg.core.support import Support, interval, plain, ratio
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
    limited_by = ""
    """Why its values have no more digits than floats, if that is so."""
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

    @cached_property
    def _vertex(self) -> Exact:
        """Of a bell, whose two terms would cancel if it lay far from 0."""
        terms = self.exponents.terms
        return plain(ratio(terms[1], -2 * terms[2])) if terms.keys() == {1, 2} else 0

    @cached_property
    def _terms(self) -> Mapping[Exact, Exact]:
        terms = self.exponents.terms
        return {2: terms[2]} if self._vertex else terms

    def _power(self, points: Points, degree: Exact) -> Number:
        m, t = points.m, points.minus(self._vertex)
        return t ** int(degree) if degree == int(degree) else m.power(t, m.number(degree))

    @once_per_points
    def log(self, points: Points) -> Number:
        m, shape = points.m, self.exponents
        terms = [m.number(factor) * self._power(points, k) for k, factor in self._terms.items()]
        if shape.power:
            terms.append(m.number(shape.power) * _log_from(points, 0))
        if shape.complement:
            terms.append(m.number(shape.complement) * _log_from(points, 1))
        return sum(terms, points.full(0))

    def slope(self, points: Points) -> Number:
        m, shape = points.m, self.exponents
        terms = [m.number(factor * k) * self._power(points, k - 1) for k, factor in self._terms.items()]
        terms += [
            m.number(power) / points.minus(end)
            for end, power in enumerate((shape.power, shape.complement))
            if power
        ]
        return sum(terms, points.full(0))

    def own_digits(self) -> int:
        shape = self.exponents
        return max(map(own_digits, (shape.power, shape.complement, *shape.terms.values())))


def _log_from(points: Points, end: int) -> Number:
    """log|t − end|, with every digit next to the other end of (0, 1), where a huge count multiplies it."""
    m = points.m
    if points.anchor == 1 - end and points.hull.low >= 0:
        return m.log1p(-points.offset if end else points.offset)
    return m.log(m.abs(points.minus(end)))
