from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import attrs

from steinreg.core.errors import InputError, shorten
from steinreg.core.exact import to_exact
from steinreg.core.expression import Exact, free_names, is_infinite, spell, substitute
from steinreg.core.family import Family, Number
from steinreg.core.log_form import LogForm, Scaled
from steinreg.core.parameters import EXTENDED_REAL, NON_NEGATIVE, REAL, ListOf, Range, parameter
from steinreg.core.support import Span, Support, ordered, plain
from steinreg.core.zeros import singular_points

if TYPE_CHECKING:
    from steinreg.arithmetic.base import Arithmetic
    from steinreg.numerics.points import Points


class _FormulaInX(Range):
    def convert(self, value: object) -> Any:
        formula = to_exact(value)
        if is_infinite(formula):
            raise InputError(f"must be {self}, not {formula}.")
        if len(names := free_names(formula)) > 1 and "x" not in names:
            raise InputError(f"must be {self}, but its names are {shorten(', '.join(sorted(names)))}.")
        return formula

    def __str__(self) -> str:
        return "a formula in x"


@attrs.frozen(slots=False)
class Density(Family):
    """The law whose density is proportional to a formula in x. With a step, it has mass on a lattice instead."""

    name = "density"
    examples = ("density(exp(-x**4))", "density(1/(1 + x**4), low=0, step=1)")
    normalised = False

    formula: Any = parameter(_FormulaInX())
    low: Exact = parameter(EXTENDED_REAL, default=-math.inf)
    high: Exact = parameter(EXTENDED_REAL, default=math.inf, above="low")
    step: Exact = parameter(NON_NEGATIVE, default=0)
    breaks: tuple[Exact, ...] | None = parameter(ListOf(REAL), default=None)

    @cached_property
    def variable(self) -> str:
        """x, or else the formula's only name."""
        names = free_names(self.formula)
        return next(iter(names)) if len(names) == 1 else "x"

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return self.formula.log(x, m)

    def support(self) -> Support:
        return self._support

    @cached_property
    def _support(self) -> Support:
        if self.free_parameters():
            return Support((self._whole(),))
        return self._lattice_support() if self.step else self._interval_support()

    def _whole(self) -> Span:
        if not self.step:
            return Span(self.low, self.high)
        origin = next((end for end in (self.low, self.high) if not is_infinite(end)), 0)
        whole = Span(self.low, self.high, self.step, origin)
        return whole if self.free_parameters() else attrs.evolve(whole, high=whole.floor(self.high))

    def _cuts(self) -> list[Exact]:
        found = [*(self.breaks or ()), *singular_points(self.formula)]
        return ordered(plain(x) for x in found if self.low <= x <= self.high)

    def _interval_support(self) -> Support:
        cuts = [x for x in self._cuts() if self.low < x < self.high]
        spans: list[Span] = []
        for low, high in pairwise([self.low, *cuts, self.high]):
            if not self._vanishes_between(low, high):
                spans.append(Span(spans.pop().low if spans and spans[-1].high == low else low, high))
        return Support(tuple(spans), tuple(x for x in cuts if any(s.low < x < s.high for s in spans)))

    def _lattice_support(self) -> Support:
        """Runs that end at each kink, and leave out the points without mass."""
        whole, cuts = self._whole(), self._cuts()
        empty = [x for x in cuts if whole.on_lattice(x) and self._value_at(x) == 0]
        ends = ordered([*map(whole.floor, cuts), *(x - self.step for x in empty)])
        runs = (whole.clipped(a + self.step, b) for a, b in pairwise([-math.inf, *ends, math.inf]))
        return Support(
            tuple(
                run
                for run in runs
                if run
                and run.high not in empty
                and (run.is_atom or not self._vanishes_between(run.low, run.high))
            )
        )

    def _value_at(self, x: Exact) -> Exact:
        try:
            return substitute(self.formula, {self.variable: to_exact(x)})
        except InputError:
            raise InputError(f"{self._subject} has no finite value at {shorten(spell(x))}.") from None

    def _vanishes_between(self, low: Exact, high: Exact) -> bool:
        """Whether the formula is 0 all along a stretch without kinks, as x + abs(x) is left of 0."""
        start = low if not is_infinite(low) else min(high, 0) - 1
        length = 1 if is_infinite(high) else high - start
        try:
            return all(self._value_at(start + length * Fraction(k, 101)) == 0 for k in (29, 47, 83))
        except InputError:
            return False

    @property
    def _subject(self) -> str:
        return f"density: {shorten(spell(self.formula))}"

    def check(self) -> None:
        from steinreg.laws.positivity import check_positive

        def scaled(points: Points) -> Scaled:
            return self.converted(points.m.number).formula.scaled(points.x, points.m)  # type: ignore[no-any-return]

        if not self.support().spans:
            raise InputError(f"{self._subject} is 0 everywhere in its range.")
        check_positive(scaled, self.support(), self.own_digits, self._subject)

    def numbers(self) -> Iterator[Exact]:
        pending = [self.formula]
        while pending:
            part = pending.pop()
            if self.variable not in free_names(part):
                yield part
            elif part.operation != "name":
                pending.extend(part.operands)
        yield from (self.low, self.high, self.step, *(self.breaks or ()))

    def substitute(self, bindings: Mapping[str, Exact]) -> Self:
        """A free parameter of the variable's name elsewhere in a spec leaves this distribution alone."""
        return super().substitute({name: value for name, value in bindings.items() if name != self.variable})

    def converted(self, convert: Callable[[Exact], Number]) -> Self:
        copy = super().converted(
            lambda value: None if value is self.formula or is_infinite(value) else convert(value)
        )
        object.__setattr__(copy, "formula", LogForm(self.formula, self.variable, convert))
        return copy

    def __str__(self) -> str:
        limits = [(name, getattr(self, name)) for name in ("low", "high")]
        parts = [
            spell(self.formula),
            *(f"{name}={spell(end)}" for name, end in limits if not is_infinite(end)),
        ]
        parts += [f"step={spell(self.step)}"] * bool(self.step)
        parts += [f"breaks=[{', '.join(map(spell, self.breaks))}]"] if self.breaks else []
        return f"density({', '.join(parts)})"
