"""Tails as multiples of the density, which stay moderate where the tails themselves underflow."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.core.expression import is_infinite
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.laws.law import Law
from steinreg.numerics.points import Points
from steinreg.numerics.rules import gauss_laguerre

_FAR = -16
"""log₂ of the tail mass beyond which a point is far out."""
_MOST_LAGUERRE_NODES = 96
_MOST_LATTICE_TERMS = 64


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
        m = self.m = points.m
        self.density = law.density(points)
        self.atom = self.density if points.hull.step else points.full(0)
        lower = law.tail(points.just_before() if points.hull.step else points, False)
        share = m.floats(lower)
        self.upper: Plain = np.where(
            m.log2_error(lower) < -3, share > 0.5, m.floats(points.minus(law.centre)) > 0
        )
        self.near_mass = lower
        if np.any(self.upper):
            self.near_mass = m.placed(lower, self.upper, law.tail(points[self.upper], True))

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
        if near_side is None or not np.all(self.m.log2_error(near_side) < self.m.log2(near_side) - 20):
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
        poor = m.good_bits(ratio) < (40 if m.vectorised else m.goal)
        poor &= ~(m.log2(self.near_mass) > _FAR) | (m.sign(self.near_mass) == 0)
        for upper in (False, True):
            if np.any(here := poor & (self.upper == upper)):
                local = _lattice_tail if self.points.hull.step else _laguerre_tail
                found = local(
                    self.law, self.points[here].moved(m.reshape(self.points[here].offset, (-1,))), upper
                )
                whole = m.placed(
                    self.points.full(math.nan), here, found[which] if self.points.shape else found[which][0]
                )
                ratio = m.better(ratio, whole)
        return ratio


def _laguerre_tail(law: Law, points: Points, upper: bool) -> tuple[Number, Number]:
    """The tail and its excess over the density, from the density just beyond each point.

    In the log of the distance from a pivot, a far tail falls off almost exponentially.
    """
    m, support = points.m, law.support
    edge = support.high if upper else support.low
    inner = [knot for knot in support.knots if knot != edge]
    if is_infinite(edge):
        outermost = law.landmarks[-1 if upper else 0].rounded()
        pivot, growth = (max if upper else min)([outermost, *inner]), 1
        hull = Span(pivot, edge) if upper else Span(edge, pivot)
    else:
        pivot, growth = edge, -1
        hull = Span(max([support.low, *inner]), edge) if upper else Span(edge, min([support.high, *inner]))
    start = hull.low if upper else hull.high
    distance, log_here = points.minus(pivot), law.log_density(points)
    rate = -growth * (1 + distance * law.log_slope(points))
    usable = m.sign(rate) > 0
    if not is_infinite(start):
        usable &= m.sign(points.minus(start)) == (1 if upper else -1)
    size = m.abs(distance) / rate
    mass, excess = points.full(1), 1 / (rate - growth)

    log2_depth = m.log2(log_here + m.log(size))
    shallow = usable & (log2_depth < m.bits / 2)
    mass, excess = (m.widen(x, m.log2(x) + 3 - log2_depth) for x in (mass, excess))
    if np.any(shallow):
        count = min(
            math.ceil(m.bits / max(log2_depth[shallow].min() - 2.5, 1.5)) // 2 * 2 + 4, _MOST_LAGUERRE_NODES
        )
        arguments = (distance[shallow], rate[shallow] * growth, log_here[shallow])
        rough, fine = (
            _departure(law, Points(m, pivot, *arguments[:1], hull), *arguments[1:], n)
            for n in (count * 3 // 4, count)
        )
        exact = (1, 1 / (rate[shallow] - growth))
        mass, excess = (
            m.better(whole, m.placed(whole, shallow, m.widen(leading + f, m.log2(f - r))))
            for whole, leading, f, r in zip((mass, excess), exact, fine, rough, strict=True)
        )
    converges = m.sign(rate - growth) > 0
    return m.where(usable, mass * size, math.nan), m.where(
        usable & converges, excess * size * m.abs(distance), math.nan
    )


def _departure(
    law: Law, start: Points, signed_rate: Number, log_start: Number, count: int
) -> tuple[Number, Number]:
    """What the departure from an exact power law adds to the tail and to its excess."""
    m: Numeric = start.m
    nodes, weights = gauss_laguerre(count, m)
    travel = nodes / signed_rate[:, None]
    stretch = m.expm1(travel)
    offsets = start.offset[:, None] + start.offset[:, None] * stretch
    logs = m.reshape(law.log_density(start.moved(m.reshape(offsets, (-1,)))), (-1, count))
    departure = m.expm1(logs - log_start[:, None] + travel + nodes) * weights
    return m.sum(departure), m.sum(departure * m.abs(stretch))


def _lattice_tail(law: Law, points: Points, upper: bool) -> tuple[Number, Number]:
    """The same on a lattice: the next terms one by one, and a geometric series for the rest."""
    m, step = points.m, points.hull.step
    log_here = law.log_density(points)
    mass = excess = points.full(0)
    term = points.full(1)
    for count in range(1, _MOST_LATTICE_TERMS + 1):
        previous, term = (
            term,
            m.exp(law.log_density(points.shifted((step if upper else -step) * count)) - log_here),
        )
        mass, excess = mass + term, excess + term * count
        if not np.any(m.log2(term) - m.log2(mass) > -m.good_bits(term)):
            break
    fall = np.nan_to_num(m.log2_bound(term) - m.log2(previous), nan=-math.inf, neginf=-math.inf)
    ended = m.log2_bound(term) < m.log2(mass) - m.bits - 8
    reach = np.where(ended | (m.log2(term) == -math.inf), 0, -np.log2(np.maximum(1 - np.exp2(fall), 0)))
    rest = m.log2_bound(term) + reach + 2
    return m.widen(mass, rest), m.widen(excess, rest + reach + math.log2(count + 1)) * m.number(step)
