from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import attrs

from steinreg.core.family import Family
from steinreg.core.parameters import COUNT, PROBABILITY, ListOf, parameter
from steinreg.core.registry import default_registry
from steinreg.core.support import Support

if TYPE_CHECKING:
    from steinreg.core.registry import Registry
    from steinreg.laws.law import Law
    from steinreg.sums.events import Events


@attrs.frozen
class EventCount(Family):
    """How many events happen, if each is independent of all those outside its neighbourhood."""

    name = "event_count"
    examples = ("event_count(probabilities=[0.1, 0.2, 0.05])",)

    probabilities: tuple[Any, ...] = parameter(ListOf(PROBABILITY))
    neighbourhoods: Any = parameter(ListOf(ListOf(COUNT)), default=None)
    joint: Any = parameter(ListOf(ListOf(PROBABILITY, or_one=True), or_one=True), default=None)

    def check(self) -> None:
        _ = self.events

    @cached_property
    def events(self) -> Events:
        from steinreg.sums.events import Events

        one_for_all = self.joint is not None and len(self.joint) == len(self.joint[0]) == 1
        return Events(
            self.probabilities, self.neighbourhoods, self.joint[0][0] if one_for_all else self.joint
        )

    def support(self) -> Support:
        return self.law(default_registry()).support

    def law(self, registry: Registry) -> Law:
        return self.events.law(self, registry)
