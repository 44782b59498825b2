"""A density that is known only as a function of floats, with an error that no working precision removes."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property

import attrs
import numpy as np

from steinreg.adapters.float_ends import End, Sample
from steinreg.adapters.float_scan import Scan
from steinreg.adapters.foreign import Foreign
from steinreg.adapters.sampler import Sampler
from steinreg.arithmetic.base import Arithmetic
from steinreg.arithmetic.doubled import carried
from steinreg.arithmetic.numeric import Floats, Numeric
from steinreg.core.errors import ComputationError, NoMoreDigits, shorten
from steinreg.core.expression import Exact
from steinreg.core.family import Number
from steinreg.core.registry import Registry
from steinreg.core.support import Span, Support
from steinreg.laws.formula_law import FormulaLaw
from steinreg.laws.law import Law, once_per_arithmetic
from steinreg.laws.positivity import infinite_mass
from steinreg.numerics.accuracy import FLOATS, working, zero_test_bits
from steinreg.numerics.chart import Landmark
from steinreg.numerics.points import Points, once_per_points

_HOPELESS_GOAL = 100
"""Multiprecision may be needed for the other law of a pair; beyond this it can only be for the digits."""
_MASS_TOLERANCE = 1e-3


@attrs.frozen(slots=False)
class FloatDensity(Foreign):
    """`log` maps an array of floats in `range` to the log of the density. A lattice is that of whole numbers."""

    smooth = False

    log: Callable[[Floats], Floats] = attrs.field(eq=False)
    range: Span
    breaks: tuple[Exact, ...] = ()
    spikes: Sequence[Landmark] = attrs.field(default=(), eq=False)
    """Humps that a scan might step over."""
    median: Callable[[], float] | None = attrs.field(default=None, eq=False)
    """Where to look if the density is 0 wherever it is tried."""
    has_unit_mass: bool = False
    limited_by: str = "there are only SciPy's floats"

    @cached_property
    def scan(self) -> Scan:
        with working():
            return Scan(
                Sampler(self.log, whole=bool(self.range.step)),
                self.range,
                self.breaks,
                self.spikes,
                self.median,
                self.label,
            )

    def check(self) -> None:
        if not all(end.has_finite_mass for end in self.scan.ends):
            raise infinite_mass(shorten(self))

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        raise ComputationError(f"{shorten(self)} has no formula: {self.limited_by}.")

    def numbers(self) -> Iterator[Exact]:
        # One number as long to write as a float stands for all that are hidden in the function.
        yield Fraction(10**17)

    def support(self) -> Support:
        return self.scan.support

    def tail_index(self) -> Exact:
        return min((end.tail_index for end in self.scan.ends), default=math.inf)

    def law(self, registry: Registry) -> Law:
        return FloatLaw(self, registry)


class FloatLaw(FormulaLaw):
    family: FloatDensity

    @cached_property
    def landmarks(self) -> Sequence[Landmark]:
        with working():
            return self.family.scan.landmarks()

    def log_density_inside(self, points: Points) -> Number:
        return self._sampled(points, self.family.scan.sample, End.log_density)

    @once_per_points
    def log_slope(self, points: Points) -> Number:
        return self._sampled(points, self.family.scan.sample_slope, End.log_slope)

    def _sampled(
        self, points: Points, sample: Sample, extrapolate: Callable[[End, Points], Number]
    ) -> Number:
        m, hull = self._allowed(points.m), points.hull
        flat = points.moved(m.reshape(points.offset, (-1,)))
        result, within = flat.full(math.nan), np.ones(flat.shape, bool)
        for end in self.family.scan.ends:
            if (
                hull.low <= end.span.high
                and end.span.low <= hull.high
                and (beyond := end.lies_beyond(flat)).any()
            ):
                result, within = m.placed(result, beyond, extrapolate(end, flat[beyond])), within & ~beyond
        if within.any():
            x = flat[within].x
            values, errors = sample(m.floats(x), np.exp2(m.log2_error(x)))
            result = m.placed(result, within, m.widen(m.array(values), np.log2(errors)))
        return m.reshape(result, points.shape)

    # What is built from the density cannot be better than floats either, so other arithmetics borrow it.

    def _tail(self, points: Points, upper: bool) -> Number:
        return carried(super()._tail(self._in_floats(points), upper), FLOATS, points.m)

    def _balance(self, points: Points) -> Number:
        return carried(super()._balance(self._in_floats(points)), FLOATS, points.m)

    def _mean(self, m: Numeric) -> Number:
        return super()._mean(m) if m is FLOATS else carried(self.mean(FLOATS), FLOATS, self._allowed(m))

    @once_per_arithmetic
    def _log_mass(self, m: Numeric) -> Number:
        if m is not FLOATS:
            return carried(self._log_mass(FLOATS), FLOATS, self._allowed(m))
        log = super()._log_mass(m)
        if not self.family.has_unit_mass:
            return log
        if not abs(m.floats(log)) < _MASS_TOLERANCE:
            mass = np.exp(m.floats(log))
            raise ComputationError(f"{shorten(self.family)} has a total mass of {mass:.6g}, not 1.")
        # What the mass misses 1 by measures the errors that the noise does not show.
        return m.widen(m.number(0), m.log2(log) + 1)

    def _in_floats(self, points: Points) -> Points:
        offset = carried(points.offset, self._allowed(points.m), FLOATS)
        return Points(FLOATS, points.anchor, offset, points.hull, points.before)

    def _allowed(self, m: Numeric) -> Numeric:
        """Refuses in time, before a result that is lost in the noise would be taken for 0."""
        if m.goal > _HOPELESS_GOAL or m.bits >= zero_test_bits(self.own_digits):
            raise NoMoreDigits(f"for {shorten(self.family)}, {self.family.limited_by}")
        return m
