"""Where a distribution lives: intervals that carry a density, and runs of lattice points that carry mass."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from itertools import groupby

import attrs

from steinreg.core.expression import Exact, Expression, is_infinite, spell


def plain(value: Exact) -> Exact:
    """Whole numbers as ints, which compare many times faster than Fractions."""
    if type(value) is float and math.isfinite(value):
        value = Fraction(repr(value))
    elif type(value) is Expression and not value.free and value == (whole := round(value.approximation)):
        return whole
    return value.numerator if type(value) is Fraction and value.denominator == 1 else value


def ratio(top: Exact, bottom: Exact) -> Exact:
    """top / bottom, exactly even for two ints."""
    return top if bottom == 1 else plain(top / (Fraction(bottom) if type(bottom) is int else bottom))


def ordered(points: Iterable[Exact]) -> list[Exact]:
    """The distinct finite points, in order."""
    return [point for point, _ in groupby(sorted(p for p in points if not is_infinite(p)))]


@attrs.frozen
class Span:
    """An interval if `step` is 0; otherwise the points `origin + k·step` from `low` to `high` inclusive."""

    low: Exact = attrs.field(converter=plain)
    high: Exact = attrs.field(converter=plain)
    step: Exact = attrs.field(default=0, converter=plain)
    origin: Exact = attrs.field(default=0, converter=plain)

    @property
    def is_atom(self) -> bool:
        return bool(self.low == self.high)

    @property
    def count(self) -> int | float:
        """How many lattice points there are."""
        if is_infinite(self.low) or is_infinite(self.high):
            return math.inf
        return int(math.floor(ratio(self.high - self.low, self.step)) + 1)

    def floor(self, x: Exact) -> Exact:
        """The last point at or below x of the lattice, continued beyond the span's ends."""
        if is_infinite(x):
            return x
        return plain(self.origin + self.step * math.floor(ratio(x - self.origin, self.step)))

    def ceil(self, x: Exact) -> Exact:
        below = self.floor(x)
        return below if below == x else plain(below + self.step)

    def on_lattice(self, x: Exact) -> bool:
        return bool(self.floor(x) == x)

    def aligned(self, other: Span) -> bool:
        """Whether the two lie on one lattice."""
        if other.is_atom or self.is_atom:
            return self.on_lattice(other.low) if other.is_atom else other.on_lattice(self.low)
        return self.step == other.step and self.on_lattice(other.origin)

    def covers(self, other: Span) -> bool:
        """Whether all of `other` lies in this span, and is of the same kind."""
        if bool(self.step) != bool(other.step) or other.low < self.low or other.high > self.high:
            return False
        return not self.step or self.has_on_lattice(other)

    def has_on_lattice(self, other: Span) -> bool:
        """Whether every point of a run is on this lattice, continued beyond the span's ends."""
        if other.is_atom:
            return self.on_lattice(other.low)
        return self.on_lattice(other.origin) and self.on_lattice(other.origin + other.step)

    def clipped(self, low: Exact, high: Exact) -> Span | None:
        """The part within [low, high], if that holds any mass."""
        low, high = max(low, self.low), min(high, self.high)
        if self.step:
            low, high = self.ceil(low), self.floor(high)
        holds_mass = low < high or (self.step and low == high and not is_infinite(low))
        return Span(low, high, self.step, self.origin) if holds_mass else None

    def __str__(self) -> str:
        low, high = spell(self.low), spell(self.high)
        if not self.step:
            return f"({low}, {high})"
        if self.is_atom:
            return f"{{{low}}}"
        if self.count == 2:
            return f"{{{low}, {high}}}"
        ends = ["…"] if is_infinite(self.low) else [low, "…"]
        ends += [] if is_infinite(self.high) else [high]
        listed = "{" + ", ".join(["…", spell(self.origin), "…"] if ends == ["…"] else ends) + "}"
        return listed if self.step == 1 else f"{listed} in steps of {spell(self.step)}"


@attrs.frozen(slots=False)
class Support:
    """Spans, which may overlap, and the points inside them where the density has a kink, a jump or a pole."""

    spans: tuple[Span, ...]
    breaks: tuple[Exact, ...] = ()

    def __or__(self, other: Support) -> Support:
        return Support(tuple(dict.fromkeys(self.spans + other.spans)), self.breaks + other.breaks)

    @cached_property
    def low(self) -> Exact:
        return min(span.low for span in self.spans)

    @cached_property
    def high(self) -> Exact:
        return max(span.high for span in self.spans)

    @cached_property
    def intervals(self) -> tuple[Span, ...]:
        return tuple(span for span in self.spans if not span.step)

    @cached_property
    def runs(self) -> tuple[Span, ...]:
        return tuple(span for span in self.spans if span.step)

    @cached_property
    def knots(self) -> list[Exact]:
        """Every finite edge and break, in order."""
        return ordered([*self.breaks, *(end for span in self.spans for end in (span.low, span.high))])

    @cached_property
    def lattice(self) -> Span | None:
        """The one lattice, from lowest point to highest, that holds all the mass; None if there is none."""
        if self.intervals:
            return None
        model = next((run for run in self.runs if not run.is_atom), self.runs[0])
        whole = Span(self.low, self.high, model.step, model.origin)
        return whole if all(whole.aligned(run) for run in self.runs) else None

    @property
    def on_whole_numbers(self) -> bool:
        return self.lattice is not None and self.lattice.aligned(Span(0, 1, 1))

    @cached_property
    def has_gaps(self) -> bool:
        """Whether the support is anything but one interval or one unbroken run."""
        if self.runs and self.lattice is None:
            return True
        first, *rest = sorted(self.spans, key=lambda span: span.low)
        reach, step = first.high, self.lattice.step if self.lattice else 0
        for span in rest:
            if not is_infinite(reach) and span.low > reach + step:
                return True
            reach = max(reach, span.high)
        return False

    def covers(self, span: Span) -> bool:
        return any(own.covers(span) for own in self.spans)

    def step_at(self, x: Exact) -> Exact:
        """The step of the run that has an atom at x; 0 if there is no atom."""
        return next((run.step for run in self.runs if run.covers(atom(x))), 0)

    def __str__(self) -> str:
        return " ∪ ".join(map(str, self.spans))


def interval(low: Exact = -math.inf, high: Exact = math.inf, *, breaks: Iterable[Exact] = ()) -> Support:
    """The support of a density. `breaks` are the points inside where it has a kink, a jump or a pole."""
    return Support((Span(low, high),), tuple(map(plain, breaks)))


def integers(low: Exact = 0, high: Exact = math.inf) -> Support:
    """The whole numbers from `low` to `high`, both included."""
    return Support((Span(low, high, 1),))


def atom(point: Exact) -> Span:
    return Span(point, point, 1, point)
