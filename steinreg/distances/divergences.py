"""The Hellinger distance and the Kullback–Leibler divergence, from integrands that are never negative."""

from __future__ import annotations

import math

import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.expression import is_infinite
from steinreg.core.family import Number
from steinreg.distances.pair import Pair
from steinreg.laws.law import Law
from steinreg.numerics.integrate import integrate, weighted
from steinreg.numerics.points import Points


def squared_hellinger(pair: Pair, m: Numeric) -> Number:
    if not pair.shared_cells:
        return 1

    def squared_gap(points: Points) -> Number:
        m = points.m
        return m.square(m.exp(pair.p.log_density(points) / 2) - m.exp(pair.q.log_density(points) / 2))

    shared = integrate(squared_gap, pair.shared_cells, m, dominated=True)
    return (shared + _unshared_mass(pair, pair.p, m) + _unshared_mass(pair, pair.q, m)) / 2


def hellinger(pair: Pair, m: Numeric) -> Number:
    return m.sqrt(squared_hellinger(pair, m)) if pair.shared_cells else 1


def kl(pair: Pair, m: Numeric) -> Number:
    if pair.cells_only_of(pair.p):
        return math.inf

    def deviance(points: Points) -> Number:
        """p·log(p/q) − p + q."""
        m, log_p, h = points.m, pair.p.log_density(points), pair.log_ratio(points)
        # Near h = 0 this form loses one power of h to cancellation, where the plain one loses two.
        near = m.log2_bound(h) < 0
        if np.all(near):
            return weighted(log_p, _bregman(h, m), m)
        plain = weighted(log_p, h - 1, m) + pair.q.density(points)
        return (
            m.placed(plain, near, weighted(log_p[near], _bregman(h[near], m), m)) if np.any(near) else plain
        )

    return integrate(deviance, pair.shared_cells, m) + _unshared_mass(pair, pair.q, m)


def _bregman(h: Number, m: Numeric) -> Number:
    """h + exp(−h) − 1. Its slope is about h, so the error of h must not be counted once for each term."""
    sharp = m.sharp(h)
    return m.widen(sharp + m.expm1(-sharp), m.log2_error(h) + m.log2_bound(h) + 1)


def _unshared_mass(pair: Pair, law: Law, m: Numeric) -> Number:
    """The mass of one law where the other has none."""
    total = m.number(0)
    if len(pair.shared_cells) == len(pair.cells):
        return total
    for cell in pair.cells_only_of(law):
        span, support = cell.span, law.support
        whole_lattice = support.lattice is not None and (span.is_atom or span.step == support.lattice.step)
        if (support.runs and not whole_lattice) or span.is_atom:
            total = total + integrate(law.density, [cell], m, dominated=True)
            continue
        upper = span.low >= law.centre
        low, high = (
            int(upper == (end < 0)) if is_infinite(end) else law.tail(Points.at(end, m, before=before), upper)
            for end, before in ((span.low, True), (span.high, False))
        )
        total = total + (low - high if upper else high - low)
    return total
