"""Two laws side by side, and the share of a metric that falls to one piece."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, Self

from steinreg.proofs.atom_part import AtomPart
from steinreg.proofs.measure import excess, tail
from steinreg.proofs.part import Part
from steinreg.proofs.piece import Piece, pieces_of
from steinreg.proofs.place import Place, once_per_point
from steinreg.proofs.real import Real, lowest
from steinreg.proofs.refine import Term, bits_between


class Rivals:
    """Two laws, in parts."""

    def __init__(self, p: list[Part], q: list[Part]) -> None:
        self.p, self.q = p, q

    def pieces_by_layer(self) -> list[Piece]:
        """The pieces of the densities, then those of the atoms, for metrics that add the two up."""
        layers = (
            [[part for part in law if isinstance(part, AtomPart) == atomic] for law in (self.p, self.q)]
            for atomic in (False, True)
        )
        return [piece for p, q in layers if p or q for piece in pieces_of(p, q) if piece.layers]

    def are_disjoint(self) -> bool:
        return not any(layer.p and layer.q for piece in self.pieces_by_layer() for layer in piece.layers)

    def is_right(self, place: Place) -> bool:
        return self._tails(place)[0]

    def gap(self, place: Place) -> Any:
        """F − G."""
        return self._tails(place)[1]

    def _tails(self, place: Place) -> tuple[bool, Any]:
        if (key := (self, place.before)) not in place.memo:
            first, second = tail(self.p, place, False), tail(self.q, place, False)
            right = bool(first.ball + second.ball > 1)
            # A weight that is a ball blurs the 1 in 1 − tail.
            if right and first.exact + second.exact != 2:
                first, second = tail(self.q, place, True), tail(self.p, place, True)
            place.memo[key] = right, (first - second).ball
        return place.memo[key]  # type: ignore[no-any-return]

    @once_per_point
    def lower_excesses(self, place: Place) -> tuple[Real, Real]:
        return excess(self.p, place, False), excess(self.q, place, False)

    @once_per_point
    def upper_excesses(self, place: Place) -> tuple[Real, Real]:
        return excess(self.p, place, True), excess(self.q, place, True)


class Share(Term):
    """What one piece adds to a metric. It is first examined, and then split."""

    def __init__(self, rivals: Rivals, piece: Piece) -> None:
        self.rivals, self.piece = rivals, piece
        self.low, self.high = self.bounds()

    @abstractmethod
    def bounds(self) -> tuple[Any, Any]: ...

    def cut(self, bits: float) -> Place | None:
        return self.piece.crossing(bits)

    def refined(self, tolerance: Any) -> list[Self]:
        if self.piece.examine():
            return [type(self)(self.rivals, self.piece)]
        place = self.cut(bits_between(self.high, tolerance) + 8)
        return [type(self)(self.rivals, piece) for piece in self.piece.split(place)]

    def gap_range(self) -> tuple[Any, Any]:
        """Bounds on F − G, from its values at the ends and how far it can rise and fall between them."""
        stretch, (rise, fall) = self.piece.stretch, self.piece.swing()
        first, last = self.rivals.gap(stretch.start), self.rivals.gap(stretch.end)
        return -lowest(fall - first, rise - last), lowest(first + rise, last + fall)
