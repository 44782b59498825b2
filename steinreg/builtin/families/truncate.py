from __future__ import annotations

import math
from typing import TYPE_CHECKING

import attrs

from steinreg.core.errors import InputError, shorten
from steinreg.core.expression import spell
from steinreg.core.family import Family, Number
from steinreg.core.parameters import EXTENDED_REAL, Component, parameter
from steinreg.core.reshape import cut_support
from steinreg.core.support import Support

if TYPE_CHECKING:
    from steinreg.core.registry import Registry
    from steinreg.laws.law import Law


@attrs.frozen
class Truncate(Family):
    """The law of X given low ≤ X ≤ high."""

    name = "truncate"
    aliases = ("truncated",)
    examples = ("truncate(normal, low=-1, high=2)", "truncate(poisson(4), low=1)")

    base: Family = parameter(Component())
    low: Number = parameter(EXTENDED_REAL, default=-math.inf)
    high: Number = parameter(EXTENDED_REAL, default=math.inf, at_least="low")

    def check(self) -> None:
        if not self.support().spans:
            window = f"from {shorten(spell(self.low))} to {shorten(spell(self.high))}"
            raise InputError(f"truncate: {shorten(self.base)} has no mass {window}.")

    def support(self) -> Support:
        return cut_support(self.base.support(), self.low, self.high)

    def law(self, registry: Registry) -> Law:
        from steinreg.laws.resolve import law_of
        from steinreg.laws.truncated_law import truncated_law

        return truncated_law(self, law_of(self.base, registry), self.low, self.high)
