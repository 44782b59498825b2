"""Two distributions with free parameters, to be compared at one point after another."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import attrs

from steinreg.comparison import compare_each
from steinreg.core.errors import InputError, shorten
from steinreg.core.expression import Exact, free_names, substitute
from steinreg.core.family import Family
from steinreg.core.parameters import Constraint, ListOf, parameters_of
from steinreg.core.registry import Registry
from steinreg.core.results import Comparison
from steinreg.laws.distribution import Distribution, distributions

_ARBITRARY_INTEGER = 1009


@attrs.frozen
class Question:
    p: Family
    q: Family
    registry: Registry

    @classmethod
    def about(cls, p: object, q: object, registry: Registry | None) -> Question:
        first, second = distributions(p, q, registry)
        question = cls(first.family, second.family, first.registry)
        if not question.free:
            raise InputError(
                "Neither distribution has a free parameter. Put a name in place of a number, as in student_t(df=n)."
            )
        return question

    @property
    def free(self) -> list[str]:
        return sorted({*self.p.free_parameters(), *self.q.free_parameters()})

    def check_names(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.free:
                raise InputError(
                    f"{shorten(name)!r} is no free parameter here; there is {shorten(', '.join(self.free))}."
                )

    def is_whole(self, name: str) -> bool:
        """Whether the parameter counts something, as n does in binomial(2*n, 3/n)."""
        for value, constraint in (*_arguments(self.p), *_arguments(self.q)):
            if name in free_names(value) and getattr(constraint, "whole", False):
                try:
                    trial = substitute(value, dict.fromkeys(free_names(value), Fraction(_ARBITRARY_INTEGER)))
                except InputError:
                    # Only a power, such as 10**(n**2), runs out of range.
                    return True
                if getattr(trial, "denominator", None) == 1:
                    return True
        return False

    def allows(self, values: Mapping[str, Exact]) -> bool:
        try:
            self.at(values)
        except InputError:
            return False
        return True

    def upper_methods(self, metric: str) -> list[str]:
        methods = self.registry.bounds.values()
        return [method.name for method in methods if method.side == "upper" and metric in method.metrics]

    def at(self, values: Mapping[str, Exact]) -> list[Distribution]:
        return [Distribution(family.substitute(values), self.registry) for family in (self.p, self.q)]

    def compare(
        self, values: Mapping[str, Exact], metrics: Sequence[str], digits: int, methods: Sequence[str]
    ) -> list[Comparison]:
        first, second = self.at(values)
        return list(compare_each(first, second, metrics, digits=digits, methods=methods))


def _arguments(family: Family) -> Iterator[tuple[Exact, Constraint]]:
    def within(value: Any, constraint: Constraint) -> Iterator[tuple[Exact, Constraint]]:
        if isinstance(value, Family):
            yield from _arguments(value)
        elif isinstance(value, tuple) and isinstance(constraint, ListOf):
            for item in value:
                yield from within(item, constraint.item)
        else:
            yield value, constraint

    for field in parameters_of(type(family)):
        yield from within(getattr(family, field.name), field.constraint)
