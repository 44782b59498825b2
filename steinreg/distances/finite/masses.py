"""Total variation, Hellinger and Kullback–Leibler, which see only the atoms that two laws share."""

from __future__ import annotations

import math
from fractions import Fraction

from steinreg.arithmetic.exact_array import ExactArray
from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.core.family import Number
from steinreg.laws.at_places import at_places
from steinreg.laws.atoms import Atoms
from steinreg.laws.cells import spans_of
from steinreg.laws.law import Law, once_per_arithmetic


class SampleMasses:
    """A finite law's masses at the shared atoms. `partial` says that it has mass elsewhere too."""

    def __init__(self, atoms: Atoms, shared: Plain) -> None:
        self.count, self.partial = len(shared), len(shared) < len(atoms)
        self._shares = atoms.shares(atoms.weights[shared])
        self._rest = Fraction(atoms.total - int(atoms.weights[shared].sum()), atoms.total)

    @once_per_arithmetic
    def masses(self, m: Numeric) -> Number:
        return self._shares.numbers(m)

    def logs(self, m: Numeric) -> Number:
        return m.log(self.masses(m))

    def rest(self, m: Numeric) -> Number:
        return m.number(self._rest)


class LawMasses:
    """The same for any other law."""

    def __init__(self, law: Law, shared: ExactArray) -> None:
        self._law, self._shared, self.count = law, shared, len(shared)
        support = law.support
        self.partial = bool(support.intervals) or sum(span.count for span in spans_of([support])) > self.count

    def masses(self, m: Numeric) -> Number:
        return m.exp(self.logs(m))

    @once_per_arithmetic
    def logs(self, m: Numeric) -> Number:
        return at_places(self._law.log_density, self._law, self._shared, m)

    def rest(self, m: Numeric) -> Number:
        return 1 - m.sum(self.masses(m)) if self.partial else m.number(0)


Masses = SampleMasses | LawMasses


class SharedAtoms:
    """A subclass finds the masses of p and of q at the atoms that both have."""

    sides: tuple[Masses, Masses]

    def tv(self, m: Numeric) -> Number:
        p, q = self.sides
        return (m.sum(m.abs(p.masses(m) - q.masses(m))) + p.rest(m) + q.rest(m)) / 2 if p.count else 1

    def hellinger(self, m: Numeric) -> Number:
        p, q = self.sides
        if not p.count:
            return 1
        shared = m.sum(m.square(m.sqrt(p.masses(m)) - m.sqrt(q.masses(m))))
        return m.sqrt((shared + p.rest(m) + q.rest(m)) / 2)

    def kl(self, m: Numeric) -> Number:
        p, q = self.sides
        return math.inf if p.partial else m.sum(p.masses(m) * (p.logs(m) - q.logs(m)))
