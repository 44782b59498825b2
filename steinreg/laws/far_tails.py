"""A far tail and its excess over the density, from the shape of the density just beyond each point."""

from __future__ import annotations

import math
from contextlib import suppress

import numpy as np

from steinreg.arithmetic.numeric import Numeric, Plain
from steinreg.core.errors import ComputationError
from steinreg.core.expression import is_infinite
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.laws.law import Law
from steinreg.numerics.points import Points
from steinreg.numerics.rules import gauss_laguerre

_MOST_LAGUERRE_NODES = 96
_LIGHT_RATE = 100
_LOOK_AHEAD = 4
"""By how many factors of e a tail has fallen where its rate of falling is checked."""
_LATTICE_TERMS = (3, 12, 64)
_LEAST_LOG2_STEPS = 6


def laguerre_tail(law: Law, points: Points, upper: bool) -> tuple[Number, Number]:
    """In the log of the distance from a pivot, a far tail falls off almost exponentially."""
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
    inner_end = hull.low if upper else hull.high
    hull = Span(hull.low, hull.high, points.hull.step, points.hull.origin)
    distance, log_here = points.minus(pivot), law.log_density(points)
    rate = -growth * (1 + distance * law.log_slope(points))
    usable = m.sign(rate) > 0
    if not is_infinite(inner_end):
        usable &= m.sign(points.minus(inner_end)) == (1 if upper else -1)
    size = m.abs(distance) / rate
    mass, excess = points.full(1), 1 / (rate - growth)

    log2_depth = m.log2(log_here + m.log(size))
    doubt = 3 - log2_depth
    if not np.any(usable & (m.floats(rate) > _LIGHT_RATE)):
        # A power law has a constant rate, and the error of taking a tail for one is about the rate's change.
        further = distance * m.exp(m.sharp(m.where(usable, _LOOK_AHEAD * growth / rate, 0)))
        bend = (1 + further * law.log_slope(Points(m, pivot, further, hull))) / rate + growth
        doubt = np.fmin(m.log2_bound(bend) + 2 * np.fmax(m.log2(rate * excess), 0) + 1, doubt)
    shallow = usable & (log2_depth < m.bits / 2) & (doubt > 9 - m.bits)
    mass, excess = (m.widen(x, m.log2(x) + doubt) for x in (mass, excess))
    if np.any(shallow):
        count = min(
            math.ceil(m.bits / max(log2_depth[shallow].min() - 2.5, 1.5)) // 4 * 4 + 6,
            _MOST_LAGUERRE_NODES // (1 + m.vectorised),
        )
        start = Points(m, pivot, distance[shallow], hull)
        rough, fine = _departures(law, start, rate[shallow] * growth, log_here[shallow], count)
        exact = (1, 1 / (rate[shallow] - growth))
        mass, excess = (
            m.better(whole, m.placed(whole, shallow, m.widen(leading + f, m.log2(f - r))))
            for whole, leading, f, r in zip((mass, excess), exact, fine, rough, strict=True)
        )
    converges = m.sign(rate - growth) > 0
    return m.where(usable, mass * size, math.nan), m.where(
        usable & converges, excess * size * m.abs(distance), math.nan
    )


def _departures(
    law: Law, start: Points, signed_rate: Number, log_start: Number, count: int
) -> list[tuple[Number, Number]]:
    """What the departure from an exact power law adds to the tail and to its excess: by a rough and a fine rule."""
    m: Numeric = start.m
    fewer = count * 3 // 4
    nodes, weights = map(m.concatenate, zip(gauss_laguerre(fewer, m), gauss_laguerre(count, m), strict=True))
    travel = nodes / signed_rate[:, None]
    offsets = start.offset[:, None] * m.exp(travel)
    logs = m.reshape(law.log_density(start.moved(m.reshape(offsets, (-1,)))), (-1, fewer + count))
    departure = m.expm1(logs - log_start[:, None] + travel + nodes) * weights
    moment = departure * m.abs(m.expm1(travel))
    return [
        (m.sum(departure[:, rule]), m.sum(moment[:, rule])) for rule in (slice(fewer), slice(fewer, None))
    ]


def lattice_tail(law: Law, points: Points, upper: bool) -> tuple[Number, Number]:
    """The next terms one by one, and a geometric series for the rest. No hump may lie beyond the point."""
    m = points.m
    outermost = law.landmarks[-1 if upper else 0].rounded()
    past_humps = (m.sign(points.minus(outermost)) == (1 if upper else -1)) & (not law.support.has_gaps)
    pending = past_humps.copy()
    if not m.vectorised and len(pending) > 2 and pending.all() and _are_neighbours(points):
        return _inwards(law, points, upper)
    mass = excess = points.full(math.nan)
    for count in _LATTICE_TERMS[m.vectorised :]:
        if not np.any(pending):
            break
        new_mass, new_excess, unfinished = _series(law, points[pending], upper, count)
        mass, excess = m.placed(mass, pending, new_mass), m.placed(excess, pending, new_excess)
        pending[pending] = unfinished
    excess = excess * m.number(points.hull.step)
    slow = past_humps & ~(m.good_bits(excess) > m.goal) & ~(m.log2(mass) < _LEAST_LOG2_STEPS)
    if np.any(slow) and law.smooth and is_infinite(law.support.high if upper else law.support.low):
        with suppress(ComputationError):
            found = _by_integral(law, points[slow], upper)
            mass, excess = (
                m.better(x, m.placed(x, slow, new)) for x, new in zip((mass, excess), found, strict=True)
            )
    return mass, excess


