"""E[h(X); X beyond x] over the density at x, for points so far out that no table reaches them."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from steinreg.core.expression import Exact, is_infinite
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.laws.law import Law
from steinreg.laws.tail_ratios import tail_ratios
from steinreg.numerics.points import Integrand, Points
from steinreg.numerics.rules import gauss_laguerre

_MOST_NODES = 64
_MOST_TERMS = 200


def far_tail(law: Law, h: Integrand, breaks: Iterable[Exact], points: Points, upper: bool) -> Number:
    """For an array of points, which the tail leaves out. It has no value short of the last of h's breaks."""
    m, support = points.m, law.support
    edge = support.high if upper else support.low
    start = (max if upper else min)([law.centre, *(x for x in breaks if support.low < x < support.high)])
    if points.hull.step:
        found = _by_terms(law, h, points, upper)
    else:
        stretch = Span(start, edge) if upper else Span(edge, start)
        pivot = law.centre if is_infinite(edge) else edge
        found = _by_quadrature(law, h, Points(m, pivot, points.minus(pivot), stretch), upper)
    return m.where(m.sign(points.minus(start)) == (1 if upper else -1), found, math.nan)


def _by_quadrature(law: Law, h: Integrand, points: Points, upper: bool) -> Number:
    """In the log of the distance from the anchor, a far tail falls off almost exponentially."""
    m, length = points.m, tail_ratios(law, points).near
    log_here, h_here = law.log_density(points)[:, None], h(points)
    log2_depth = m.log2(log_here + m.log(length)[:, None])
    speed = (length / points.offset * (1 if upper else -1))[:, None]

    def mean_change(count: int) -> Number:
        nodes, weights = gauss_laguerre(count, m)
        offsets = points.offset[:, None] * m.exp(speed * nodes)
        beyond = points.moved(m.reshape(offsets, (-1,)))
        logs, values = (m.reshape(f(beyond), (-1, count)) for f in (law.log_density, h))
        # Where the log-densities have no digits left, the tail is all the closer to an exponential.
        asymptotic = m.widen(m.broadcast(1, m.shape(logs)), 2 * m.log2(nodes + 2) + 2 - log2_depth)
        departure = m.better(m.exp(logs - log_here + speed * nodes + nodes), asymptotic)
        return m.sum(departure * weights * (values - h_here[:, None]))

    shallowest = np.fmin.reduce(log2_depth, axis=None, initial=m.bits)
    count = min(math.ceil(m.bits / max(shallowest - 2.5, 1.5)) // 2 * 2 + 2, _MOST_NODES)
    rough, fine = mean_change(count * 3 // 4), mean_change(count)
    return length * m.widen(h_here + fine, m.log2(fine - rough))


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
