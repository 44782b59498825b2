"""A law, taken apart into parts."""

from __future__ import annotations

import math

from steinreg.arithmetic.exact_array import ExactArray
from steinreg.core.errors import ComputationError
from steinreg.core.expression import Exact, is_infinite
from steinreg.core.reshape import moved_point
from steinreg.laws.affine_law import AffineLaw
from steinreg.laws.atoms import Atoms
from steinreg.laws.finite_law import FiniteLaw
from steinreg.laws.formula_law import FormulaLaw
from steinreg.laws.law import Law
from steinreg.laws.mixture_law import MixtureLaw
from steinreg.laws.point_law import PointLaw
from steinreg.laws.truncated_law import TruncatedLaw
from steinreg.proofs.arithmetic import ARB
from steinreg.proofs.atom_part import ListedPart
from steinreg.proofs.density_part import DensityPart
from steinreg.proofs.lattice_part import LatticePart
from steinreg.proofs.part import Formulas, Part
from steinreg.proofs.place import Place, place_at
from steinreg.proofs.real import ZERO, Real


def parts_of(law: Law, shift: Exact = 0, scale: Exact = 1) -> list[Part]:
    """The parts of the law of shift + scale·X."""
    match law:
        case PointLaw():
            return [ListedPart(Atoms(ExactArray.of([0])), shift + scale * law.support.low, 1)]
        case FiniteLaw():
            return [ListedPart(law.atoms, shift, scale)]
        case AffineLaw():
            return parts_of(law.base, shift + scale * law.shift, scale * law.scale)
        case MixtureLaw():
            return [
                part.weighted(ARB.number(weight))
                for weight, component in law.parts
                for part in parts_of(component, shift, scale)
            ]
        case TruncatedLaw():
            low, high = sorted(
                place_at(moved_point(end, shift, scale)) for end in (law.support.low, law.support.high)
            )
            cut = (part.cut(low.sides()[0], high) for part in parts_of(law.base, shift, scale))
            return _normalised([part for part in cut if part is not None])
        case FormulaLaw() if law.support.intervals:
            formulas = Formulas(law)
            parts: list[Part] = [DensityPart(formulas, span, shift, scale) for span in law.support.intervals]
            return parts if law.family.normalised else _normalised(parts)
        case FormulaLaw() if law.family.normalised and law.support.lattice and not law.support.has_gaps:
            return [LatticePart(Formulas(law), law.support.lattice, shift, scale)]
    raise ComputationError(f"{law.family.name} has no formulas that can be enclosed")


def _normalised(parts: list[Part]) -> list[Part]:
    total = sum((part.mass(part.low, part.high) for part in parts), ZERO)
    return [part.weighted(1 / total) for part in parts]


def tail(parts: list[Part], place: Place, upper: bool) -> Real:
    return sum((part.mass(place, part.high) if upper else part.mass(part.low, place) for part in parts), ZERO)


def excess(parts: list[Part], place: Place, upper: bool) -> Real:
    """E(X − x)⁺ if `upper`, else E(x − X)⁺; 0 at the infinity that it looks towards."""
    return sum((part.excess(place, upper) for part in parts), ZERO) if place.is_finite else ZERO


def moment_orders(parts: list[Part]) -> tuple[Exact, Exact]:
    """The least and the most that the order can be from which moments are infinite, by what families declare."""
    ranges = [_moment_orders(part) for part in parts]
    return min(least for least, _ in ranges), min(most for _, most in ranges)


def _moment_orders(part: Part) -> tuple[Exact, Exact]:
    open_ends = sum(not end.is_finite for end in (part.low, part.high))
    if not open_ends:
        return math.inf, math.inf
    assert isinstance(part, DensityPart | LatticePart)
    family, support = part.formulas.law.family, part.formulas.law.support
    if (index := family.tail_index()) is None:
        return 0, math.inf
    # The heavy tail may be the one that was cut off.
    lost_a_tail = open_ends == 1 and is_infinite(support.low) and is_infinite(support.high)
    return index, math.inf if lost_a_tail else index
