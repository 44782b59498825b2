from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from steinreg.core.family import Family, Number
from steinreg.core.parameters import NON_NEGATIVE, REAL, Component, ListOf, Verbatim, parameter

if TYPE_CHECKING:
    from steinreg.core.registry import Registry


@attrs.frozen
class Posterior(Family):
    """The posterior of the model's one free parameter. The prior is spelt as for `steinreg prior`."""

    name = "posterior"
    examples = ("posterior(poisson(theta), data=[1, 2], prior=jeffreys)",)

    model: Family = parameter(Component())
    data: tuple[Number, ...] = parameter(ListOf(REAL, or_one=True))
    prior: str = parameter(Verbatim(), default="flat")
    weights: tuple[Number, ...] | None = parameter(ListOf(NON_NEGATIVE), default=None)

    def stands_for(self, registry: Registry) -> Family:
        from steinreg.bayes import posterior

        return posterior(self.model, self.data, self.prior, weights=self.weights, registry=registry).family
