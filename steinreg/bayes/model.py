"""A family with one unknown parameter. Its other free names are columns of the data."""

from __future__ import annotations

from collections.abc import Collection, Mapping

import attrs

from steinreg.arithmetic.base import Arithmetic
from steinreg.bayes.rows import OBSERVED
from steinreg.builtin.families.truncate import Truncate
from steinreg.core.errors import InputError, shorten
from steinreg.core.exact import to_exact
from steinreg.core.expression import Exact, evaluate, free_names
from steinreg.core.family import Family, Number
from steinreg.core.registry import Registry
from steinreg.laws.law import Law
from steinreg.laws.resolve import law_of


@attrs.frozen
class Model:
    family: Family
    parameter: str
    registry: Registry = attrs.field(eq=False)

    @classmethod
    def of(cls, family: Family, registry: Registry, columns: Collection[str] = ()) -> Model:
        unknowns = [name for name in family.free_parameters() if name not in columns]
        if not unknowns:
            cause = "every free name is a column of the data" if family.free_parameters() else "it has none"
            raise InputError(
                f"A model needs one free parameter, as in poisson(mu=theta), but in {shorten(family)} {cause}."
            )
        if len(unknowns) > 1:
            raise InputError(
                f"A model takes one free parameter, but {shorten(family)} has {shorten(', '.join(unknowns))}."
                " Give the others values, or columns of the data with their names."
            )
        return cls(family, unknowns[0], registry)

    def __str__(self) -> str:
        return str(self.family)

    @property
    def covariates(self) -> list[str]:
        return [name for name in self.family.free_parameters() if name != self.parameter]

    @property
    def has_formula(self) -> bool:
        """Whether `log_density` alone gives the likelihood, so that it can run on arrays of parameters."""
        return self.family.normalised and not hasattr(self.family, "law")

    @property
    def core(self) -> Family | None:
        """The family whose `log_density` is the model's, but for a term that no observation enters."""
        family = self.family
        while isinstance(family, Truncate):
            family = family.base
        return None if hasattr(family, "law") else family

    def involves(self, value: object) -> bool:
        return self.parameter in free_names(value)

    def log_density(self, value: Number, columns: Mapping[str, Number], m: Arithmetic) -> Number:
        """Of observations inside the support, for a model that has a `core`; whole if it `has_formula`."""
        bindings = {**columns, self.parameter: value}
        family = (self.core or self.family).converted(lambda formula: evaluate(formula, m, bindings))
        return family.log_density(columns[OBSERVED], m)

    def member(self, value: Exact, row: Mapping[str, Exact] | None = None) -> Family:
        bindings = {**(row or {}), self.parameter: value}
        return self.family.substitute({name: to_exact(x) for name, x in bindings.items()})

    def law_at(self, value: Exact, row: Mapping[str, Exact] | None = None) -> Law:
        """The law of one observation."""
        return law_of(self.member(value, row), self.registry)
