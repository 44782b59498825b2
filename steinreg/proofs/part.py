"""A law as a sum of parts: each a family's density or lattice, weighted, moved and cut to a window."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, Self

from flint import arb, ctx

from steinreg.core.expression import Exact, is_infinite, rational, spell
from steinreg.core.family import Number
from steinreg.laws.law import Law
from steinreg.proofs.arithmetic import ARB, as_real
from steinreg.proofs.jet import Frame
from steinreg.proofs.place import Place, place_at
from steinreg.proofs.real import ONE, Real
from steinreg.proofs.stretch import Hump, Stretch


def table_goal() -> int:
    """The accuracy of tails that have no closed form. It rises with the precision."""
    return int(ctx.prec * 0.65)


class Formulas:
    """A family's formulas, on balls."""

    def __init__(self, law: Law) -> None:
        self.law, family = law, law.family
        self.family: Any = family.converted(ARB.number)
        self._log_density = law.formula("density") or type(family).log_density
        self._kernel = law.formula("kernel") if family.normalised else None
        # Shortcuts are on the scale of the true density, which an unnormalised formula is not.
        self.has_tails = family.normalised and (hasattr(family, "cdf") or hasattr(family, "sf"))
        self.mean, self.variance = self._moment("mean", 1), self._moment("variance", 2)
        self.has_balance = self._kernel is not None and self.mean is not None and not law.support.has_gaps

    def _moment(self, name: str, order: int) -> Real | None:
        index = self.law.family.tail_index()
        known = hasattr(self.family, name) and (index is None or index > order)
        return ARB.number(getattr(self.family, name)(ARB)) if known else None

    @cached_property
    def humps(self) -> list[Hump]:
        if hasattr(self.family, "bulk"):
            centre, width = map(ARB.number, self.family.bulk(ARB))
            return [(centre, width.ball)]
        return [(ARB.number(rational(mark.centre)), arb(mark.log_width).exp()) for mark in self.law.landmarks]

    def log_density(self, z: Number) -> Number:
        return ARB.number(self._log_density(self.family, z, ARB))

    def cdf(self, z: Real) -> Real:
        right = z.ball > self.humps[0][0].ball
        if hasattr(self.family, "sf") and (right or not hasattr(self.family, "cdf")):
            return ONE - as_real(self.family.sf(z, ARB))
        return as_real(self.family.cdf(z, ARB))

    def kernel(self, z: Real) -> Real:
        assert self._kernel is not None
        return as_real(self._kernel(self.family, z, ARB))


class Part(ABC):
    """`weight` times the law of shift + scale·Z, on the places above `low` up to `high`."""

    low: Place
    high: Place
    weight = ONE
    humps: list[Hump]

    def __init__(self, shift: Exact, scale: Exact) -> None:
        self.exact_shift, self.exact_scale = shift, scale
        self.shift: Real = ARB.number(shift)
        self.scale: Real = ARB.number(scale)
        self.direction = place_at(scale).side_of(place_at(0))
        self._moved = not (self.shift.is_zero and (self.scale - 1).is_zero)
        self.size: Real = self.scale * self.direction

    def position(self, z: Exact) -> Exact:
        if is_infinite(z):
            return z * self.direction
        return self.exact_shift if spell(z) == "0" else self.exact_shift + self.exact_scale * z

    def source(self, x: Number) -> Number:
        return (x - self.shift) / self.scale if self._moved else x

    def weighted(self, factor: Real) -> Self:
        twin = copy.copy(self)
        twin.weight = self.weight * factor
        return twin

    def mass(self, start: Place, end: Place) -> Real:
        """The mass above `start`, up to `end`."""
        return (self.mass_up_to(end) - self.mass_up_to(start)) * self.weight

    def excess(self, place: Place, upper: bool) -> Real:
        """E(X − x)⁺ if `upper`, else E(x − X)⁺."""
        start, end = (place, self.high) if upper else (self.low, place)
        moment = (self.moment_up_to(end) - self.moment_up_to(start)) * self.weight
        excess = moment - (place.x - self.pivot) * self.mass(start, end)
        return excess if upper else -excess

    def reaches(self, stretch: Stretch) -> bool:
        """Whether the window holds a stretch that no edge lies within."""
        return not (stretch.start < self.low or self.high < stretch.end)

    def moved_humps(self, formulas: Formulas) -> list[Hump]:
        return [
            (self.shift + self.scale * centre, self.size.ball * width) for centre, width in formulas.humps
        ]

    def log_density_in_u(self, x: Number, frame: Frame) -> Number:
        return self.log_density(x) + frame.u

    @abstractmethod
    def cut(self, low: Place, high: Place) -> Self | None:
        """What lies above `low` up to `high`, if anything."""

    @abstractmethod
    def mass_up_to(self, place: Place) -> Real:
        """The unweighted mass up to the place, give or take a constant."""

    @abstractmethod
    def moment_up_to(self, place: Place) -> Real:
        """Likewise, the mean of X − pivot over that mass."""

    @property
    @abstractmethod
    def pivot(self) -> Real: ...

    @abstractmethod
    def log_density(self, x: Number) -> Number:
        """The log of the weighted density, or of the weighted mass continued between the atoms."""
