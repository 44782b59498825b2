from __future__ import annotations

from collections.abc import Callable, Iterator, Sized
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import attrs

from steinreg.core.errors import InputError
from steinreg.core.expression import Exact, Expression, spell
from steinreg.core.family import Family, Number
from steinreg.core.parameters import NON_NEGATIVE, REAL, ListOf, parameter
from steinreg.core.support import Support, atom, ordered, ratio

if TYPE_CHECKING:
    from steinreg.core.registry import Registry
    from steinreg.laws.atoms import Atoms
    from steinreg.laws.law import Law

_LONGEST_TUPLE = 1000
_LONGEST_SPELT = 20_000
"""More distinct values than this might not fit in a spec."""


@attrs.frozen
class Column(ListOf):
    """A list of numbers: a tuple, or an `ExactArray` if it is long."""

    def convert(self, value: object) -> Any:
        is_array = bool(getattr(value, "shape", ()))
        if is_array or (
            isinstance(value, Sized) and not isinstance(value, str) and len(value) > _LONGEST_TUPLE
        ):
            from steinreg.laws.columns import exact_column

            column = exact_column(value, self.item)
            if not isinstance(column, list) and len(column) > _LONGEST_TUPLE:
                return column
            value = column if isinstance(column, list) else column.tolist()
        return super().convert(value)


@attrs.frozen
class Finite(Family):
    """Finitely many values, such as a sample. Weights are scaled to sum to 1, and default to equal."""

    name = "finite"
    aliases = ("empirical",)
    examples = ("finite(values=[0, 1, 2, 3], weights=[1, 4, 3, 2])", "finite(values=[-1.5, 0.2, 0.2, 7])")
    smooth = False

    values: Any = parameter(Column(REAL))
    weights: Any = parameter(Column(NON_NEGATIVE), default=None)

    def check(self) -> None:
        if self.weights is None:
            return
        if len(self.weights) != len(self.values):
            raise InputError(
                f"finite: there are {len(self.values):,} values but {len(self.weights):,} weights."
            )
        if not any(self.weights if isinstance(self.weights, tuple) else self.weights.floats):
            raise InputError("finite: at least one weight must be positive.")

    @property
    def _columns(self) -> list[Any]:
        return [self.values] if self.weights is None else [self.values, self.weights]

    @property
    def _listed(self) -> bool:
        return all(isinstance(column, tuple) for column in self._columns)

    @cached_property
    def _atoms(self) -> Atoms | None:
        """None if a number is irrational or free."""
        from steinreg.arithmetic.exact_array import ExactArray
        from steinreg.laws.atoms import Atoms

        if any(isinstance(number, Expression) for number in self.numbers()):
            return None
        return Atoms(*(ExactArray.of(c) if isinstance(c, tuple) else c for c in self._columns))

    def _weighted(self) -> list[tuple[Exact, Exact]]:
        values, *weights = (c if isinstance(c, tuple) else c.tolist() for c in self._columns)
        pairs = zip(values, weights[0] if weights else [1] * len(values), strict=True)
        return [(value, weight) for value, weight in pairs if weight != 0]

    def support(self) -> Support:
        if self._atoms is not None:
            return self._atoms.support
        return Support(tuple(map(atom, ordered(value for value, _ in self._weighted()))))

    def law(self, registry: Registry) -> Law:
        from steinreg.laws.finite_law import FiniteLaw
        from steinreg.laws.mixture_law import MixtureLaw
        from steinreg.laws.point_law import PointLaw

        if (support := self.support()).low == support.high:
            return PointLaw(self, registry, support)
        if self._atoms is not None:
            return FiniteLaw(self, registry, self._atoms)
        total = sum(weight for _, weight in self._weighted())
        parts = [(ratio(weight, total), Finite([value]).law(registry)) for value, weight in self._weighted()]
        return MixtureLaw(self, registry, parts)

    def numbers(self) -> Iterator[Exact]:
        for column in self._columns:
            # One number as long to write as any of an array's stands for them all.
            yield from column if isinstance(column, tuple) else [Fraction(10 ** column.own_digits())]

    def converted(self, convert: Callable[[Exact], Number]) -> Self:
        return super().converted(convert) if self._listed else self

    def __str__(self) -> str:
        if self._listed:
            return super().__str__()
        if (atoms := self._atoms) is None:
            return str(Finite(*zip(*self._weighted(), strict=True)))
        if len(atoms) > _LONGEST_SPELT:
            return f"finite({len(self.values):,} values from {spell(atoms.support.low)} to {spell(atoms.support.high)})"
        weights = "" if atoms.total == len(atoms) else f", weights={atoms.weights.tolist()}"
        return f"finite(values=[{', '.join(map(spell, atoms.values.tolist()))}]{weights})"
