from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from steinreg.core.errors import OutOfReach
from steinreg.core.family import Family, Number
from steinreg.core.parameters import REAL, Component, parameter
from steinreg.core.reshape import moved_support
from steinreg.core.summands import Summands, summands_of
from steinreg.core.support import Support

if TYPE_CHECKING:
    from steinreg.core.registry import Registry
    from steinreg.laws.law import Law


@attrs.frozen
class Affine(Family):
    """The law of shift + scale·X. A negative scale reflects it."""

    name = "affine"
    examples = ("affine(gamma(3), shift=1, scale=-2)", "affine(binomial(10, 0.3), shift=0.5, scale=0.1)")

    base: Family = parameter(Component())
    shift: Number = parameter(REAL, default=0)
    scale: Number = parameter(REAL, default=1)

    def support(self) -> Support:
        return moved_support(self.base.support(), self.shift, self.scale)

    def summands(self) -> Summands | None:
        inner = summands_of(self.base)
        return None if inner is None else inner.moved(self.shift, self.scale)

    def law(self, registry: Registry) -> Law:
        from steinreg.laws.affine_law import affine_law
        from steinreg.laws.resolve import law_of

        try:
            return affine_law(self, law_of(self.base, registry), self.shift, self.scale)
        except OutOfReach:
            # A sum whose support is too intricate to move still has its terms.
            if (summands := self.summands()) is None:
                raise
            from steinreg.sums.law import law_of_sum

            return law_of_sum(self, summands, registry)
