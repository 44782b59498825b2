"""The inverses of D and of T. Each is a sum or an integral from one end, over a weight."""

from __future__ import annotations

import math
from functools import cached_property, partial

import numpy as np

from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.calculus.evaluation import Leaf, value_at
from steinreg.calculus.far_tail import far_tail, is_far
from steinreg.calculus.leaves import as_points_of, outline_of
from steinreg.calculus.outline import exact_value, outline
from steinreg.calculus.partition import expectation, partition, weighing
from steinreg.calculus.terms import ZERO, Term, choose, constant
from steinreg.core.errors import ComputationError, Unresolved
from steinreg.core.expression import Exact, is_infinite, log_magnitude
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.laws.in_setting import InSetting
from steinreg.laws.law import Law, once_per_arithmetic
from steinreg.numerics.chart import Cell, Landmark
from steinreg.numerics.cumulative import Cumulative
from steinreg.numerics.integrate import integrate
from steinreg.numerics.points import Points


class Mean(Leaf):
    """E h, as a constant."""

    def __init__(self, law: Law, h: Term) -> None:
        self.law, self.h, self.outline = law, h, outline(h)

    def at(self, points: Points) -> Number:
        return self._value(points.m)

    @once_per_arithmetic
    def _value(self, m: Numeric) -> Number:
        return expectation(self.law, self.h, m)

    def derivative(self) -> Term:
        return ZERO


def centred(law: Law, h: Term) -> Term:
    """h − E h. A constant that h equals in the bulk is taken off first, so that a rare event keeps its digits."""
    if h.operation == "choose" and (typical := exact_value(h, law.centre)):
        h = _less(h, constant(typical))
    return h - Mean(law, h).term  # type: ignore[no-any-return]


def _less(h: Term, amount: Term) -> Term:
    if h.operation != "choose":
        return h - amount  # type: ignore[no-any-return]
    branches = {id(branch): branch for branch in h.operands[1:]}
    lowered = {key: _less(branch, amount) for key, branch in branches.items()}
    return choose(h.operands[0], *(lowered[id(branch)] for branch in h.operands[1:]))


class Antiderivative(Leaf):
    """The f with Df = h whose sum or integral begins at `start`, one exact point at a time."""

    def __init__(self, view: InSetting, h: Term, start: Exact, rate: Term, gain: Term) -> None:
        """Where the setting has no shift, the operator that is inverted is f ↦ rate·f + gain·f′."""
        self.law, self.operators, self.h, self.start = view.law, view.operators, h, start
        self._rate, self._gain = rate, gain
        self.outline = outline(h)

    def derivative(self) -> Term:
        if self.operators.shift:
            raise ComputationError("The inverse of a difference has no derivative.")
        return (self.h - self._rate * self.term) / self._gain  # type: ignore[no-any-return]

    def at(self, points: Points) -> Number:
        return self._over_gain(self._summed_from(self.start, points), points)

    def _log_weight(self, points: Points) -> Number:
        return points.full(self.operators.log_weight(points))

    def _over_gain(self, value: Number, points: Points) -> Number:
        """Where the gain vanishes the inverse is free, and is taken to be 0."""
        gain = points.full(self.operators.gain(points))
        return points.m.where(points.m.sign(gain) == 0, 0, value / gain)

    def _summed_from(self, start: Exact, points: Points) -> Number:
        m, x = points.m, points.hull.low
        if not points.hull.is_atom:
            failure = Unresolved if m.vectorised else ComputationError
            raise failure("This inverse can be evaluated at points, but not integrated or inverted again.")

        def log_share(others: Points) -> Number:
            here = Points.at(x, others.m, step=points.hull.step)
            return self._log_weight(others) - self._log_weight(here)

        def term(others: Points) -> Number:
            others = as_points_of(self.law, others) or others
            return others.m.exp(log_share(others)) * value_at(self.h, others)

        span, sign = self._span_between(start, x)
        if span is None:
            return points.full(0)
        landmarks = [*self.law.landmarks, Landmark(0, log_magnitude(span.step or 1))]
        cells = partition([Cell(span, landmarks, self.law.smooth)], self.outline, term, m)
        return points.full(integrate(term, cells, m, depth=m.depth_bits) * sign)

    def _span_between(self, start: Exact, x: Exact) -> tuple[Span | None, int]:
        """What is summed to get from the start to x, and whether that is forwards."""
        shift = self.operators.shift
        line, last = Span(-math.inf, math.inf, abs(shift), x), x + min(shift, 0)
        if start <= last:
            return line.clipped(start, last), 1
        return line.clipped(last + abs(shift), line.ceil(start) - abs(shift) if shift else start), -1


