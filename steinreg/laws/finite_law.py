"""The law of finitely many atoms. Its masses, tails and moments are exact rationals."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from steinreg.arithmetic.exact_array import ExactArray
from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.core.errors import ComputationError, Unresolved
from steinreg.core.expression import Exact, log_magnitude
from steinreg.core.family import Family, Number
from steinreg.core.registry import Registry
from steinreg.core.support import Span
from steinreg.laws.atoms import Atoms
from steinreg.laws.law import Law
from steinreg.numerics.chart import Landmark
from steinreg.numerics.points import Points, once_per_points

_WILD_BITS = 30


class FiniteLaw(Law):
    def __init__(self, family: Family, registry: Registry, atoms: Atoms) -> None:
        super().__init__(family, registry, atoms.support)
        self.atoms = atoms

    @cached_property
    def landmarks(self) -> Sequence[Landmark]:
        low, median, high = (self.atoms.quantile(Fraction(k, 4)) for k in (1, 2, 3))
        spread = (high - low) or (self.support.high - self.support.low)
        spikes = [Landmark(x, log_magnitude(self.support.step_at(x))) for x in self._spikes()]
        return sorted([Landmark(median, log_magnitude(spread)), *spikes], key=lambda mark: mark.centre)

    def _spikes(self) -> list[Exact]:
        """The peaks of weights that differ so wildly that a sum could take a dip for the end of a tail."""
        if int(self.atoms.weights.min()) << _WILD_BITS > self.atoms.total:
            return []
        heights = np.array([0, *(1 + int(weight).bit_length() // 8 for weight in self.atoms.weights), 0])
        changes = np.flatnonzero(np.diff(heights))
        rises = np.diff(heights)[changes] > 0
        return list(self.atoms.values[changes[:-1][rises[:-1] & ~rises[1:]]].tolist())

    @once_per_points
    def _counts(self, points: Points, strictly: bool) -> tuple[Plain, Plain]:
        """How many atoms are at or below each point, or `strictly` below: at the least and at the most."""
        atoms, hull, m = self.atoms, points.hull, points.m
        if hull.is_atom:
            count = np.full(points.shape, atoms.values.rank(hull.low, strictly=strictly))
            return count, count
        if hull.step:
            count = self._counts_on_lattice(points, strictly)
            return count, count
        fewest, most = atoms.values.rank(hull.low), atoms.values.rank(hull.high, strictly=True)
        x = m.floats(points.x)
        slack = np.nan_to_num(np.exp2(m.log2_error(points.x)) + abs(x) * 2.0**-50, nan=math.inf) + 1e-300
        ends = np.nan_to_num(x - slack, nan=-math.inf), np.nan_to_num(x + slack, nan=math.inf)
        low, high = (np.clip(np.searchsorted(atoms.values.floats, end), fewest, most) for end in ends)
        return low, high

    def _counts_on_lattice(self, points: Points, strictly: bool) -> Plain:
        m, hull = points.m, points.hull
        base = hull.floor(points.anchor)
        steps = points.minus(base) / m.number(hull.step)
        if not np.all((m.log2_error(steps) < -2) & (m.log2(steps) < 52)):
            raise Unresolved("a point of a lattice could not be told from its neighbours")
        whole = np.array([int(k) for k in np.rint(m.floats(steps)).flat], object)
        if isinstance(base, int | Fraction) and isinstance(hull.step, int | Fraction):
            places = ExactArray.along(Span(base, base, hull.step, base), whole)
            return self.atoms.values.ranks(places, strictly=strictly).reshape(points.shape)
        counts = [self.atoms.values.rank(base + k * hull.step, strictly=strictly) for k in whole]
        return np.reshape(counts, points.shape)

    def _step_function(self, points: Points, of_count: Callable[[Plain], ExactArray]) -> Number:
        """A function of how many atoms the points have passed."""
        m = points.m
        fewest, most = (np.ravel(count) for count in self._counts(points, points.before))
        value = of_count(fewest).numbers(m)
        if np.any(unsure := fewest != most):
            change = m.log2_bound(of_count(most).numbers(m) - value)
            value = m.widen(value, np.where(unsure, np.where(most - fewest > 1, math.inf, change), -math.inf))
        return m.reshape(value, points.shape)

    @once_per_points
    def density(self, points: Points) -> Number:
        if not points.hull.step:
            return points.full(0)
        below, m = self.atoms.below, points.m
        before, after = (np.ravel(self._counts(points, strictly)[0]) for strictly in (True, False))
        return m.reshape(self.atoms.shares(below[after] - below[before]).numbers(m), points.shape)

    @once_per_points
    def log_density(self, points: Points) -> Number:
        if not points.hull.step:
            return points.full(-math.inf)
        empty = self._counts(points, True)[0] == self._counts(points, False)[0]
        return points.m.where(empty, -math.inf, points.m.log(self.density(points)))

    def log_slope(self, points: Points) -> Number:
        raise ComputationError("A finite law has no density to differentiate.")

    @once_per_points
    def tail(self, points: Points, upper: bool) -> Number:
        atoms = self.atoms
        return self._step_function(
            points,
            lambda count: atoms.shares(atoms.total - atoms.below[count] if upper else atoms.below[count]),
        )

    @once_per_points
    def balance(self, points: Points) -> Number:
        atoms, moments = self.atoms, self.atoms.moments_below

        def of_count(count: Plain) -> ExactArray:
            scaled_mean = atoms.below[count].astype(object) * moments.numerators[-1]
            return ExactArray(
                scaled_mean - moments.numerators[count] * atoms.total, moments.denominator * atoms.total
            )

        return self._step_function(points, of_count)

    def _mean(self, m: Numeric) -> Number:
        return m.number(self.atoms.mean)

    def variance(self, m: Numeric) -> Number:
        return m.number(self.atoms.variance)
