from __future__ import annotations

from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Any

import attrs

from steinreg.core.errors import InputError
from steinreg.core.expression import Exact
from steinreg.core.family import Family
from steinreg.core.parameters import NON_NEGATIVE, Component, ListOf, parameter
from steinreg.core.support import Support, ratio

if TYPE_CHECKING:
    from steinreg.core.registry import Registry
    from steinreg.laws.law import Law


@attrs.frozen
class Mixture(Family):
    """One of several distributions, picked at random. Weights are scaled to sum to 1, and default to equal."""

    name = "mixture"
    examples = ("mixture([normal(-1, 0.5), normal(2, 1)], weights=[0.3, 0.7])",)

    components: tuple[Family, ...] = parameter(ListOf(Component()))
    weights: tuple[Any, ...] | None = parameter(ListOf(NON_NEGATIVE), default=None)

    def check(self) -> None:
        if self.weights is None:
            return
        if len(self.weights) != len(self.components):
            counts = f"{len(self.components)} distributions but {len(self.weights)} weights"
            raise InputError(f"mixture: there are {counts}.")
        if not any(self.weights):
            raise InputError("mixture: at least one weight must be positive.")

    def _parts(self) -> list[tuple[Exact, Family]]:
        weights = self.weights or (1,) * len(self.components)
        total = sum(weights)
        return [(ratio(w, total), part) for w, part in zip(weights, self.components, strict=True) if w != 0]

    def support(self) -> Support:
        return reduce(or_, (part.support() for _, part in self._parts()))

    def law(self, registry: Registry) -> Law:
        from steinreg.laws.mixture_law import MixtureLaw
        from steinreg.laws.resolve import law_of

        return MixtureLaw(
            self, registry, [(weight, law_of(part, registry)) for weight, part in self._parts()]
        )
