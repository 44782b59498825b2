"""The event on which one law most exceeds another, and the mass that each puts on the wrong side of it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property

import attrs

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import Unresolved
from steinreg.core.expression import Exact, is_infinite, spell
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.core.value import Value
from steinreg.distances.pair import Pair
from steinreg.laws.law import Law, cell_for, once_per_arithmetic
from steinreg.lecam.components import components
from steinreg.lecam.partition import Crossing, Partition, Piece, joined
from steinreg.numerics.accuracy import FLOATS, escalate, precise, settle, zero_test_bits
from steinreg.numerics.integrate import integrate
from steinreg.numerics.points import Points

_MOST_SHOWN = 12


@attrs.frozen(repr=False)
class Region:
    """Open intervals, less the atoms in `holes`, together with the atoms in `runs`.

    An end of an interval is a `Value` where the densities cross, and exact where it is an edge or a break.
    """

    intervals: tuple[tuple[Value | Exact, Value | Exact], ...]
    runs: tuple[Span, ...]
    holes: tuple[Span, ...]

    def __str__(self) -> str:
        intervals = _union(f"({_end(low)}, {_end(high)})" for low, high in self.intervals)
        holes = f" without {_union(map(str, self.holes))}" * bool(self.holes)
        return (", and " if holes else " ∪ ").join(
            filter(None, [intervals + holes, _union(map(str, self.runs))])
        )

    __repr__ = __str__


def _end(end: Value | Exact) -> str:
    return str(end) if isinstance(end, Value) else spell(end)


def _union(parts: Iterable[str]) -> str:
    listed = list(parts)
    if len(listed) > _MOST_SHOWN:
        listed[_MOST_SHOWN - 1 :] = [f"{len(listed) - _MOST_SHOWN + 1:,} more"]
    return " ∪ ".join(listed)


class Event:
    """A = {q > p}. Where either law has an atom their masses are compared, and elsewhere their densities."""

    def __init__(self, pair: Pair) -> None:
        self.pair, self.partition = pair, Partition(pair)

    def strays(self, m: Numeric) -> tuple[Number, Number]:
        """P(A) and 1 − Q(A), each with full relative accuracy. They add up to 1 − tv."""
        # One result serves every goal, since nothing here stops short of the working precision.
        return self._strays(FLOATS if m.bits == FLOATS.bits else m if m.vectorised else precise(m.bits))

    @once_per_arithmetic
    def _strays(self, m: Numeric) -> tuple[Number, Number]:
        pieces, doubt = self.partition.pieces(m)
        inside = self._mass(self.pair.p, [piece for piece in pieces if piece.sign > 0], doubt, m)
        return inside, self._mass(self.pair.q, [piece for piece in pieces if piece.sign <= 0], doubt, m)

    def _mass(self, law: Law, pieces: list[Piece], doubt: float, m: Numeric) -> Number:
        terms = [
            m.number(weight) * _mass_of(part, piece, m)
            for weight, part in components(law)
            for piece in pieces
            if part.support.covers(piece.span)
        ]
        if not terms and doubt < -zero_test_bits(self.pair.own_digits):
            return m.number(0)
        return m.widen(m.sum(m.concatenate([0, *terms])), doubt)

    def region(self, digits: int) -> Region:
        pieces = self._outline
        inside = [piece for piece in pieces if piece.sign > 0]
        intervals = joined([piece for piece in inside if not piece.span.step])
        holes = (
            piece.span.clipped(interval.span.low, interval.span.high)
            for piece in pieces
            if piece.span.step and piece.sign <= 0
            for interval in intervals
        )

        def end(crossing: Crossing | None, exact: Exact) -> Value | Exact:
            return exact if crossing is None else self._place(crossing, digits)

        return Region(
            tuple((end(i.start, i.span.low), end(i.stop, i.span.high)) for i in intervals),
            tuple(piece.span for piece in joined([piece for piece in inside if piece.span.step])),
            tuple(filter(None, holes)),
        )

    @cached_property
    def _outline(self) -> list[Piece]:
        """The pieces in the first arithmetic that leaves no doubt about which there are."""

        def attempt(m: Numeric) -> list[Piece]:
            pieces, doubt = self.partition.pieces(m)
            if not doubt < -24:
                raise Unresolved("it is not clear where one density exceeds the other")
            return pieces

        return escalate(attempt, self.pair.own_digits)

    def _place(self, crossing: Crossing, digits: int) -> Value:
        def refined(m: Numeric) -> Number:
            found = [piece.stop for piece in self.partition.pieces(m)[0] if piece.stop]
            if not found:
                raise Unresolved("a crossing of the densities could not be located")
            return min(found, key=lambda other: abs(other.exact - crossing.exact)).x

        return settle(refined, digits, self.pair.own_digits)


def _mass_of(law: Law, piece: Piece, m: Numeric) -> Number:
    span, support = piece.span, law.support
    lattice = support.lattice
    # Tails would count atoms, or a density, that lie within the piece but are no part of it.
    if span.is_atom or (support.runs and not (lattice and lattice.step == span.step)):
        return integrate(law.density, [cell_for(span, [law])], m, depth=m.depth_bits, dominated=True)
    upper = span.low >= law.centre

    def tail(end: Exact, crossing: Crossing | None, before: bool) -> Number:
        if is_infinite(end):
            return int(upper == (end == -math.inf))
        return law.tail(crossing.point if crossing else Points.at(end, m, before=before), upper)

    low, high = tail(span.low, piece.start, bool(span.step)), tail(span.high, piece.stop, False)
    return low - high if upper else high - low
