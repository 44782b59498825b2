"""The law of a posterior that has no name: likelihood × prior, normalised numerically."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

import numpy as np

from steinreg.arithmetic.doubled import DOUBLED
from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.bayes.decay import Decay
from steinreg.bayes.factor import Factor
from steinreg.bayes.sketch import Drawn, Sketch, first_charts
from steinreg.bayes.table import Table, through, within_pairs
from steinreg.core.errors import ComputationError, NoMoreDigits, Unresolved
from steinreg.core.expression import Exact
from steinreg.core.family import Family, Number
from steinreg.core.registry import Registry
from steinreg.core.support import Support
from steinreg.laws.cells import spans_of
from steinreg.laws.formula_law import on_support
from steinreg.laws.landmarks import find_landmarks
from steinreg.laws.law import Law, once_per_arithmetic
from steinreg.laws.mixture_law import MixtureLaw
from steinreg.laws.point_law import PointLaw
from steinreg.numerics.accuracy import FLOATS, escalate, working
from steinreg.numerics.chart import Chart, Landmark
from steinreg.numerics.cumulative import Cumulative
from steinreg.numerics.points import EVERYWHERE, Points, once_per_points

_WORTH_A_TABLE = 8
"""The cost of a factor from which a table is quicker."""
_CHEAP_IN_FLOATS = 2000
_CHEAP_IN_MULTIPRECISION = 300
_FEW_KINKS = 4
_KINK_DEPTH = 40
_SLIGHT_DEPTH = 16
_HOPELESS_BITS = 128
_WEIGHTY_DEPTH = 70


def weighty_kinks(likelihood: Factor, prior: Factor, kinks: Sequence[Exact]) -> Sequence[Exact]:
    """The likelihood's breaks, without the mere kinks where the posterior has next to no mass.

    Every break makes a cell of every integral. The quadrature still finds a kink that is left out, if it must.
    """
    if len(kinks) <= _FEW_KINKS:
        return kinks
    with suppress(Unresolved), working():
        x = np.array([float(kink) for kink in kinks])
        sides = [
            Points(FLOATS, 0, FLOATS.array(x + k * 1e-9 * np.diff(x).min()), EVERYWHERE) for k in (-1, 1)
        ]
        before, after = (FLOATS.floats(likelihood.log(points)) for points in sides)
        heights = after + FLOATS.floats(sides[1].full(prior.log(sides[1])))
        idle = (abs(after - before) < 1e-6) & (heights < np.fmax.reduce(heights) - _KINK_DEPTH)
        return [kink for kink, dropped in zip(kinks, idle, strict=True) if not dropped]
    return kinks


def posterior_law(family: Family, registry: Registry, support: Support, factors: Sequence[Factor]) -> Law:
    if support.low == support.high:
        return PointLaw(family, registry, support)
    if support.runs and support.lattice is None:
        return MixedPosteriorLaw(family, registry, support, factors)
    return PosteriorLaw(family, registry, support, factors)


class PosteriorLaw(Law):
    """On intervals, or on one lattice. Costly factors come from tables where there is mass, and roughly elsewhere."""

    def __init__(
        self, family: Family, registry: Registry, support: Support, factors: Sequence[Factor]
    ) -> None:
        super().__init__(family, registry, support)
        self.factors = factors

    @property
    def smooth(self) -> bool:
        return all(factor.smooth for factor in self.factors)

    def _exact_log(self, points: Points) -> Number:
        return sum((factor.log(points) for factor in self.factors), points.full(0))

    @cached_property
    def _first_charts(self) -> list[Chart]:
        return first_charts(self.support)

    @cached_property
    def _decay(self) -> Decay:
        return Decay(self._exact_log, self._first_charts, self.own_digits)

    def improper_at(self) -> Exact | None:
        """An end towards which the mass is infinite."""
        return self._decay.diverges_at(0)

    def has_moment(self, order: Exact) -> bool:
        return self._decay.diverges_at(order) is None

    @cached_property
    def _sketch(self) -> Sketch:
        hints = [hint for factor in self.factors for hint in factor.hints()]

        def along(charts: Sequence[Chart]) -> Sketch:
            return escalate(lambda m: Sketch(self._exact_log, charts, hints, m), self.own_digits)

        if (sketch := along(self._first_charts)).blurred:
            sketch = along(first_charts(self.support, sketch.landmarks))
        if sketch.blurred:
            raise ComputationError("The posterior has a hump that is too narrow to locate.")
        return sketch

    @cached_property
    def landmarks(self) -> Sequence[Landmark]:
        if self.support.runs:
            return find_landmarks(self._exact_log, self.support, self.own_digits)
        return self._sketch.landmarks

    @cached_property
    def _peak(self) -> Fraction:
        """About the log of the largest density, taken out so that floats neither overflow nor underflow."""
        if (lattice := self.support.lattice) is None:
            return self._sketch.top

        def highest(m: Numeric) -> Fraction:
            places = [
                max(min(lattice.floor(mark.rounded()), lattice.high), lattice.low) for mark in self.landmarks
            ]
            logs = [
                on_support(self.support, Points.at(x, m, step=lattice.step), self._exact_log) for x in places
            ]
            if not (sure := [m.fraction(log) for log in logs if m.log2_error(log) < 0]):
                raise Unresolved("the likelihood is lost in rounding")
            return max(sure)

        return escalate(highest, self.own_digits)

    @cached_property
    def _tables(self) -> dict[int, Table]:
        """By the factor's place. A factor keeps its table, so that the posteriors under several priors share it."""
        tables = {}
        for index, factor in enumerate(() if self.support.runs else self.factors):
            if not factor.differentiable or (
                factor.cost > _WORTH_A_TABLE and len(factor.support.breaks) <= _FEW_KINKS
            ):
                if "_table" not in vars(factor):
                    vars(factor)["_table"] = Table(factor, self.landmarks)
                tables[index] = vars(factor)["_table"]
        return tables

    @cached_property
    def _cancels(self) -> bool:
        """Whether floats lose many digits at the humps, as with huge counts or with data far from 0."""
        direct = [factor for index, factor in enumerate(self.factors) if index not in self._tables]
        with suppress(Unresolved):
            hull = self.support.spans[0]
            width = math.exp(min(self.landmarks[len(self.landmarks) // 2].log_width, 700))
            points = Points(FLOATS, self.centre, FLOATS.array([0 if hull.step else width / 3]), hull)
            logs = sum((factor.log(points) for factor in direct), points.full(0))
            return bool(FLOATS.log2_error(logs)[0] > -36)
        return False

    def unscaled_log_density(self, points: Points) -> Number:
        return on_support(self.support, points, lambda inside: self._combined(inside, False))

    @once_per_points
    def _combined(self, points: Points, slope: bool) -> Number:
        """The sum of the factors' logs less the peak, or of their slopes."""
        m = points.m
        if m.bits > _HOPELESS_BITS and (reason := self.factors[0].limited_by):
            raise NoMoreDigits(f"for the log-likelihood, {reason}")
        if self._tables and not points.shape:
            return self._combined(self._as_array(points), slope)[0]
        total, constant, rough = points.full(0), -self._peak, np.zeros(points.shape, bool)
        for index, factor in enumerate(self.factors):
            if (table := self._tables.get(index)) is None:
                total = total + (factor.slope if slope else factor.log)(points)
                continue
            *both, found = table.at(points, *self._matters(points, factor))
            part, constant = both[slope], constant + table.base
            if factor.cost > _CHEAP_IN_FLOATS or (slope and not factor.differentiable):
                rough |= ~found
            elif not found.all():
                part = m.placed(part, ~found, _far_values(table, points[~found], slope))
            total = total + part
        if rough.any():
            drawn = self._drawn(points)
            value, error = (drawn.slope, abs(drawn.slope) / 2) if slope else (drawn.log, drawn.error)
            sketched = m.widen(m.array(value), np.log2(error))
            total = m.where(rough, sketched if slope else sketched - m.number(constant), total)
        total = total if slope else self._sunk(points, total + m.number(constant))
        if m.bits == FLOATS.bits and self._cancels:
            with suppress(Unresolved):
                return m.better(total, through(DOUBLED, lambda finer: self._combined(finer, slope), points))
        return total

    def _sunk(self, points: Points, logs: Number) -> Number:
        """Far from the mass, a log that is lost is hugely negative.

        Left unknown, it would have the integrals look again in multiprecision, and so normalise the law there.
        """
        m = points.m
        if not (m.vectorised and self._tables):
            return logs
        sunk = ~(m.good_bits(logs) > 2) & (self._drawn(points).depth > 18 + 0.45 * m.bits)
        return m.where(sunk, m.widen(m.number(-1e250), 828), logs) if sunk.any() else logs

    @once_per_points
    def _as_array(self, points: Points) -> Points:
        return points.moved(points.m.reshape(points.offset, (1,)))

    @once_per_points
    def _drawn(self, points: Points) -> Drawn:
        return self._sketch.at(points)

    def _matters(self, points: Points, factor: Factor) -> tuple[Plain, Plain]:
        """The depth that matters grows faster than the precision, so that any point is reached in the end."""
        m, drawn = points.m, self._drawn(points)
        # Pairs of floats mend a formula's rounding, but not an integral that is beyond the range of floats.
        hopeless = within_pairs(m) and not factor.differentiable
        shallow = drawn.depth < _WEIGHTY_DEPTH * max(m.bits / 100, 1) ** 3
        slight = hopeless & (drawn.depth > _SLIGHT_DEPTH) & (not points.hull.is_atom)
        return points.hull.is_atom | shallow & ~(hopeless & np.isnan(drawn.log)), slight

    @once_per_points
    def log_density(self, points: Points) -> Number:
        return self.unscaled_log_density(points) - self._log_mass(points.m)

    def log_slope(self, points: Points) -> Number:
        return self._combined(points, True)

    @once_per_arithmetic
    def _masses(self, m: Numeric) -> Cumulative:
        return Cumulative(
            lambda points: points.m.exp(self.unscaled_log_density(points)), self.cells, m, dominated=True
        )

    @once_per_arithmetic
    def _log_mass(self, m: Numeric) -> Number:
        return m.log(self._masses(m).total)

    @once_per_arithmetic
    def _drift(self, m: Numeric) -> Number:
        """The mean less the centre, which keeps its digits however far both are from 0."""
        return self.expect(lambda points: points.minus(self.centre), m, depth=m.depth_bits)

    def _mean(self, m: Numeric) -> Number:
        return m.number(self.centre) + self._drift(m)

    def from_mean(self, points: Points) -> Number:
        return points.minus(self.centre) - self._drift(points.m)

    def log_evidence(self, m: Numeric) -> Number:
        return self._log_mass(m) + m.number(self._peak)

    def _tail(self, points: Points, upper: bool) -> Number:
        masses = self._masses(points.m)
        return masses.tail(points, upper) / masses.total


def _far_values(table: Table, points: Points, slope: bool) -> Number:
    """Where there is no mass, floats will do, as far as they reach."""
    m, factor = points.m, table.factor
    direct = factor.slope if slope else factor.log
    try:
        values = through(FLOATS, direct, points)
    except Unresolved:
        values = points.full(math.nan)
    if (
        not m.vectorised
        and factor.cost <= _CHEAP_IN_MULTIPRECISION
        and np.any(lost := ~(m.good_bits(values) > 8))
    ):
        values = m.placed(values, lost, direct(points[lost]))
    return values if slope else values - m.number(table.base)


class MixedPosteriorLaw(MixtureLaw):
    """Under a prior with atoms and a density, or with scattered atoms: each piece weighted by its evidence."""

    def __init__(
        self, family: Family, registry: Registry, support: Support, factors: Sequence[Factor]
    ) -> None:
        pieces = [Support((span,)) for span in spans_of([support]) if span.step]
        pieces += [Support(support.intervals, support.breaks)] if support.intervals else []
        super().__init__(family, registry, [(1, posterior_law(family, registry, p, factors)) for p in pieces])
        self.factors = factors

    def improper_at(self) -> Exact | None:
        ends = (law.improper_at() for _, law in self.parts if isinstance(law, PosteriorLaw))
        return next((end for end in ends if end is not None), None)

    def _log_evidence(self, law: Law, m: Numeric) -> Number:
        if isinstance(law, PosteriorLaw):
            return law.log_evidence(m)
        return sum(factor.log(Points.at(law.support.low, m, step=1)) for factor in self.factors)

    @once_per_arithmetic
    def _weights(self, m: Numeric) -> list[Number]:
        logs = [self._log_evidence(law, m) for _, law in self.parts]
        top = m.sharp(max(logs, key=m.floats))
        shares = [m.exp(log - top) for log in logs]
        total = sum(shares)
        return [share / total for share in shares]
