"""Stretches of the line, charted as x = anchor ± eᵘ."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import attrs
from flint import arb

from steinreg.core.errors import ComputationError, Unresolved
from steinreg.proofs.jet import EndlessFrame, Frame
from steinreg.proofs.place import Place, place_at
from steinreg.proofs.real import INFINITE, Real, log2, within
from steinreg.proofs.taylor import Function, TaylorModel, taylor_model

Hump = tuple[Real, Any]
"""A rough centre and width, which only guide the subdivision."""

_OFF_CENTRE = 0.4871
"""Where a cell is halved: anywhere but at the middle, which may be an atom that cannot be proved to be one."""
_FARTHEST = 1e7
_MOST_SECANTS = 40


@attrs.frozen(slots=False, eq=False)
class Stretch:
    """The points above `start`, up to and including `end`. `width` is the scale on which things change."""

    start: Place
    end: Place
    anchor: Real
    direction: int
    width: Any

    def offset_of(self, place: Place) -> Any:
        return (place.x - self.anchor).ball * self.direction if place.is_finite else INFINITE

    def place_at(self, offset: Any) -> Place:
        return Place(self.anchor + within(offset.mid() * self.direction))

    @cached_property
    def offsets(self) -> tuple[Any, Any]:
        """The nearer and the farther end."""
        near, far = (self.start, self.end)[:: self.direction]
        return self.offset_of(near), self.offset_of(far)

    @property
    def is_point(self) -> bool:
        return self.start.x is self.end.x

    @cached_property
    def is_inner(self) -> bool:
        """Whether u is bounded: the stretch reaches neither its anchor nor infinity."""
        near, far = self.offsets
        return bool(near > 0 and far.is_finite())

    @cached_property
    def chart(self) -> Stretch | None:
        """The same stretch with u bounded, if it is finite: one that reaches its anchor gets another."""
        far = self.offsets[1]
        if self.is_inner or self.is_point or not far.is_finite():
            return self if self.is_inner else None
        moved = attrs.evolve(self, anchor=self.anchor - within((8 * self.direction * far).mid()))
        return moved if moved.is_inner else None

    def between(self, start: Place, end: Place) -> Stretch:
        return Stretch(start, end, self.anchor, self.direction, self.width)

    def middle(self) -> Place:
        """Half way in u. Towards an end without bound, the steps in u double."""
        near, far = self.offsets
        if self.is_inner:
            return self.place_at((near * far).sqrt())
        if far.is_finite():
            offset = self.width if far > 2 * self.width else far * (far / self.width).min(0.25)
        else:
            offset = near * (near / self.width).max(2) if near > 0 else self.width
        if abs(log2(offset)) > _FARTHEST:
            raise ComputationError("a tail or an edge could not be bounded")
        return self.place_at(offset)

    def halves(self, middle: Place) -> list[Stretch]:
        if not self.start < middle < self.end:
            raise Unresolved("a stretch is too short to divide")
        return [self.between(self.start, middle), self.between(middle, self.end)]

    def root(self, function: Callable[[Place], Any], bits: float) -> Place | None:
        """A guess at where a function changes sign, if its values at the ends say that it does."""
        if self.chart is not self:
            return None if self.chart is None else self.chart.root(function, bits)
        near, far = self.offsets
        if not far < 4 * near:
            return None
        (a, at_a), (b, at_b) = ((self.offset_of(end), function(end).mid()) for end in (self.start, self.end))
        enough = (abs(at_a) + abs(at_b)) * arb(2) ** -int(bits)
        if not (at_a * at_b < 0 and abs(at_a) > enough and abs(at_b) > enough):
            return None
        for _ in range(_MOST_SECANTS):
            guess = (b - at_b * (b - a) / (at_b - at_a)).mid()
            if not near < guess < far:
                return None
            place = self.place_at(guess)
            a, at_a, b, at_b = b, at_b, guess, function(place).mid()
            if abs(at_b) < enough / 4:
                return place
        return None

    def variable(self, frame: Frame) -> Any:
        """x as a function of u."""
        return frame.variable(self.anchor, self.direction)

    @cached_property
    def logs(self) -> tuple[Any, Any]:
        """The range of u."""
        near, far = self.offsets
        return near.log(), far.log()

    @cached_property
    def ball(self) -> Any:
        return self.logs[0].union(self.logs[1])

    def model(self, combine: Callable[..., Any], functions: Sequence[Function], order: int) -> TaylorModel:
        return taylor_model(self.ball, self.variable, combine, functions, order)

    def endless_frame(self) -> EndlessFrame | None:
        """A frame that covers a stretch to its anchor or to infinity, once that is far enough along."""
        near, far = self.offsets
        if near.is_zero() and far < 0.25:
            return EndlessFrame(far.log())
        return EndlessFrame(near.log()) if near > 4 and not far.is_finite() else None


def cut_line(edges: Iterable[Place], humps: Sequence[Hump]) -> list[Stretch]:
    """The whole line from left to right: each edge and each centre as a point, and the cells between them."""
    ordered = sorted(edge.sides()[1] for edge in edges if edge.is_finite)
    cuts = ordered[:1] + [place for last, place in pairwise(ordered) if last < place]
    for centre, _ in humps:
        if not any(centre.ball.overlaps(cut.x.ball) for cut in cuts):
            cuts.append(Place(centre))
    width = min((width.mid() for _, width in humps if width > 0), default=arb(1))
    stretches, start = [], place_at(-math.inf)
    for cut in sorted(cuts):
        before, at = cut.sides()
        stretches += [*_charted(start, before, width), Stretch(before, at, at.x, 1, width)]
        start = at
    return stretches + _charted(start, place_at(math.inf), width)


def _charted(start: Place, end: Place, width: Any) -> list[Stretch]:
    """A cell, charted from each finite end."""
    if not end.is_finite:
        return [Stretch(start, end, start.x, 1, width)]
    if not start.is_finite:
        return [Stretch(start, end, end.x, -1, width)]
    middle = Place(start.x + within(((end.x - start.x).ball * _OFF_CENTRE).mid()))
    return [Stretch(start, middle, start.x, 1, width), Stretch(middle, end, end.x, -1, width)]
