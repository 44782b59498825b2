"""Finitely many atoms with rational places and weights, in arrays, so that there may be millions."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property

import numpy as np

from steinreg.arithmetic.exact_array import ExactArray
from steinreg.arithmetic.numeric import Plain
from steinreg.core.errors import ComputationError
from steinreg.core.expression import Exact, rational, spell
from steinreg.core.support import Span, Support, atom, ratio

_MOST_RUNS = 200
_MOST_LISTED = 5000
ROOM_IN_INT64 = 2**62


class Atoms:
    """Distinct values in order, with positive whole weights."""

    def __init__(self, values: ExactArray, weights: ExactArray | None = None) -> None:
        (keys,) = values.sort_keys()
        if weights is None:
            order, given = np.argsort(keys), np.ones(len(keys), np.int64)
        else:
            order = np.flatnonzero(weights.numerators)
            order = order[np.argsort(keys[order])]
            given = weights.numerators[order]
            given = given.astype(np.int64 if given.sum() < ROOM_IN_INT64 else object)
        keys = keys[order]
        firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
        self.values = values[order[firsts]]
        self.weights: Plain = np.add.reduceat(given, firsts)
        self.below: Plain = np.append(0, np.cumsum(self.weights))
        """The weight of the first k atoms, for each k from 0."""
        self.total = int(self.below[-1])

    def __len__(self) -> int:
        return len(self.weights)

    def shares(self, weights: Plain) -> ExactArray:
        return ExactArray(weights, self.total)

    @cached_property
    def moments_below(self) -> ExactArray:
        """E[X; X among the first k atoms], for each k from 0."""
        terms = self.values.numerators if self.total == len(self) else self.values.numerators * self.weights
        return ExactArray(np.append(0, np.cumsum(terms)), self.values.denominator * self.total)

    @cached_property
    def mean(self) -> Exact:
        return self.moments_below.item(-1)

    @cached_property
    def variance(self) -> Exact:
        squares = (self.values.numerators**2 * self.weights).sum()
        return Fraction(squares, self.values.denominator**2 * self.total) - self.mean**2

    def moved(self, shift: int | Fraction, scale: int | Fraction) -> Atoms:
        """Those of shift + scale·X."""
        unit = Span(shift, shift, ratio(scale, self.values.denominator), shift)
        return Atoms(ExactArray.along(unit, self.values.numerators), ExactArray(self.weights))

    def quantile(self, level: Exact) -> Exact:
        """The least value at which the CDF reaches a positive level."""
        return self.values.item(int(np.searchsorted(self.below, math.ceil(rational(level) * self.total))) - 1)

    @cached_property
    def support(self) -> Support:
        # The first values mostly show, at no cost, that a sample is scattered.
        runs = _runs(self.values[: 10 * _MOST_RUNS]) and _runs(self.values)
        return Support(runs) if runs else Scattered(self.values)


def _runs(values: ExactArray) -> tuple[Span, ...]:
    """One run if the values are evenly spaced, else runs of step 1; none if that takes too many."""
    gaps = np.diff(values.numerators)
    step = gaps[0] if len(gaps) and np.all(gaps == gaps[0]) else values.denominator
    lasts = np.flatnonzero(gaps != step).tolist()
    if len(lasts) >= _MOST_RUNS:
        return ()
    ends = zip([-1, *lasts], [*lasts, -1], strict=True)
    bounds = ((values.item(before + 1), values.item(last)) for before, last in ends)
    return tuple(Span(low, high, ratio(step, values.denominator), low) for low, high in bounds)


class Scattered(Support):
    """Too many separate atoms to be worth calling a lattice. Their spans are made only if they are asked for."""

    _values: ExactArray
    intervals = ()
    lattice = None
    has_gaps = True

    def __init__(self, values: ExactArray) -> None:
        vars(self).update(
            _values=values, breaks=(), low=values.item(0), high=values.item(-1), runs=_Runs(self)
        )

    @cached_property
    def spans(self) -> tuple[Span, ...]:
        if len(self._values) > _MOST_LISTED:
            raise ComputationError(f"This goes through scattered atoms one by one, {_MOST_LISTED:,} at most.")
        return tuple(map(atom, self._values.tolist()))

    def covers(self, span: Span) -> bool:
        return span.is_atom and bool(self.step_at(span.low))

    def step_at(self, x: Exact) -> Exact:
        return self._values.rank(x) - self._values.rank(x, strictly=True)

    def __str__(self) -> str:
        return f"{len(self._values):,} points from {spell(self.low)} to {spell(self.high)}"

    __repr__ = __str__


class _Runs:
    """Says that there are atoms without making a span for each."""

    def __init__(self, support: Scattered) -> None:
        self._support = support

    def __iter__(self) -> Iterator[Span]:
        return iter(self._support.spans)
