"""The metrics that follow from the sign of p − q: tv, kolmogorov and wasserstein."""

from __future__ import annotations

from typing import Any

from flint import arb, ctx

from steinreg.core.errors import ComputationError
from steinreg.proofs.jet import EndlessFrame
from steinreg.proofs.measure import moment_orders
from steinreg.proofs.piece import Piece, pieces_of
from steinreg.proofs.place import Place
from steinreg.proofs.real import INFINITE, NOTHING, lowest
from steinreg.proofs.refine import refine_maximum, refine_sum
from steinreg.proofs.rivals import Rivals, Share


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
