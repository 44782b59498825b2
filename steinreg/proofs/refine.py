"""Narrowing an enclosure, by always working on the piece that leaves the most in doubt."""

from __future__ import annotations

import heapq
from abc import ABC, abstractmethod
from collections.abc import Iterable
from itertools import count
from typing import Any, Generic, Self, TypeVar

from flint import arb, ctx

from steinreg.core.errors import ComputationError, Unresolved
from steinreg.proofs.real import NOTHING, log2

_MOST_STEPS = 40_000
"""Fewer are allowed at high precision, where each costs more."""


class Term(ABC):
    """A quantity between two balls. `high` may be infinite, and if `low` is, the quantity is."""

    low: Any
    high: Any

    @abstractmethod
    def refined(self, tolerance: Any) -> list[Self]:
        """Terms to replace this one, with less doubt. An error of `tolerance` does not matter."""


T = TypeVar("T", bound=Term)


class Agenda(Generic[T]):
    """The terms that are open to refinement, most urgent first, and those that only more precision could narrow."""

    def __init__(self, terms: Iterable[T], *, by_height: bool) -> None:
        self.open: list[tuple[float | Any, int, T]] = []
        self.settled: list[T] = []
        self.steps, self._serial, self._by_height = 0, count(), by_height
        self._add(terms)

    def _add(self, terms: Iterable[T]) -> None:
        for term in terms:
            if term.low.is_nan() or term.high.is_nan() or not (term.low.rad() + term.high.rad()).is_finite():
                raise Unresolved("a formula could not be enclosed")
            doubt = term.high.mid() - term.low.mid()
            if doubt > term.low.rad() + term.high.rad():
                urgency = -term.high.upper() if self._by_height else -log2(doubt)
                heapq.heappush(self.open, (urgency, next(self._serial), term))
            else:
                self.settled.append(term)

    def step(self, tolerance: Any) -> list[T]:
        self.steps += 1
        if self.steps > (most := _MOST_STEPS // (1 + ctx.prec // 1000)):
            raise ComputationError(f"{most:,} subdivisions were not enough")
        terms = heapq.heappop(self.open)[2].refined(tolerance)
        self._add(terms)
        return terms

    @property
    def terms(self) -> list[T]:
        return self.settled + [entry[2] for entry in self.open]


def _tolerance(low: Any, goal: int, floor: Any) -> Any:
    return (low * arb(2) ** -goal).lower() if low > floor else floor


def refine_sum(terms: Iterable[T], goal: int, floor: Any = NOTHING) -> tuple[Any, Any, list[T]]:
    """Bounds on a sum that agree to `goal` bits or are both below twice `floor`, and the terms that they come from."""
    agenda = Agenda(terms, by_height=False)
    while True:
        terms = agenda.terms
        low, high = sum((term.low for term in terms), NOTHING), sum((term.high for term in terms), NOTHING)
        if not low.is_finite():
            return low, low, terms
        tolerance = _tolerance(low.lower(), goal, floor)
        if high.is_finite() and high.upper() - low.lower() <= tolerance:
            return low.lower(), high.upper(), terms
        if not agenda.open or (high.is_finite() and high.mid() - low.mid() < low.rad() + high.rad()):
            raise Unresolved("rounding hides the distance")
        share = tolerance / (4 * len(terms)) if tolerance > 0 else arb(2) ** -ctx.prec
        # Adding up is the slow part, so it waits until the terms have grown by a share.
        for _ in range(4 + len(terms) // 16):
            agenda.step(share)
            if not agenda.open or -agenda.open[0][0] < log2(share) - 8:
                break


def refine_maximum(terms: list[T], goal: int, floor: Any) -> tuple[Any, Any]:
    """Like `refine_sum`, for the largest of the terms."""
    agenda, low = Agenda(terms, by_height=True), NOTHING
    while True:
        low = max(low, *(term.low.lower() for term in terms))
        tolerance = _tolerance(low, goal, floor)
        if not agenda.open or -agenda.open[0][0] <= low + tolerance / 2:
            break
        terms = agenda.step(tolerance / 4 if tolerance > 0 else arb(2) ** -ctx.prec)
    high = max(term.high.upper() for term in agenda.terms)
    if not high - low <= tolerance:
        raise Unresolved("rounding hides the distance")
    return low, high


def bits_between(size: Any, tolerance: Any) -> float:
    """How many bits of a quantity of this size matter."""
    return float(min(max(log2(size) - log2(tolerance), 8), ctx.prec))
