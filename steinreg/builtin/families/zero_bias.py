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
class ZeroBias(Family):
    """The law of X* with Var X · E f′(X*) = E[(X − E X)·f(X)]. Only a normal law is its own."""

    name = "zero_bias"
    examples = ("zero_bias(uniform(-1, 1))", "zero_bias(binomial(5, 0.3))")

    base: Family = parameter(Component())

    def support(self) -> Support:
        own = self.base.support()
        return interval(own.low, own.high)

    def law(self, registry: Registry) -> Law:
        from steinreg.laws.resolve import law_of
        from steinreg.laws.zero_bias_law import zero_bias_law

        return zero_bias_law(self, law_of(self.base, registry))
