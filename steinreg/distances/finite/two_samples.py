"""Two finite laws. Their weights are whole numbers, so F − G is known exactly."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.family import Number
from steinreg.distances.finite.masses import SampleMasses, SharedAtoms
from steinreg.laws.atoms import ROOM_IN_INT64, Atoms


class TwoSamples(SharedAtoms):
    def __init__(self, p: Atoms, q: Atoms) -> None:
        self._total = math.lcm(p.total, q.total)
        keys = np.concatenate(p.values.sort_keys(q.values))
        order = np.argsort(keys, kind="stable")
        tied = np.append(keys[order[1:]] == keys[order[:-1]], False)
        kind = np.int64 if self._total < ROOM_IN_INT64 else object
        rises = [
            sign * atoms.weights.astype(kind) * (self._total // atoms.total)
            for sign, atoms in ((1, p), (-1, q))
        ]
        # F − G after each atom of either law, in order. Between two that coincide it has no extent.
        self._gaps = abs(np.cumsum(np.concatenate(rises)[order])) * ~tied
        self._atoms, self._order = (p, q), order
        self.sides = SampleMasses(p, order[tied]), SampleMasses(q, order[np.flatnonzero(tied) + 1] - len(p))
        self.same = not self._gaps.any()

    def kolmogorov(self, m: Numeric) -> Number:
        largest = Fraction(int(self._gaps.max()), self._total)
        return 1 if largest == 1 else m.number(largest)

    def wasserstein(self, m: Numeric) -> Number:
        return m.number(self._area)

    @cached_property
    def _area(self) -> Fraction:
        # Summed by parts: each value counts by how much |F − G| drops there.
        drops = np.empty(len(self._gaps), object)
        drops[self._order] = -np.diff(self._gaps, prepend=0)
        area = Fraction(0)
        for atoms, own in zip(self._atoms, np.split(drops, [len(self._atoms[0])]), strict=True):
            area += Fraction(atoms.values.numerators @ own, atoms.values.denominator)
        return area / self._total
