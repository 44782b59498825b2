"""What the zero-bias law and the score transform share: a density E[w(X); X > x], for a weight with mean 0."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import ComputationError, shorten
from steinreg.core.expression import Exact, log_magnitude
from steinreg.core.family import Family, Number
from steinreg.core.support import Span, interval, ordered
from steinreg.laws.law import Law, cell_for
from steinreg.numerics.accuracy import escalate
from steinreg.numerics.chart import Cell, Landmark
from steinreg.numerics.cumulative import Cumulative
from steinreg.numerics.integrate import weighted
from steinreg.numerics.lattice import weighty_run
from steinreg.numerics.points import Integrand, Points, once_per_points

_LISTINGS = ((400, 120), (140, 1000), (60, 5000))
"""How many atoms are worth listing as breaks, if the rest then weigh less than 2^−bits."""
_AROUND_CENTRE = 120
"""How many are listed on each side if none of those will do."""


class BiasedLaw(Law):
    """The density jumps at each atom of the base law.

    Of a long run only the atoms that carry the mass are listed as breaks. Where an integral or a search passes
    over the others, their jumps count as error.
    """

    def __init__(self, family: Family, base: Law, breaks: Iterable[Exact] = ()) -> None:
        own, self.base = base.support, base
        listed = [(run, _listed_part(base, run)) for run in own.runs]
        atoms = [part.low + k * part.step for _, part in listed for k in range(int(part.count))]
        inner = [x for x in ordered([*own.knots, *atoms, *breaks]) if own.low < x < own.high]
        super().__init__(family, base.registry, interval(own.low, own.high, breaks=inner))
        self._unlisted = [
            (Span(low, high), run.step)
            for run, part in listed
            for low, high in ((run.low, part.low), (part.high, run.high))
            if low < high
        ]

    @cached_property
    def _is_too_wide(self) -> bool:
        """Whether a hump of the base law spreads over many atoms that are not listed."""
        return any(
            stretch.low < mark.rounded() + side * step * _AROUND_CENTRE < stretch.high
            and mark.log_width > log_magnitude(step * _AROUND_CENTRE)
            for stretch, step in self._unlisted
            for mark in self.landmarks
            for side in (-2, 2)
        )

    @property
    def landmarks(self) -> Sequence[Landmark]:
        return self.base.landmarks

    @abstractmethod
    def weight(self, points: Points) -> Number: ...

    @abstractmethod
    def _log_height(self, points: Points) -> Number:
        """The log of the density, at points inside the support."""

    @once_per_points
    def log_density(self, points: Points) -> Number:
        def inside(part: Points) -> Number:
            return self._blurred(self._log_height(part), part, lambda jump, step: jump)

        if points.hull.step:
            return points.full(-math.inf)
        return points.between(self.support.low, self.support.high, inside, -math.inf, -math.inf, closed=True)

    def log_slope(self, points: Points) -> Number:
        slope = points.full(0)
        if self.base.support.intervals:
            share = self.base.log_density(points) - self._log_height(points)
            slope = weighted(share, -self.weight(points), points.m)
        return self._blurred(slope, points, lambda jump, step: jump / step)

    def _blurred(self, value: Number, points: Points, error: Callable[[Number, Number], Number]) -> Number:
        """`error` says what a jump in the log-density at every step may do to the value."""
        m, hull = points.m, points.hull
        for stretch, step in self._unlisted:
            if stretch.covers(hull) and not hull.is_atom:
                if self._is_too_wide:
                    raise ComputationError(f"The density of {shorten(self.family)} has too many jumps.")
                inwards = step if stretch.high <= self.base.centre else -step
                jump = self._log_height(points.shifted(inwards)) - self._log_height(points)
                value = m.widen(value, m.log2_bound(error(jump, m.number(step))))
        return value


def _listed_part(law: Law, run: Span) -> Span:
    if run.count <= _LISTINGS[0][1]:
        return run
    cell = cell_for(run, [law])
    for bits, most in _LISTINGS:

        def weighty(m: Numeric, bits: int = bits) -> Span | None:
            return weighty_run(law.density, cell, m, bits, dominated=True)[0]

        if (part := escalate(weighty, law.own_digits)) is not None and part.count <= most:
            return part
    middle, reach = min(max(run.floor(law.centre), run.low), run.high), _AROUND_CENTRE * run.step
    return run.clipped(middle - reach, middle + reach) or run


class PartialMean:
    """E[g(X); X ≤ x] and E[g(X); X > x] at any x, whatever atoms the law has."""

    def __init__(self, law: Law, g: Integrand, cells: Sequence[Cell], m: Numeric) -> None:
        def table(some: Sequence[Cell]) -> Cumulative:
            return Cumulative(lambda points: weighted(law.log_density(points), g(points), points.m), some, m)

        if lattice := law.support.lattice:
            self._tables: list[tuple[Span | None, Cumulative]] = [(lattice, table(cells))]
        else:
            self._tables = [(cell.span, table([cell])) for cell in cells if cell.span.step]
            self._tables.append((None, table([cell for cell in cells if not cell.span.step])))

    def beyond(self, points: Points, upper: bool) -> Number:
        parts = (table.tail(points.floored(run) if run else points, upper) for run, table in self._tables)
        return sum(parts, points.full(0))

    def outside(self, points: Points, upper: np.ndarray) -> Number:
        """The part above each point where `upper` is true, and the part below it elsewhere."""
        if np.all(upper) or not np.any(upper):
            return self.beyond(points, bool(np.all(upper)))
        return points.m.where(upper, self.beyond(points, True), self.beyond(points, False))
