"""Two laws on a stretch: their masses, and what can be proved about log(p/q) there."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import attrs
from flint import ctx

from steinreg.core.errors import Unresolved
from steinreg.core.family import Number
from steinreg.proofs.arithmetic import ARB, NoSeries
from steinreg.proofs.atom_part import AtomPart
from steinreg.proofs.jet import Frame, Jet
from steinreg.proofs.part import Part
from steinreg.proofs.place import Place
from steinreg.proofs.real import INFINITE, NOTHING, ZERO, Real, log2, lowest
from steinreg.proofs.stretch import Stretch, cut_line
from steinreg.proofs.taylor import TaylorModel

_FEW_ATOMS = 3
_ORDER = 6
_BITS_PER_ORDER = 2.5


def log_sum(logs: Sequence[Number]) -> Number:
    """log Σ exp. The largest is taken out, so that none overflows."""
    if len(logs) == 1:
        return logs[0]
    *rest, top = sorted(logs, key=lambda log: (log.flat()[0] if type(log) is Jet else log.ball).mid())
    return top + ARB.log1p(sum((log - top).exp() for log in rest))


@attrs.frozen(slots=False, eq=False)
class Layer:
    """The densities of p and q in a cell, or their atoms."""

    p: list[Part]
    q: list[Part]
    atomic: bool

    @cached_property
    def has_ratio(self) -> bool:
        """Whether both laws are present, on the same points."""
        grids = {part.grid for part in self.p + self.q if isinstance(part, AtomPart)}
        return bool(self.p and self.q) and len(grids) < 2 and None not in grids

    def logs(self, x: Number) -> list[Number]:
        return [part.log_density(x) for part in self.p + self.q]

    def of_totals(self, combine: Callable[[Number, Number], Number]) -> Callable[..., Number]:
        """A function of log p and log q, as one of the logs of all the parts."""
        return lambda *logs: combine(log_sum(logs[: len(self.p)]), log_sum(logs[len(self.p) :]))

    def log_ratio(self, x: Number) -> Number:
        return self.of_totals(operator.sub)(*self.logs(x))

    def model(self, stretch: Stretch, combine: Callable[[Number, Number], Number], order: int) -> TaylorModel:
        """A model of a function of the two log-densities in u."""
        return stretch.model(
            self.of_totals(combine), [part.log_density_in_u for part in self.p + self.q], order
        )


class Contest:
    """One layer on one stretch. log(p/q) lies from `least` to `most`, which `examine` narrows."""

    def __init__(self, layer: Layer, stretch: Stretch) -> None:
        self.layer, self.stretch = layer, stretch
        self.p, self.q = (
            sum((part.mass(stretch.start, stretch.end) for part in parts), ZERO)
            for parts in (layer.p, layer.q)
        )
        self.least, self.most, self.is_monotone = -INFINITE, INFINITE, False

    @property
    def is_open(self) -> bool:
        """Whether the sign of p − q is in question."""
        return not (self.p.is_zero or self.q.is_zero or self.stretch.is_point)

    def log_ratio_at(self, place: Place) -> Any:
        if self.layer not in place.memo:
            place.memo[self.layer] = self.layer.log_ratio(place.x).ball
        return place.memo[self.layer]

    def examine(self, stretch: Stretch) -> None:
        frame = Frame(stretch.ball.mid(), 2)
        try:
            probe = frame.coefficients(self.layer.log_ratio(stretch.variable(frame)))
        except NoSeries:
            if self.layer.atomic:
                return
            raise
        if not probe[0].is_finite() and stretch.ball.rad() < 0.25:
            raise Unresolved("a density could not be enclosed")
        # Nearly equal laws need a model whose remainder is as small as their difference.
        cancelled = min(max(-max(map(log2, probe)), 0), ctx.prec)
        model = self.layer.model(stretch, operator.sub, _ORDER + int(cancelled / _BITS_PER_ORDER))
        self.is_monotone = model.is_monotone()
        values = (
            [*map(self.log_ratio_at, (stretch.start, stretch.end))] if self.is_monotone else [model.values()]
        )
        if all(value.is_finite() for value in values):
            self.least, self.most = min(v.lower() for v in values), max(v.upper() for v in values)

    def swing(self) -> tuple[Any, Any]:
        """Upper bounds on the masses of (p − q)⁺ and (q − p)⁺."""
        gain = (self.p - self.q).ball
        if not self.is_open:
            return gain.max(NOTHING), (-gain).max(NOTHING)
        rise = NOTHING if self.most <= 0 else self.p.ball * -(-self.most).expm1()
        fall = NOTHING if self.least >= 0 else self.q.ball * -self.least.expm1()
        return lowest(rise, fall + gain), lowest(fall, rise - gain)


class Piece:
    """A stretch with a contest for each layer."""

    def __init__(self, stretch: Stretch, layers: list[Layer]) -> None:
        self.stretch, self.examined = stretch, False
        # A density has no mass at a point.
        self.layers = [layer for layer in layers if layer.atomic or not stretch.is_point]

    @cached_property
    def contests(self) -> list[Contest]:
        return [Contest(layer, self.stretch) for layer in self.layers]

    @cached_property
    def atoms(self) -> tuple[Any, AtomPart | None]:
        """The part that has the most atoms here, and how many."""
        parts = (part for layer in self.layers for part in layer.p + layer.q if isinstance(part, AtomPart))
        counts = ((part.count(self.stretch.start, self.stretch.end), part) for part in parts)
        return max((entry for entry in counts if entry[0]), key=lambda entry: entry[0], default=(0, None))

    def examine(self) -> bool:
        """Bound the ratios, and say whether that was still to do."""
        if self.examined or (chart := self.stretch.chart) is None:
            return False
        self.examined = True
        contests = [c for c in self.contests if c.is_open and c.layer.has_ratio]
        contests = [c for c in contests if not c.layer.atomic or self.atoms[0] > _FEW_ATOMS]
        for contest in contests:
            contest.examine(chart)
        return bool(contests)

    def swing(self) -> tuple[Any, Any]:
        swings = [contest.swing() for contest in self.contests]
        return sum((rise for rise, _ in swings), NOTHING), sum((fall for _, fall in swings), NOTHING)

    def crossing(self, bits: float) -> Place | None:
        """A guess at where p and q cross, if they are known to do so at most once."""
        monotone = (contest for contest in self.contests if contest.is_monotone)
        return next(
            filter(None, (self.stretch.root(contest.log_ratio_at, bits) for contest in monotone)), None
        )

    def split(self, place: Place | None) -> list[Piece]:
        """The pieces on either side of a place, or else of the middle. An atom there is a piece of its own."""
        stretch, (_, part) = self.stretch, self.atoms
        if stretch.is_point:
            raise Unresolved("rounding hides the mass of an atom")
        place = place or stretch.middle()
        if part is None:
            stretches = stretch.halves(place)
        else:
            before, at = part.atom_near(place, stretch.start, stretch.end).sides()
            ends = ((stretch.start, before), (before, at), (at, stretch.end))
            stretches = [stretch.between(start, end) for start, end in ends]
        return [Piece(part, self.layers) for part in stretches]


def _can_rank(parts: list[AtomPart], x: Real) -> bool:
    """False for a point that an irrational atom may equal, as one does the mean of a standardised lattice."""
    try:
        for part in parts:
            part.rank(Place(x))
    except Unresolved:
        return False
    return True


def pieces_of(p: list[Part], q: list[Part]) -> Iterator[Piece]:
    """The whole line, cut so that each part is present throughout a piece or not at all."""
    parts = p + q
    edges = [end for part in parts for end in (part.low, part.high)]
    atomic_parts = [part for part in parts if isinstance(part, AtomPart)]
    humps = (hump for part in parts for hump in part.humps)
    for stretch in cut_line(edges, [hump for hump in humps if _can_rank(atomic_parts, hump[0])]):
        layers = []
        for atomic in (False, True):
            first, second = (
                [part for part in law if isinstance(part, AtomPart) == atomic and part.reaches(stretch)]
                for law in (p, q)
            )
            if first or second:
                layers.append(Layer(first, second, atomic))
        yield Piece(stretch, layers)
