from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from steinreg.core.family import Family
from steinreg.core.parameters import Component, parameter
from steinreg.core.reshape import rounded_support
from steinreg.core.support import Support

if TYPE_CHECKING:
    from steinreg.core.registry import Registry
    from steinreg.laws.law import Law


@attrs.frozen
class Rounded(Family):
    """The law of X rounded to the nearest whole number. An atom at a half goes up."""

    name = "rounded"
    examples = ("rounded(normal(4, 2))", "rounded(gamma(3, scale=2))")

    base: Family = parameter(Component())

    def support(self) -> Support:
        return rounded_support(self.base.support())

    def law(self, registry: Registry) -> Law:
        from steinreg.laws.resolve import law_of
        from steinreg.laws.rounded_law import rounded_law

        return rounded_law(self, law_of(self.base, registry))
