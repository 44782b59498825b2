from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import attrs

from steinreg.core.errors import InputError, shorten
from steinreg.core.exact import to_exact
from steinreg.core.expression import Exact, free_names, is_infinite, spell, substitute
from steinreg.core.extent import Extent
from steinreg.core.family import Family, Number
from steinreg.core.log_form import LogForm, Scaled
from steinreg.core.parameters import Range, parameter
from steinreg.core.support import Support
from steinreg.core.zeros import singular_points

if TYPE_CHECKING:
    from steinreg.arithmetic.base import Arithmetic
    from steinreg.numerics.points import Points


def _vanishes(formula: Exact, at: Mapping[str, Exact]) -> bool:
    """By its shape where that tells, since a tiny exponential or a high power takes thousands of digits."""
    match getattr(formula, "operation", None), *getattr(formula, "operands", ()):
        case "exp", exponent:
            return bool(substitute(exponent, at) == -math.inf)
        case "*", left, right:
            return _vanishes(left, at) | _vanishes(right, at)
        case "**", base, _ if not _vanishes(base, at):
            return False
    return bool(substitute(formula, at) == 0)


class _FormulaInX(Range):
    def convert(self, value: object) -> Any:
        if callable(value):
            raise InputError(f"must be {self}. For a Python callable, use steinreg.density(function).")
        formula = to_exact(value)
        if is_infinite(formula):
            raise InputError(f"must be {self}, not {formula}.")
        if len(names := free_names(formula)) > 1 and "x" not in names:
            raise InputError(f"must be {self}, but its names are {shorten(', '.join(sorted(names)))}.")
        return formula

    def __str__(self) -> str:
        return "a formula in x"


@attrs.frozen(slots=False)
class _Formula(Family):
    """A base of its own puts the formula first among the parameters."""

    formula: Any = parameter(_FormulaInX())


@attrs.frozen(slots=False)
class Density(Extent, _Formula):
    """The law whose density is proportional to a formula in x. With a step, it has mass on a lattice instead."""

    examples = ("density(exp(-x**4))", "density(1/(1 + x**4), low=0, step=1)")
    normalised = False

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
            return Support((self.whole(),))
        return self.support_of(singular_points(self.formula), self._is_zero)

    def _is_zero(self, x: Exact) -> bool:
        try:
            return _vanishes(self.formula, {self.variable: to_exact(x)})
        except InputError:
            raise InputError(f"{self._subject} has no finite value at {shorten(spell(x))}.") from None

    @property
    def _subject(self) -> str:
        return f"density: {shorten(spell(self.formula))}"

    def check(self) -> None:
        from steinreg.laws.positivity import check_density

        def scaled(points: Points) -> Scaled:
            return self.converted(points.m.number).formula.scaled(points.x, points.m)  # type: ignore[no-any-return]

        check_density(scaled, self.support(), self.own_digits, self._subject)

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
        return self.spelt(spell(self.formula))
