"""The range that a user gives with a density, and the part of it that holds mass."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import pairwise

import attrs

from steinreg.core.errors import InputError
from steinreg.core.expression import Exact, is_infinite, spell
from steinreg.core.family import Family
from steinreg.core.parameters import EXTENDED_REAL, REAL, ListOf, Range, parameter
from steinreg.core.support import Span, Support, ordered, plain

IsZero = Callable[[Exact], bool]


@attrs.frozen(slots=False)
class Extent(Family):
    """An interval; or, with a step, the lattice that runs from the first finite end, or else through 0."""

    name = "density"

    low: Exact = parameter(EXTENDED_REAL, default=-math.inf)
    high: Exact = parameter(EXTENDED_REAL, default=math.inf, above="low")
    step: Exact = parameter(Range(0, 10**100, closed_low=True), default=0)
    breaks: tuple[Exact, ...] | None = parameter(ListOf(REAL), default=None)

    def whole(self) -> Span:
        if not self.step:
            return Span(self.low, self.high)
        origin = next((end for end in (self.low, self.high) if not is_infinite(end)), 0)
        whole = Span(self.low, self.high, self.step, origin)
        return whole if self.free_parameters() else attrs.evolve(whole, high=whole.floor(self.high))

    def support_of(self, kinks: Iterable[Exact], is_zero: IsZero) -> Support:
        """Where a function that is analytic between its kinks does not vanish."""
        cuts = ordered(plain(x) for x in (*(self.breaks or ()), *kinks) if self.low <= x <= self.high)
        return self._runs(cuts, is_zero) if self.step else self._intervals(cuts, is_zero)

    def _intervals(self, cuts: list[Exact], is_zero: IsZero) -> Support:
        cuts = [x for x in cuts if self.low < x < self.high]
        spans: list[Span] = []
        for low, high in pairwise([self.low, *cuts, self.high]):
            if not _vanishes_between(low, high, is_zero):
                spans.append(Span(spans.pop().low if spans and spans[-1].high == low else low, high))
        return Support(tuple(spans), tuple(x for x in cuts if any(s.low < x < s.high for s in spans)))

    def _runs(self, cuts: list[Exact], is_zero: IsZero) -> Support:
        """Runs that end at each kink, and leave out the points without mass."""
        whole = self.whole()
        on_kinks = [x for x in cuts if whole.on_lattice(x)]
        ends = ordered([*map(whole.floor, cuts), *(x - self.step for x in on_kinks)])
        runs = filter(
            None, (whole.clipped(a + self.step, b) for a, b in pairwise([-math.inf, *ends, math.inf]))
        )
        return Support(
            tuple(
                r
                for r in runs
                if not (is_zero(r.low) if r.is_atom else _vanishes_between(r.low, r.high, is_zero))
            )
        )

    def spelt(self, function: str) -> str:
        """The call of `density` on a function, without the arguments that have their defaults."""
        ends = {"low": self.low, "high": self.high}
        parts = [function, *(f"{name}={spell(end)}" for name, end in ends.items() if not is_infinite(end))]
        parts += [f"step={spell(self.step)}"] * bool(self.step)
        parts += [f"breaks=[{', '.join(map(spell, self.breaks))}]"] if self.breaks else []
        return f"{self.name}({', '.join(parts)})"


def _vanishes_between(low: Exact, high: Exact, is_zero: IsZero) -> bool:
    """Whether the function is 0 all along a stretch without kinks, as x + abs(x) is left of 0."""
    start = low if not is_infinite(low) else min(high, 0) - 1
    length = 1 if is_infinite(high) else high - start
    try:
        return all(is_zero(start + length * Fraction(k, 101)) for k in (29, 47, 83))
    except InputError:
        return False
