"""Distances in which one law or both have finitely many atoms, perhaps millions."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property

from steinreg.arithmetic.doubled import carried, doubled_arithmetic
from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import ComputationError, Unresolved
from steinreg.core.expression import Expression
from steinreg.core.family import Number
from steinreg.distances.finite.area import area_between
from steinreg.distances.finite.masses import LawMasses, Masses, SampleMasses, SharedAtoms
from steinreg.distances.finite.stations import largest_gap
from steinreg.distances.finite.two_samples import TwoSamples
from steinreg.laws.at_places import atoms_among
from steinreg.laws.atoms import Atoms
from steinreg.laws.finite_law import FiniteLaw
from steinreg.laws.law import Law, once_per_arithmetic
from steinreg.numerics.accuracy import FLOATS

_LARGE_SAMPLE = 1000
_PAIRS = doubled_arithmetic(84)
_SPARE_BITS = 8
"""About how much of an arithmetic's goal is margin."""

Metric = Callable[[Atoms, Law, Numeric], Number]


def finite_pair(p: Law, q: Law) -> SampleAndLaw | TwoSamples | None:
    """The route for these laws, if either is finite. It has `same`, and a method of `m` for each metric."""
    if isinstance(p, FiniteLaw) and isinstance(q, FiniteLaw):
        return TwoSamples(p.atoms, q.atoms)
    sample, law = (p, q) if isinstance(p, FiniteLaw) else (q, p)
    if not isinstance(sample, FiniteLaw):
        return None
    irrational = any(isinstance(x, Expression) for run in law.support.runs for x in (run.origin, run.step))
    return None if irrational else SampleAndLaw(sample.atoms, law, sample is p)


class SampleAndLaw(SharedAtoms):
    def __init__(self, atoms: Atoms, law: Law, sample_first: bool) -> None:
        self._atoms, self._law, self._sample_first = atoms, law, sample_first

    @cached_property
    def sides(self) -> tuple[Masses, Masses]:  # type: ignore[override]
        shared = atoms_among(self._law, self._atoms.values)
        own, other = SampleMasses(self._atoms, shared), LawMasses(self._law, self._atoms.values[shared])
        return (own, other) if self._sample_first else (other, own)

    @property
    def same(self) -> bool | None:
        """None if the supports are the same, so that only the masses can tell."""
        return False if any(side.partial for side in self.sides) else None

    def kolmogorov(self, m: Numeric) -> Number:
        own, other = self._atoms.support, self._law.support
        touching = own.high == other.low or other.high == own.low
        if own.high < other.low or other.high < own.low or (touching and not other.runs):
            return 1
        return self._vectorised(largest_gap, m)

    def wasserstein(self, m: Numeric) -> Number:
        return self._vectorised(area_between, m) if self._law.has_moment(1) else math.inf

    def _vectorised(self, metric: Metric, m: Numeric) -> Number:
        """With many places to visit, pairs of floats are worth a try however far short floats have fallen."""
        if m.bits > FLOATS.bits and m.goal < _PAIRS.goal and len(self._atoms) >= _LARGE_SAMPLE:
            found = self._in_pairs(_PAIRS, metric)
            if found is not None and _PAIRS.good_bits(found) > m.goal - _SPARE_BITS:
                return carried(found, _PAIRS, m)
            if m.vectorised:
                raise Unresolved("pairs of floats fell short")
        return metric(self._atoms, self._law, m)

    @once_per_arithmetic
    def _in_pairs(self, m: Numeric, metric: Metric) -> Number | None:
        try:
            return metric(self._atoms, self._law, m)
        except ComputationError:
            return None
