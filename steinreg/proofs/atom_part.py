"""Parts that are atoms, numbered by whole numbers k in the order of the family's own variable."""

from __future__ import annotations

import copy
import math
from abc import abstractmethod
from fractions import Fraction
from typing import Any, Self

from steinreg.core.errors import Unresolved
from steinreg.core.expression import Exact, is_infinite
from steinreg.core.family import Number
from steinreg.laws.atoms import Atoms
from steinreg.proofs.arithmetic import ARB, as_real
from steinreg.proofs.part import Part
from steinreg.proofs.place import Place, once_per_point, place_at
from steinreg.proofs.real import ONE, ZERO, Real

Index = Any
"""An int, or ±math.inf."""


class AtomPart(Part):
    """The atoms from `first` to `last`. Parts with one `grid` have their atoms on one lattice."""

    grid: object = None

    def _span(self, first: Index, last: Index) -> None:
        self.first, self.last = first, last
        low, high = (self.atom(k) for k in (first, last)[:: self.direction])
        self.low, self.high = low.sides()[0], high

    def atom(self, k: Index) -> Place:
        if is_infinite(k):
            return place_at(k * self.direction)
        z = self.value(k)
        x = self.shift + self.scale * ARB.number(z)
        return Place(x, None if x.rest is None else self.position(z))

    def cut(self, low: Place, high: Place) -> Self | None:
        before, last = sorted((self.rank(low), self.rank(high)))
        if before == last:
            return None
        twin = copy.copy(self)
        twin._span(before + 1, last)
        return twin

    @once_per_point
    def _neighbour(self, place: Place) -> tuple[Index, int]:
        """An atom with no other between it and the place, and on which side of it the family's variable is."""
        z = self.source(place.x)
        k = min(max(self.nearest(z), self.first), self.last)
        if not self.is_beside(z, k):
            raise Unresolved("a point could not be told from the atoms around it")
        return k, place.side_of(self.atom(k)) * self.direction

    def rank(self, place: Place) -> Index:
        """The last atom on the side of the place where the family's variable is lower."""
        if not place.is_finite:
            return self.last if place.exact * self.direction > 0 else self.first - 1
        k, side = self._neighbour(place)
        return k if side > 0 or (side == 0 and place.before == (self.direction < 0)) else k - 1

    def count(self, start: Place, end: Place) -> Index:
        first, second = self.rank(start), self.rank(end)
        return (
            0
            if first == second
            else math.inf
            if is_infinite(first) or is_infinite(second)
            else abs(second - first)
        )

    def atom_near(self, place: Place, start: Place, end: Place) -> Place:
        """One of the atoms between `start` and `end`."""
        before, last = sorted((self.rank(start), self.rank(end)))
        return self.atom(min(max(self.nearest(self.source(place.x)), before + 1), last))

    def is_beside(self, z: Real, k: int) -> bool:
        clear_below = k == self.first or (z - self.value(k - 1)).ball > 0
        return bool(clear_below and (k == self.last or (z - self.value(k + 1)).ball < 0))

    def mass(self, start: Place, end: Place) -> Real:
        count = self.count(start, end)
        if count > 1:
            return super().mass(start, end)
        return self.mass_of(max(self.rank(start), self.rank(end))) * self.weight if count else ZERO

    def mass_up_to(self, place: Place) -> Real:
        below = self.mass_through(self.rank(place))
        return below if self.direction > 0 else -below

    def moment_up_to(self, place: Place) -> Real:
        return self.moment_through(self.rank(place)) * self.size

    @abstractmethod
    def value(self, k: int) -> Exact:
        """The family's variable at an atom."""

    @abstractmethod
    def nearest(self, z: Real) -> int:
        """A guess at the nearest atom."""

    @abstractmethod
    def mass_of(self, k: int) -> Real: ...

    @abstractmethod
    def mass_through(self, k: Index) -> Real: ...

    @abstractmethod
    def moment_through(self, k: Index) -> Real: ...


class ListedPart(AtomPart):
    """Finitely many atoms, with rational places and masses."""

    def __init__(self, atoms: Atoms, shift: Exact, scale: Exact) -> None:
        super().__init__(shift, scale)
        self._atoms, self.humps = atoms, []
        self._span(0, len(atoms) - 1)

    @property
    def pivot(self) -> Real:
        return self.shift

    def value(self, k: int) -> Exact:
        return self._atoms.values.item(k)

    def nearest(self, z: Real) -> int:
        middle = z.exact if z.rest is None else z.exact + z.rest.mid().fmpq()
        guess = Fraction(int(middle.p), int(middle.q))
        k = min(self._atoms.values.rank(guess), len(self._atoms) - 1)
        return k - 1 if k and guess - self.value(k - 1) < self.value(k) - guess else k

    def mass_of(self, k: int) -> Real:
        return ONE * int(self._atoms.weights[k]) / self._atoms.total

    def mass_through(self, k: Index) -> Real:
        return ONE * int(self._atoms.below[k + 1]) / self._atoms.total

    def moment_through(self, k: Index) -> Real:
        return as_real(self._atoms.moments_below.item(k + 1))

    def log_density(self, x: Number) -> Number:
        raise NotImplementedError("listed atoms have no grid, so no ratio is asked of them")