def _by_integral(law: Law, points: Points, upper: bool) -> tuple[Number, Number]:
    """Euler and Maclaurin's formula, for a tail that spreads over many steps, as that of a power law does."""
    m = points.m
    step = m.number(points.hull.step)
    mass, excess = laguerre_tail(law, points, upper)
    fall = _log_falls(law, points, upper, 1)[:, 0]
    # The terms left out, and the gap between a fall and a slope, are of second order in this pace.
    log2_pace = np.maximum(m.log2_bound(fall), 2 - m.log2(mass / step))
    return (
        m.widen(mass / step - (6 + fall) / 12, 2 * log2_pace - 2),
        m.widen(excess / m.square(step) - m.number(1) / 12, 2 * log2_pace - 2) * step,
    )


def _are_neighbours(points: Points) -> bool:
    m = points.m
    return bool((m.floats((points.offset[1:] - points.offset[:-1]) / m.number(points.hull.step)) == 1).all())


def _inwards(law: Law, points: Points, upper: bool) -> tuple[Number, Number]:
    """For a run of points: the series at the outermost, and each of the others from its neighbour."""
    m, order = points.m, slice(None, None, -1 if upper else 1)
    run, step = points.moved(points.offset[order]), m.number(points.hull.step)
    masses, excesses = ([x[0]] for x in lattice_tail(law, run[:1], upper))
    logs = law.log_density(run)
    for ratio in m.exp(logs[:-1] - logs[1:]):
        masses.append(ratio * (1 + masses[-1]))
        excesses.append(ratio * excesses[-1] + masses[-1] * step)
    return m.concatenate(masses)[order], m.concatenate(excesses)[order]


def _series(law: Law, points: Points, upper: bool, count: int) -> tuple[Number, Number, Plain]:
    """Both sums from `count` terms, and where more terms would improve them."""
    m, step = points.m, points.hull.step
    falls = _log_falls(law, points, upper, count)
    edge = law.support.high if upper else law.support.low
    left = (
        math.inf if is_infinite(edge) else abs(m.floats(points.minus(edge) / m.number(step)))[:, None] + 0.5
    )
    inside = np.broadcast_to(np.arange(1, count + 1) < left, m.shape(falls))
    terms = m.where(inside, m.exp(m.cumsum(falls)), 0)
    odds = 1 / m.expm1(-falls[:, -1])
    rest = terms[:, -1] * odds
    # The rest is geometric only as far as the ratio of neighbouring terms has stopped changing.
    drift = m.log2_bound((falls[:, -1] - falls[:, -2]) * m.square(1 + odds)) + 3
    far_from_edge = np.ravel(left) > count + 2 * m.bits * (1 + m.floats(odds))
    doubt = np.where(
        far_from_edge, np.where(drift < 0, drift, 3 * np.maximum(drift, 1)), np.maximum(drift, 1)
    )
    doubt = np.where(m.sign(odds) < 0, math.inf, doubt)
    goes_on = inside[:, -1]
    mass, excess = (
        m.sum(listed) + m.where(goes_on, m.widen(more, m.log2_bound(more) + doubt), 0)
        for listed, more in (
            (terms, rest),
            (terms * m.array(np.arange(1.0, count + 1)), rest * (odds + (count + 1))),
        )
    )
    # Terms that hardly fall, as in a power law far out, gain nothing from a few more.
    falling = m.floats(falls[:, -1]) < -4 / _LATTICE_TERMS[-1]
    return mass, excess, goes_on & falling & (m.log2_bound(rest) + doubt > m.log2_error(m.sum(terms)) + 4)


def _log_falls(law: Law, points: Points, upper: bool, count: int) -> Number:
    """For each point a row: the log of each following mass over the one before it."""
    m, hull = points.m, points.hull
    steps = m.array(np.arange(count + 1.0)) * m.number(hull.step if upper else -hull.step)
    reach = Span(hull.low - count * hull.step, hull.high + count * hull.step, hull.step, hull.origin)
    ahead = Points(m, points.anchor, m.reshape(points.offset[:, None] + steps, (-1,)), reach)
    logs = m.reshape(law.log_density(ahead), (-1, count + 1))
    falls = logs[:, 1:] - logs[:, :-1]
    if hull.step != 1 or np.all(m.good_bits(falls) > m.bits - 10) or (score := law.formula("score")) is None:
        return falls
    # Far out the logarithms agree to all their digits, but a formula for the score still has its own.
    rises = m.reshape(m.log1p(law.evaluate(score, ahead)), (-1, count + 1))
    return m.better(falls, rises[:, :-1] if upper else -rises[:, 1:])
