"""The metrics that follow from the sign of p − q: tv, kolmogorov and wasserstein."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, Self

from flint import arb, ctx

from steinreg.core.errors import ComputationError
from steinreg.proofs.atom_part import AtomPart
from steinreg.proofs.jet import EndlessFrame
from steinreg.proofs.measure import excess, moment_orders, tail
from steinreg.proofs.part import Part
from steinreg.proofs.piece import Piece, pieces_of
from steinreg.proofs.place import Place, once_per_point
from steinreg.proofs.real import INFINITE, NOTHING, Real, lowest
from steinreg.proofs.refine import Term, bits_between, refine_maximum, refine_sum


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


class Variation(Share):
    def bounds(self) -> tuple[Any, Any]:
        (contest,) = self.piece.contests
        rise, fall = contest.swing()
        return abs((contest.p - contest.q).ball) / 2, (rise + fall) / 2


class Height(Share):
    def bounds(self) -> tuple[Any, Any]:
        stretch, (least, most) = self.piece.stretch, self.gap_range()
        reached = abs(self.rivals.gap(stretch.start)).max(abs(self.rivals.gap(stretch.end)))
        return reached, most.max(-least)


class Area(Share):
    """∫|F − G| is |∫(F − G)| plus twice the smaller of the areas above and below."""

    def bounds(self) -> tuple[Any, Any]:
        rivals, start, end = self.rivals, self.piece.stretch.start, self.piece.stretch.end
        if self.piece.stretch.is_point:
            return NOTHING, NOTHING
        right = not end.is_finite or (start.is_finite and rivals.is_right(start))
        excesses = rivals.upper_excesses if right else rivals.lower_excesses
        inner, outer = (start, end) if right else (end, start)
        first, second = (more - less for more, less in zip(excesses(inner), excesses(outer), strict=True))
        area, (least, most) = abs((first - second).ball), self.gap_range()
        if least >= 0 or most <= 0:
            return area, area
        smaller = lowest(first.ball, second.ball)
        if start.is_finite and end.is_finite:
            smaller = lowest(smaller, lowest(most, -least).max(NOTHING) * (end.x - start.x).ball)
        return area, area + 2 * smaller

    def cut(self, bits: float) -> Place | None:
        rise, fall = self.piece.swing()
        steady = not self.piece.atoms[0] and rise.min(fall).mid() * 16 < rise.max(fall).mid()
        return (self.piece.stretch.root(self.rivals.gap, bits) if steady else None) or super().cut(bits)


def total_variation(rivals: Rivals, goal: int, floor: Any) -> tuple[Any, Any]:
    return refine_sum([Variation(rivals, piece) for piece in rivals.pieces_by_layer()], goal, floor)[:2]


def kolmogorov(rivals: Rivals, goal: int, floor: Any) -> tuple[Any, Any]:
    return refine_maximum([Height(rivals, piece) for piece in pieces_of(rivals.p, rivals.q)], goal, floor)


def wasserstein(rivals: Rivals, goal: int, floor: Any) -> tuple[Any, Any]:
    pieces = list(pieces_of(rivals.p, rivals.q))
    (p_least, p_most), (q_least, q_most) = moment_orders(rivals.p), moment_orders(rivals.q)
    # At a finite distance, two laws have the same moments of orders up to 1.
    if (p_most <= 1 and p_most < q_least) or (q_most <= 1 and q_most < p_least):
        return INFINITE, INFINITE
    if min(p_most, q_most) <= 1 or 0 < min(p_least, q_least) <= 1:
        if _tails_diverge(pieces):
            return INFINITE, INFINITE
        raise ComputationError("both tails may be too heavy for a mean, and may cancel")
    return refine_sum([Area(rivals, piece) for piece in pieces], goal, floor)[:2]


def _tails_diverge(pieces: list[Piece]) -> bool:
    """Whether, far out on one side, a part without a mean stays above the other law by a constant factor."""
    frame = EndlessFrame(arb(ctx.prec // 2))
    for piece in (pieces[0], pieces[-1]):
        if len(piece.layers) != 1 or (layer := piece.layers[0]).atomic:
            continue
        x = piece.stretch.variable(frame)
        logs = [[part.log_density_in_u(x, frame) for part in parts] for parts in (layer.p, layer.q)]
        for mine, theirs in (logs, logs[::-1]):
            for log in mine:
                leads = (frame.range_of(log - other)[0] > arb(len(theirs)).log() for other in theirs)
                if frame.range_of(log + frame.u)[0].is_finite() and all(leads):
                    return True
    return False
