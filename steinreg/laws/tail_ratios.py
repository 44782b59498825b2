"""Tails as multiples of the density, which stay moderate where the tails themselves underflow."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from steinreg.arithmetic.numeric import Plain
from steinreg.core.family import Number
from steinreg.laws.far_tails import laguerre_tail, lattice_tail
from steinreg.laws.law import Law
from steinreg.numerics.accuracy import FLOATS
from steinreg.numerics.points import Points

_FAR = -16
"""log₂ of the tail mass beyond which a point is far out."""


def tail_ratios(law: Law, points: Points) -> TailRatios:
    """The ratios at points inside the support, kept with the points."""
    key = (TailRatios, law)
    if key not in points.memo:
        points.memo[key] = TailRatios(law, points)
    return points.memo[key]  # type: ignore[no-any-return]


class TailRatios:
    """At each point the nearer tail is the upper one where `upper` is true. Tails exclude the point itself."""

    def __init__(self, law: Law, points: Points) -> None:
        self.law, self.points = law, points
        self.m = points.m
        self._estimated: Plain = np.zeros(points.shape, bool)
        self._estimates: tuple[Number, ...] = (points.full(math.nan),) * 2

    @cached_property
    def density(self) -> Number:
        return self.law.density(self.points)

    @property
    def atom(self) -> Number:
        return self.density if self.points.hull.step else 0

    @property
    def upper(self) -> Plain:
        return self._nearer_tail[0]

    @property
    def near_mass(self) -> Number:
        return self._nearer_tail[1]

    @cached_property
    def _nearer_tail(self) -> tuple[Plain, Number]:
        """The tail away from the centre, unless that holds nearly all the mass."""
        m, points = self.m, self.points
        upper = m.floats(points.minus(self.law.centre)) > 0
        mass = self._with_tails(points.full(math.nan), np.ones(points.shape, bool), upper)
        swap = (m.floats(mass) > 0.8) & (m.log2_error(mass) < -3)
        return upper ^ swap, self._with_tails(mass, swap, ~upper)

    def _with_tails(self, mass: Number, wanted: Plain, upper: Plain) -> Number:
        for side in (False, True):
            if np.any(here := wanted & (upper == side)):
                part = self.points[here]
                mass = self.m.placed(
                    mass, here, self._tail(part.just_before() if part.hull.step and not side else part, side)
                )
        return mass

    def _tail(self, points: Points, upper: bool) -> Number:
        """Where formulas would need multiprecision at every point, a table of the density is far quicker."""
        m, law = self.m, self.law
        if not m.vectorised or (law.support.runs and law.support.lattice is None):
            return law.tail(points, upper)
        if m.bits > FLOATS.bits:
            return law.tabulated_tail(points, upper)
        tail = law.tail(points, upper)
        return tail if np.any(m.log2_error(tail) < math.inf) else law.tabulated_tail(points, upper)

    @cached_property
    def far_mass(self) -> Number:
        """The other tail."""
        return 1 - self._small_mass - self.atom

    @cached_property
    def _small_mass(self) -> Number:
        m = self.m
        lost = ~(m.log2_error(self.near_mass) < _FAR)
        return m.better(self.near_mass, self.near * self.density) if np.any(lost) else self.near_mass

    @cached_property
    def near(self) -> Number:
        """The nearer tail over the density."""
        return self._mended(self.near_mass / self.density, 0)

    @cached_property
    def outwards(self) -> Number:
        """How far each point lies from the mean, towards its nearer tail."""
        from_mean = self.law.from_mean(self.points)
        return self.m.where(self.upper, from_mean, -from_mean)

    @cached_property
    def _stated_balance(self) -> Number | None:
        """The ratio of K to the density from a kernel formula; on a lattice, K just short of the nearer tail."""
        if (kernel := self.law.formula("kernel")) is None:
            return None
        value = self.law.evaluate(kernel, self.points)
        return self.m.where(self.upper, value - self.outwards, value) if self.points.hull.step else value

    @cached_property
    def excess(self) -> Number:
        """E|X − x| over the nearer tail, over the density."""
        balance = self._stated_balance
        if balance is None:
            balance = self.law.balance(self.points) / self.density
            if self.points.hull.step:
                balance = self.m.where(self.upper, balance, balance - self.outwards)
        return self._mended(balance - self.outwards * self.near, 1)

    def balance(self, *, inclusive: bool) -> Number:
        """K(x)/p(x) if `inclusive`, else K(x − step)/p(x). With a density, both are the Stein kernel."""
        near_side = self._stated_balance
        if near_side is None or has_lost_digits(near_side, self.points):
            derived = self.excess + self.outwards * self.near
            near_side = derived if near_side is None else self.m.better(near_side, derived)
        if not self.points.hull.step:
            return near_side
        return self.m.where(self.upper == inclusive, near_side, near_side + self.outwards)

    def spread(self, *, inclusive: bool) -> Number:
        """P·S over the density, for the cut just above the point if `inclusive`, else just below it."""
        if not self.points.hull.step:
            return self.near * self.far_mass
        atom_is_far = self.near * (self.far_mass + self.atom)
        return self.m.where(self.upper == inclusive, atom_is_far, (self.near + 1) * self.far_mass)

    def _mended(self, ratio: Number, which: int) -> Number:
        """The ratio, with a local estimate wherever a far point has lost its digits."""
        m = self.m
        poor = m.good_bits(ratio) < (40 if m.vectorised else m.goal - self.points.spare_bits)
        if not np.any(poor):
            return ratio
        far = ~(m.log2(self.near_mass) > _FAR) | (m.sign(self.near_mass) == 0)
        if not np.any(poor & far):
            return ratio
        # Where arrays cost no more than single points, one estimate at all the far ones serves both ratios.
        cheap = m.bits == FLOATS.bits and not self.points.hull.step
        self._estimate((far if cheap else poor & far) & ~self._estimated)
        return m.better(ratio, self._estimates[which])

    def _estimate(self, wanted: Plain) -> None:
        m, local = self.m, lattice_tail if self.points.hull.step else laguerre_tail
        self._estimated = self._estimated | wanted
        for upper in (False, True):
            if np.any(here := wanted & (self.upper == upper)):
                part = self.points[here]
                found = local(self.law, part.moved(m.reshape(part.offset, (-1,))), upper)
                self._estimates = tuple(
                    m.placed(whole, here, new if self.points.shape else new[0])
                    for whole, new in zip(self._estimates, found, strict=True)
                )


def has_lost_digits(kernel: Number, points: Points) -> bool:
    """Whether a formula for the kernel gives out, as one that divides a tail by the density does far out.

    Overflow at the very end of the range of floats does not count, nor a 0 at the end of a lattice.
    """
    m = points.m
    lost = ~(m.good_bits(kernel) > min(m.goal, m.bits - 20))
    if np.any(lost) and points.hull.step:
        lost &= ~(m.log2_error(kernel) < 12 - m.bits)
    return bool(np.any(lost) and np.any(lost & (m.log2(points.offset) < (400 if m.vectorised else math.inf))))
