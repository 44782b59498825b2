"""E[h(X); X beyond x] over the density at x, for points so far out that no table reaches them."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from steinreg.arithmetic.numeric import Plain
from steinreg.core.expression import Exact, is_infinite
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.laws.law import Law
from steinreg.numerics.points import Integrand, Points
from steinreg.numerics.rules import gauss_laguerre

_FAR = -24
"""log₂ of the tail mass beyond which a point is far out."""
_MOST_NODES = 64
_MOST_TERMS = 200


def is_far(law: Law, points: Points, upper: bool) -> Plain:
    """Which points lie far out on one side, going by the density alone."""
    m, pivot = points.m, _pivot(law, upper)
    log2_mass = m.floats(law.log_density(points)) / math.log(2)
    if points.hull.step:
        log2_mass += m.log2(points.minus(law.centre) / m.number(points.hull.step))
    else:
        log2_mass += m.log2(points.minus(pivot))
    return ~(log2_mass > _FAR) & _is_past(points, _outermost(law, [law.centre], upper), upper)


def _outermost(law: Law, places: Iterable[Exact], upper: bool) -> Exact:
    """The last of the places inside the support towards one end; with none, the other end."""
    low, high = law.support.low, law.support.high
    inner = [x for x in places if low < x < high]
    return max(inner, default=low) if upper else min(inner, default=high)


def _is_past(points: Points, place: Exact, upper: bool) -> Plain:
    return is_infinite(place) or points.m.sign(points.minus(place)) == (1 if upper else -1)


def _pivot(law: Law, upper: bool) -> Exact:
    edge = law.support.high if upper else law.support.low
    return law.centre if is_infinite(edge) else edge


def far_tail(law: Law, h: Integrand, breaks: Iterable[Exact], points: Points, upper: bool) -> Number:
    """For an array of points, which the tail leaves out. It has no value short of the last break or hump."""
    m, support = points.m, law.support
    start = _outermost(law, [law.centre, *breaks, *(mark.rounded() for mark in law.landmarks)], upper)
    if points.hull.step:
        found = _by_terms(law, h, points, upper)
    else:
        stretch, pivot = Span(start, support.high) if upper else Span(support.low, start), _pivot(law, upper)
        found = _by_quadrature(law, h, Points(m, pivot, points.minus(pivot), stretch), upper)
    return m.where(_is_past(points, start, upper), found, math.nan)


def _by_quadrature(law: Law, h: Integrand, points: Points, upper: bool) -> Number:
    """In the log of the distance from the anchor, a far tail falls off almost exponentially."""
    m, log_here = points.m, law.log_density(points)
    speed = -1 / (1 + points.offset * law.log_slope(points))
    length = speed * points.offset * (1 if upper else -1)
    log2_depth = m.log2(log_here + m.log(length))

    def mean(count: int) -> Number:
        nodes, weights = gauss_laguerre(count, m)
        travel = speed[:, None] * nodes
        beyond = points.moved(m.reshape(points.offset[:, None] * m.exp(travel), (-1,)))
        logs, values = (m.reshape(f(beyond), (-1, count)) for f in (law.log_density, h))
        # Where the log-densities have no digits left, the tail is all the closer to an exponential.
        asymptotic = m.widen(m.broadcast(1, m.shape(logs)), 2 * m.log2(nodes + 2) - log2_depth[:, None])
        return m.sum(
            m.better(m.exp(logs - log_here[:, None] + travel + nodes), asymptotic) * weights * values
        )

    shallowest = np.fmin.reduce(log2_depth, initial=m.bits)
    count = min(math.ceil(m.bits / max(shallowest - 2.5, 1.5)) // 2 * 2 + 2, _MOST_NODES)
    rough, fine = mean(count * 3 // 4), mean(count)
    return m.where(m.sign(length) > 0, length * m.widen(fine, m.log2(fine - rough)), math.nan)


def _by_terms(law: Law, h: Integrand, points: Points, upper: bool) -> Number:
    m, step = points.m, points.hull.step * (1 if upper else -1)
    log_here, total, largest = law.log_density(points), points.full(0), -math.inf
    for count in range(1, _MOST_TERMS):
        beyond = points.shifted(step * count)
        share = m.exp(law.log_density(beyond) - log_here)
        value = m.where(m.log2(share) == -math.inf, 0, h(beyond))
        total, largest = total + share * value, np.fmax(largest, m.log2_bound(value))
        rest = m.log2_bound(share) + largest + math.log2(4 * count)
        ended = ~(rest > m.log2_error(total)) & (m.log2_bound(share) < -m.bits / 2)
        if np.all(ended | (m.good_bits(share) < 1)):
            break
    return m.widen(total, np.where(ended, rest, math.inf))
