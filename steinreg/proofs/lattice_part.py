"""A part on a family's lattice. What the family gives no formula for is added up."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Self

from flint import arb

from steinreg.core.errors import ComputationError, Unresolved
from steinreg.core.expression import Exact, is_infinite, spell
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.proofs.arithmetic import ARB
from steinreg.proofs.atom_part import AtomPart, Index
from steinreg.proofs.part import Formulas, table_goal
from steinreg.proofs.place import Place
from steinreg.proofs.real import NOTHING, ONE, ZERO, Real, within

_MOST_SUMMED = 100_000
_LONGEST_WALK = 16


class LatticePart(AtomPart):
    def __init__(self, formulas: Formulas, run: Span, shift: Exact, scale: Exact) -> None:
        super().__init__(shift, scale)
        if not all(isinstance(number, int | Fraction) for number in (run.origin, run.step)):
            raise ComputationError(f"{formulas.law.family.name} has an irrational lattice of its own")
        self.formulas, self._origin, self._step = formulas, run.origin, run.step
        ends = (run.low, run.high)
        self._whole = [end if is_infinite(end) else (end - run.origin) // run.step for end in ends]
        self._span(*self._whole)
        self._masses: dict[int, Real] = {}
        self._tails: dict[Index, Real] = {self._whole[0] - 1: ZERO, self._whole[1]: ONE}
        self._balances: dict[Index, Real] = dict.fromkeys(self._tails, ZERO)
        self.spacing = step = self.size * self._step
        zero = self.continued(ZERO)
        if zero.rest is None and step.rest is None:
            self.grid = step.exact, zero.exact - step.exact * (zero.exact / step.exact).floor()
        else:
            self.grid = spell(shift), spell(scale), run.origin, run.step
        # A centre off the lattice, since an irrational atom could not be told from it.
        self.humps = [
            (centre + within((step.ball * 0.0371).mid()), width.max(step.ball))
            for centre, width in self.moved_humps(formulas)
        ]

    def cut(self, low: Place, high: Place) -> Self | None:
        if (twin := super().cut(low, high)) is not None:
            vars(twin).pop("_sums", None)
        return twin

    @property
    def pivot(self) -> Real:
        return self.shift + self.scale * (self.formulas.mean if self.formulas.mean is not None else 0)

    def value(self, k: int) -> Exact:
        return self._origin + self._step * k

    def continued(self, k: Number) -> Number:
        """The x of atom k, for a k that need not be whole."""
        return (k * self._step + self._origin) * self.scale + self.shift

    def nearest(self, z: Real) -> int:
        steps = (z - self._origin) / self._step + Fraction(1, 2)
        if steps.rest is None:
            return int(steps.exact.floor())
        return int(steps.ball.mid().floor().mid().fmpz())

    def log_density(self, x: Number) -> Number:
        return self.formulas.log_density(self.source(x)) + self.weight.log()

    def mass_of(self, k: int) -> Real:
        if k not in self._masses:
            self._masses[k] = self.formulas.log_density(ARB.number(self.value(k))).exp()
        return self._masses[k]

    def mass_through(self, k: Index) -> Real:
        if k not in self._tails:
            self._tails[k] = self._closed_tail(k) if self.formulas.has_tails else self._sums.mass_through(k)
        return self._tails[k]

    def _closed_tail(self, k: int) -> Real:
        """From a neighbour on the side of the smaller tail if one is known, since masses are cheaper."""
        for distance in range(1, _LONGEST_WALK):
            below, above = self._tails.get(k - distance), self._tails.get(k + distance)
            if below is not None and below.ball < 0.5:
                return sum(map(self.mass_of, range(k - distance + 1, k + 1)), below)
            if above is not None and above.ball > 0.5:
                return above - sum(map(self.mass_of, range(k + 1, k + distance + 1)), ZERO)
        return self.formulas.cdf(ARB.number(self.value(k)))

    def moment_through(self, k: Index) -> Real:
        if not self.formulas.has_balance:
            return self._sums.moment_through(k)
        if k not in self._balances:
            self._balances[k] = -self.formulas.kernel(ARB.number(self.value(k + 1))) * self.mass_of(k + 1)
        return self._balances[k]

    @cached_property
    def _sums(self) -> Sums:
        if not self.formulas.has_tails:
            return Sums(self, self._whole[0], self._whole[1], ONE)
        return Sums(
            self, self.first, self.last, self.mass_through(self.last) - self.mass_through(self.first - 1)
        )


class Sums:
    """Running sums over the atoms that hold nearly all of a run's `total` mass. The rest is bounded by its mass."""

    def __init__(self, part: LatticePart, first: Index, last: Index, total: Real) -> None:
        self._part, self._first, self._last = part, first, last
        low = high = min(max(part.nearest(part.formulas.humps[0][0]), first), last)
        rest, enough = (total - part.mass_of(low)).ball, total.ball * arb(2) ** -table_goal()
        while (first < low or high < last) and not rest < enough:
            if not rest.rad() < enough:
                raise Unresolved("rounding hides what is left of a sum")
            if high - low > _MOST_SUMMED:
                raise ComputationError(f"{part.formulas.law.family.name} has too many atoms to add up")
            down = high == last or (first < low and part.mass_of(low).ball > part.mass_of(high).ball)
            low, high = low - down, high + (not down)
            rest -= part.mass_of(low if down else high).ball
        self._atoms, self._rest = (
            range(low, high + 1),
            rest.abs_upper() if first < low or high < last else NOTHING,
        )

    def _through(self, sums: list[Real], k: Index) -> Real:
        return sums[min(max(k + 1 - self._atoms.start, 0), len(self._atoms))]

    @cached_property
    def _masses(self) -> list[Real]:
        return list(
            accumulate(map(self._part.mass_of, self._atoms), initial=within(NOTHING.union(self._rest)))
        )

    @cached_property
    def _moments(self) -> list[Real]:
        part, formulas = self._part, self._part.formulas
        pivot = ZERO if formulas.mean is None else formulas.mean
        if not (is_infinite(self._first) or is_infinite(self._last)):
            reach = sum(abs((pivot - part.value(end)).ball) for end in (self._first, self._last))
            outside = reach * self._rest
        elif formulas.mean is not None and formulas.variance is not None:
            outside = (formulas.variance.ball.abs_upper() * self._rest).sqrt()
        else:
            raise ComputationError(
                f"{formulas.law.family.name} has neither a kernel nor a variance in closed form"
            )
        terms = (part.mass_of(k) * (part.value(k) - pivot) for k in self._atoms)
        return list(accumulate(terms, initial=within(arb(0, outside.upper()))))

    def mass_through(self, k: Index) -> Real:
        return self._through(self._masses, k)

    def moment_through(self, k: Index) -> Real:
        return self._through(self._moments, k)
