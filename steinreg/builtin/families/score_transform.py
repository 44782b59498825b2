from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from steinreg.core.family import Family
from steinreg.core.parameters import Component, parameter
from steinreg.core.support import Support, interval

if TYPE_CHECKING:
    from steinreg.core.registry import Registry
    from steinreg.laws.law import Law


@attrs.frozen
class ScoreTransform(Family):
    """The law of Y′ with E f′(Y′) = −E[f(Y)·ρ(Y)], where ρ is the target's score. Only the target is its own."""

    name = "score_transform"
    examples = ("score_transform(uniform(-1, 1), laplace(0, 0.5))",)

    base: Family = parameter(Component())
    target: Family = parameter(Component())

    def support(self) -> Support:
        own = self.base.support()
        return interval(own.low, own.high)

    def law(self, registry: Registry) -> Law:
        from steinreg.calculus.score_transform import ScoreTransformLaw
        from steinreg.laws.resolve import law_of

        return ScoreTransformLaw(self, law_of(self.base, registry), law_of(self.target, registry))
