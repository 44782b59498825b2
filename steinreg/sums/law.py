"""The law of a sum: in closed form, by convolution on a lattice, or known only by its moments."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NoReturn

import attrs

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import OutOfReach
from steinreg.core.expression import Exact
from steinreg.core.family import Family, Number
from steinreg.core.registry import Registry
from steinreg.core.summands import Summands
from steinreg.core.sumset import lattice_holding
from steinreg.core.support import Span, Support
from steinreg.laws.affine_law import affine_law
from steinreg.laws.law import Law
from steinreg.laws.point_law import PointLaw
from steinreg.numerics.chart import Landmark
from steinreg.numerics.points import Integrand, Points, once_per_points
from steinreg.sums.masses import Masses
from steinreg.sums.terms import Terms, joined


def law_of_sum(family: Family, summands: Summands, registry: Registry) -> Law:
    terms = Terms(joined(summands, registry), registry)
    if not terms.terms:
        return PointLaw(family, registry, terms.support())
    first, *others = terms.terms
    if not others and first.count == 1:
        return affine_law(family, first.law, terms.shift, first.scale)
    return SumLaw(family, registry, terms)


class UnknownLaw(Law):
    """A law without a density that can be evaluated. `reason` says why."""

    def __init__(self, family: Family, registry: Registry, support: Support, reason: str) -> None:
        super().__init__(family, registry, support)
        self.reason = reason

    def refuse(self) -> NoReturn:
        raise OutOfReach(self.reason)

    @property
    def landmarks(self) -> Sequence[Landmark]:
        """Any will do, and with one the supports alone can still settle a distance."""
        return [Landmark(0, 0.0)]

    def log_density(self, points: Points) -> Number:
        self.refuse()

    def log_slope(self, points: Points) -> Number:
        self.refuse()


class SumLaw(UnknownLaw):
    """The moments are those of the terms. The masses are known too if the terms share a lattice."""

    smooth = False

    def __init__(self, family: Family, registry: Registry, terms: Terms) -> None:
        reason = (
            "The law of this sum is out of reach: its terms neither add in closed form nor share a lattice."
        )
        super().__init__(family, registry, terms.support(), reason)
        self.terms = terms

    @cached_property
    def _lattice(self) -> Span:
        """It holds every atom, even where the support's runs have longer steps."""
        lattice = lattice_holding(self.support.spans) or self.refuse()
        return attrs.evolve(lattice, low=self.support.low, high=self.support.high)

    @cached_property
    def _masses(self) -> Masses:
        return Masses(self.terms, self._lattice, self.own_digits)

    def across_support(self, points: Points, inside: Integrand, below: int, above: int) -> Number:
        whole = self._lattice
        return points.floored(whole).between(
            whole.low, whole.high - whole.step, inside, below, above, closed=True
        )

    @property
    def censored(self) -> bool:
        return not self._masses.complete

    @cached_property
    def landmarks(self) -> Sequence[Landmark]:
        try:
            return self._masses.landmarks()
        except OutOfReach:
            return super().landmarks

    @once_per_points
    def log_density(self, points: Points) -> Number:
        masses, m, log = self._masses, points.m, points.full(-math.inf)
        for run in self.support.runs:
            if Span(-math.inf, math.inf, run.step, run.origin).covers(points.hull):
                found = points.between(run.low, run.high, masses.log_at, -math.inf, -math.inf, closed=True)
                log = m.where(m.floats(found) == -math.inf, log, found)
        return log

    def _tail(self, points: Points, upper: bool) -> Number:
        return self._masses.running(points, "above" if upper else "below")

    def _balance(self, points: Points) -> Number:
        return self._masses.running(points, "balance") * points.m.number(self._lattice.step)

    def tail_index(self) -> Exact | None:
        indices: list[Exact] = [term.law.tail_index() for term in self.terms.terms]
        return None if any(index is None for index in indices) else min(indices)

    def has_moment(self, order: Exact) -> bool:
        return self.terms.without_moment(order) is None

    def _mean(self, m: Numeric) -> Number:
        return self.terms.mean(m)

    def variance(self, m: Numeric) -> Number:
        return self.terms.variance(m)
