"""The law of a family that is given by formulas."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from steinreg.arithmetic.doubled import NotInPairs
from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import ComputationError, InputError, TooSlow, Unresolved
from steinreg.core.expression import log_magnitude
from steinreg.core.family import Family, Formula, Number
from steinreg.core.registry import Registry
from steinreg.core.support import Span, Support
from steinreg.laws.cells import spans_of
from steinreg.laws.landmarks import find_landmarks, landmark_from
from steinreg.laws.law import Law, once_per_arithmetic
from steinreg.laws.positivity import infinite_mass
from steinreg.laws.spikes import find_rough_spots, find_spikes
from steinreg.numerics.accuracy import Divergent, escalate
from steinreg.numerics.chart import Cell, Landmark
from steinreg.numerics.integrate import integrate
from steinreg.numerics.points import Integrand, Points, once_per_points


class FormulaLaw(Law):
    """Uses each shortcut that the family or a plugin offers, and the generic route for the rest."""

    def __init__(self, family: Family, registry: Registry) -> None:
        super().__init__(family, registry, family.support())
        if self.support.runs and self.support.lattice is None:
            raise InputError(f"{family.name}: a family's support must be intervals, or runs of one lattice.")
        self._closed_tails = hasattr(family, "cdf") or hasattr(family, "sf")

    @cached_property
    def _log_density_formula(self) -> Formula:
        return self.formula("density") or type(self.family).log_density

    @once_per_points
    def log_density(self, points: Points) -> Number:
        unscaled = self.unscaled_log_density(points)
        return unscaled if self.family.normalised else unscaled - self._log_mass(points.m)

    def log_density_inside(self, points: Points) -> Number:
        """At points of one span of the support, and before any normalising."""
        return self.evaluate(self._log_density_formula, points)

    def unscaled_log_density(self, points: Points) -> Number:
        return on_support(self.support, points, self.log_density_inside)

    @once_per_points
    def log_slope(self, points: Points) -> Number:
        # On a lattice the score is a difference, not a slope.
        if not self.support.runs and (score := self.formula("score")) is not None:
            return self.evaluate(score, points)
        return self.evaluate_slope(self._log_density_formula, points)

    @cached_property
    def landmarks(self) -> Sequence[Landmark]:
        lattice = self.support.lattice
        least = log_magnitude(lattice.step) if lattice else -math.inf
        if hasattr(self.family, "bulk"):
            return [escalate(lambda m: landmark_from(self.parameters(m).bulk(m), m, least), self.own_digits)]
        found = find_landmarks(self.unscaled_log_density, self.support, self.own_digits)
        found = sorted(found + self._hidden_humps(found), key=lambda mark: mark.centre)
        if self.family.normalised:
            escalate(lambda m: self._check_mass(found, m), self.own_digits)
        return found

    def _hidden_humps(self, known: list[Landmark]) -> list[Landmark]:
        def formula(points: Points, m: Any) -> Number:
            return self._log_density_formula(self.parameters(points.m), points.x, m)

        def density(points: Points) -> Number:
            return points.m.exp(self.unscaled_log_density(points) - self._log_peak_at(known, points.m))

        spikes = [s for s in find_spikes(formula, self.support) if not any(map(s.repeats, known))]
        return spikes + find_rough_spots(
            density, [Cell(span, known + spikes) for span in spans_of([self.support])]
        )

    def _check_mass(self, landmarks: Sequence[Landmark], m: Numeric) -> None:
        """A hump that the search missed, or a slip in the formula, shows as mass that is not 1."""
        cells = [Cell(span, landmarks, self.smooth) for span in spans_of([self.support])]
        mass = integrate(self.density, cells, m, dominated=True)
        if m.good_bits(mass) < 32:
            raise Unresolved("the total mass could not be checked")
        if m.good_bits(mass - 1) > 4:
            raise ComputationError(
                f"{self.family} has a total mass of {float(m.floats(mass)):.12g}, not 1. Mend its log_density,"
                " declare `normalised = False`, or give a `bulk` if it has a hump too narrow to find."
            )

    @once_per_arithmetic
    def _log_mass(self, m: Numeric) -> Number:
        peak = self._log_peak(m)
        try:
            mass = integrate(
                lambda points: points.m.exp(self.unscaled_log_density(points) - self._log_peak(points.m)),
                self.cells,
                m,
                depth=m.depth_bits,
            )
        except Divergent:
            if m.vectorised:
                raise Unresolved("the total mass seems infinite") from None
            raise infinite_mass(self.family) from None
        return m.log(mass) + peak

    @once_per_arithmetic
    def _log_peak(self, m: Numeric) -> Number:
        return self._log_peak_at(self.landmarks, m)

    def _log_peak_at(self, landmarks: Sequence[Landmark], m: Numeric) -> Number:
        """About the log of the largest density, taken out so that floats neither overflow nor underflow."""
        lattice = self.support.lattice
        places = (lattice.floor(mark.rounded()) if lattice else mark.rounded() for mark in landmarks)
        logs = [
            self.unscaled_log_density(Points.at(x, m, step=lattice.step if lattice else 0)) for x in places
        ]
        finite = [log for log in logs if np.isfinite(m.floats(log))]
        return m.sharp(max(finite, key=m.floats)) if finite else m.number(0)

    def _tail(self, points: Points, upper: bool) -> Number:
        if self._closed_tails:
            wanted, other = ("sf", "cdf") if upper else ("cdf", "sf")
            try:
                if hasattr(self.family, wanted):
                    return self.evaluate(getattr(type(self.family), wanted), points)
                complement = 1 - self.evaluate(getattr(type(self.family), other), points)
            except NotInPairs:
                pass
            except TooSlow:
                self._closed_tails = False
            else:
                # 1 − CDF has no digits left far out, where the integral still has.
                if np.all(points.m.good_bits(complement) > points.m.bits - 12):
                    return complement
                return points.m.better(complement, super()._tail(points, upper))
        return super()._tail(points, upper)

    def _mean(self, m: Numeric) -> Number:
        return m.number(self.parameters(m).mean(m)) if hasattr(self.family, "mean") else super()._mean(m)

    def variance(self, m: Numeric) -> Number:
        if hasattr(self.family, "variance"):
            return m.number(self.parameters(m).variance(m))
        return super().variance(m)


def on_support(support: Support, points: Points, inside: Integrand) -> Number:
    """A log-density: `inside` on the support, and −∞ off it."""
    spans = [span for span in support.spans if _may_hold(span, points.hull)]
    found = (points.between(s.low, s.high, inside, -math.inf, -math.inf, closed=True) for s in spans)
    result = next(found, None)
    for other in found:
        result = points.m.where(points.m.floats(other) == -math.inf, result, other)
    return points.full(-math.inf) if result is None else result


def _may_hold(span: Span, hull: Span) -> bool:
    """Whether points of the hull are of the span's kind, and on its lattice if it has one."""
    if not span.step or not hull.step:
        return not span.step and not hull.step
    return span.has_on_lattice(hull)
