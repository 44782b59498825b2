"""The zero-bias law, whose density is K(x)/σ² in terms of the base law."""

from __future__ import annotations

import numpy as np

from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.core.errors import InputError, shorten
from steinreg.core.expression import Exact
from steinreg.core.family import Family, Number
from steinreg.laws.biased_law import BiasedLaw, PartialMean
from steinreg.laws.law import Law, once_per_arithmetic
from steinreg.laws.tail_ratios import tail_ratios
from steinreg.numerics.points import Points, once_per_points


def zero_bias_law(family: Family, base: Law) -> Law:
    if base.support.low == base.support.high or not base.has_moment(2):
        variance = "0" if base.support.low == base.support.high else "not finite"
        raise InputError(f"{shorten(base.family)} has no zero-bias law: its variance is {variance}.")
    return (SteppedZeroBiasLaw if base.support.runs else ZeroBiasLaw)(family, base)


class ZeroBiasLaw(BiasedLaw):
    @once_per_arithmetic
    def _base_variance(self, m: Numeric) -> Number:
        return self.base.variance(m)

    def weight(self, points: Points) -> Number:
        return self.base.from_mean(points) / self._base_variance(points.m)

    @once_per_points
    def _log_height(self, points: Points) -> Number:
        m, base = points.m, self.base
        if lattice := base.support.lattice:
            points = points.floored(lattice)
        log = points.full(m.log(base.balance(points)))
        # Far out K underflows or outruns its table, but its ratio to the density does neither.
        poor = ~(m.log2_error(log) < -m.depth_bits + 8)
        if np.any(poor) and (lattice or not base.support.runs):
            far = points[poor]
            mended = base.log_density(far) + m.log(tail_ratios(base, far).balance(inclusive=True))
            log = m.better(log, m.placed(log, poor, mended))
        return log - m.log(self._base_variance(m))

    def tail_index(self) -> Exact | None:
        index = self.base.tail_index()
        return None if index is None else index - 2

    def has_moment(self, order: Exact) -> bool:
        return self.base.has_moment(order + 2)

    @once_per_arithmetic
    def _moment_about_base_mean(self, m: Numeric, order: int) -> Number:
        moment = self.base.expect(lambda x: self.base.from_mean(x) ** (order + 2), m, depth=m.depth_bits)
        return moment / ((order + 1) * self._base_variance(m))

    def _mean(self, m: Numeric) -> Number:
        return self.base.mean(m) + self._moment_about_base_mean(m, 1)

    def variance(self, m: Numeric) -> Number:
        return self._moment_about_base_mean(m, 2) - m.square(self._moment_about_base_mean(m, 1))


class SteppedZeroBiasLaw(ZeroBiasLaw):
    """For a base law with atoms. Its partial moments give the tails with no integral between each two atoms."""

    @once_per_arithmetic
    def _moments(self, m: Numeric, order: int) -> PartialMean:
        return PartialMean(self.base, lambda x: self.base.from_mean(x) ** order, self.base.cells, m)

    def _is_above(self, points: Points) -> Plain:
        return points.m.floats(self.base.from_mean(points)) > 0

    @once_per_points
    def _moment(self, points: Points, order: int) -> Number:
        """E(X − m)^order / σ², over the side of each point that is away from the mean m."""
        m = points.m
        return self._moments(m, order).outside(points, self._is_above(points)) / self._base_variance(m)

    @once_per_points
    def _outer_mass(self, points: Points) -> Number:
        second = self._moment(points, 2)
        return _at_most(second, second - self.base.from_mean(points) * self._moment(points, 1), points)

    @once_per_points
    def _outer_excess(self, points: Points) -> Number:
        third, distance = self._moment(points, 3), self.base.from_mean(points)
        signed = (third - distance * (self._moment(points, 2) + self._outer_mass(points))) / 2
        return _at_most(third, points.m.abs(signed), points)

    def _tail(self, points: Points, upper: bool) -> Number:
        m, outer = points.m, self._outer_mass(points)
        blurred = self._blurred(
            outer, points, lambda jump, step: jump * step * m.exp(self._log_height(points))
        )
        outer = m.better(blurred, m.widen(outer, m.log2_bound(outer)))
        return m.where(self._is_above(points) == upper, outer, 1 - outer)

    def _balance(self, points: Points) -> Number:
        moment = self.from_mean(points) * self._outer_mass(points)
        return self._outer_excess(points) + points.m.where(self._is_above(points), moment, -moment)


def _at_most(limit: Number, value: Number, points: Points) -> Number:
    """Far out the distance magnifies the error of a table, though the value cannot exceed the limit."""
    m = points.m
    return m.better(value, m.widen(points.full(0), m.log2_bound(limit)))
