"""What the Hellinger distance and the Kullback–Leibler divergence integrate. Neither is ever negative."""

from __future__ import annotations

from steinreg.arithmetic.numeric import Numeric, every, some
from steinreg.core.family import Number
from steinreg.numerics.integrate import weighted


def squared_root_gap(log_p: Number, log_q: Number, m: Numeric) -> Number:
    """(√p − √q)²."""
    return m.square(m.exp(log_p / 2) - m.exp(log_q / 2))


def deviance(log_p: Number, log_q: Number, m: Numeric) -> Number:
    """p·log(p/q) − p + q."""
    h = log_p - log_q
    log_p = m.broadcast(log_p, m.shape(h))
    # Near h = 0 this form loses one power of h to cancellation, where the plain one loses two.
    near = m.log2_bound(h) < 0
    if every(near):
        return weighted(log_p, _bregman(h, m), m)
    plain = weighted(log_p, h - 1, m) + m.exp(log_q)
    return m.placed(plain, near, weighted(log_p[near], _bregman(h[near], m), m)) if some(near) else plain


def _bregman(h: Number, m: Numeric) -> Number:
    """h + exp(−h) − 1. Its slope is about h, so the error of h must not be counted once for each term."""
    sharp = m.sharp(h)
    return m.widen(sharp + m.expm1(-sharp), m.log2_error(h) + m.log2_bound(h) + 1)