class Inverse(Antiderivative):
    """T⁻¹h at points of the support, for an h with mean 0: from a table of its tails where that reaches."""

    def __init__(self, view: InSetting, h: Term, score: Term, gain: Term) -> None:
        super().__init__(view, h, view.law.support.low, score, gain)
        self.outline |= outline_of(self.law)
        self._h = partial(value_at, h)

    def _log_weight(self, points: Points) -> Number:
        return self.law.log_density(points)

    def at(self, points: Points) -> Number:
        if abs(self.operators.shift) != self.operators.setting.step:
            # Each point has a lattice of its own, on which h need not have mean 0.
            return super().at(points)
        m, value = points.m, self._from_table(points)
        if np.any(poor := self._is_poor(value, m)):
            value = m.better(value, m.placed(value, poor, self._far_out(points[poor])))
        return self._over_gain(value, points)

    @once_per_arithmetic
    def _table(self, m: Numeric) -> Cumulative:
        law = self.law
        return Cumulative(weighing(law, self.h), partition(law.cells, self.outline, law.density, m), m)

    def _from_table(self, points: Points) -> Number:
        m, table = points.m, self._table(points.m)

        def either_tail(cuts: Points) -> Number:
            upper = m.floats(cuts.minus(self.law.centre)) > 0
            if cuts.hull.is_atom or (np.any(upper) and not np.all(upper)) or self._is_stepwise:
                return m.better(table.tail(cuts, False), -table.tail(cuts, True))
            return -table.tail(cuts, True) if np.all(upper) else table.tail(cuts, False)

        summed = self.law.across_support(points.shifted(min(self.operators.shift, 0)), either_tail, 0, 0)
        return summed * m.exp(-self.law.log_density(points))

    @cached_property
    def _is_stepwise(self) -> bool:
        """Whether the nearer tail may be the one that cancels."""
        return bool(self.outline.switches) or len(self.outline.breaks) > len(self.law.support.knots)

    def _far_out(self, points: Points) -> Number:
        m, found = points.m, points.full(math.nan)
        for upper in (False, True):
            if np.any(here := is_far(self.law, points, upper)):
                found = m.better(found, m.placed(found, here, self._from_one_tail(points[here], upper)))
        return found

    def _from_one_tail(self, points: Points, upper: bool) -> Number:
        m, shift, support = points.m, self.operators.shift, self.law.support
        flat = points.moved(m.reshape(points.offset, (-1,)))
        tail = far_tail(self.law, self._h, self.outline.breaks, flat, upper)
        if shift and upper == (shift < 0):
            tail = tail + self._h(flat)
        found = m.reshape(-tail if upper else tail, points.shape)
        if points.hull.is_atom and np.any(
            self._is_poor(found, m) & (m.log2_error(self._log_weight(points)) < -24)
        ):
            return m.better(
                found, self._summed_from(support.high + abs(shift) if upper else support.low, points)
            )
        return found

    @staticmethod
    def _is_poor(value: Number, m: Numeric) -> Plain:
        return (m.good_bits(value) < max(m.goal - 4, m.depth_bits - 24)) & ~(m.log2_error(value) < -900)


def default_start(view: InSetting) -> Exact:
    """Where D⁻¹ begins: the measure's own left end if it is weighted, else the law's, else 0."""
    if view.setting.log_weight is not None:
        return view.setting.low
    return 0 if is_infinite(view.law.support.low) else view.law.support.low
