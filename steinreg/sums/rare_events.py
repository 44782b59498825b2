"""The Poisson approximation of a count of rare events, from arrays."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from steinreg.comparison import compare
from steinreg.core.expression import Exact
from steinreg.core.family import Family
from steinreg.core.limits import DEFAULT_DIGITS, checked_digits
from steinreg.core.registry import Registry, or_default
from steinreg.core.results import Comparison
from steinreg.laws.law import Law
from steinreg.sums.events import Events
from steinreg.sums.terms import limit_family


def poisson_approximation(
    probabilities: object,
    neighbourhoods: object = None,
    joint: object = None,
    *,
    digits: int = DEFAULT_DIGITS,
    registry: Registry | None = None,
) -> Comparison:
    """The total variation distance from the number of events that happen to the Poisson law with its mean.

    Each event must be independent of all the events outside its neighbourhood, taken together. `neighbourhoods`
    is a list of indices for each event, or a dense or sparse matrix that is not 0 at neighbours. `joint` is the
    probability that two neighbours both happen: one number, or a matrix. Without them the events are independent.
    """
    digits, registry = checked_digits(digits), or_default(registry)
    events = Events(probabilities, neighbourhoods, joint)
    poisson = limit_family("rare", registry)(events.mean)
    return compare(_Count(events), poisson, "tv", digits=digits, registry=registry)


@attrs.define(eq=False, init=False, slots=False)
class _Count(Family):
    """Like `event_count`, but over arrays that are too long to be parameters."""

    name = "event_count"

    def __init__(self, events: Events) -> None:
        self.events = events

    def numbers(self) -> Iterator[Exact]:
        yield self.events.mean

    def law(self, registry: Registry) -> Law:
        return self.events.law(self, registry)

    def __str__(self) -> str:
        kind = "independent" if self.events.independent else "dependent"
        return f"the count of {len(self.events.p):,} {kind} events"
