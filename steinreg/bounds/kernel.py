"""The kernel bounds: d ≤ E_q[|τ_p − τ_q|·G₁] + |m_p − m_q|·E_q[G₀].

G₀ and G₁ are the envelopes of the solution of the target's standard Stein equation, and of its slope.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from steinreg.arithmetic.numeric import Numeric
from steinreg.bounds.stein_pair import SteinPair, cells_within
from steinreg.core.expression import is_infinite
from steinreg.core.family import Number
from steinreg.laws.law import once_per_arithmetic
from steinreg.laws.tail_ratios import TailRatios, tail_ratios
from steinreg.numerics.points import Integrand, Points

_UNDERFLOW = -960


def kernel_bound(pair: SteinPair, metric: str, m: Numeric) -> Number:
    require_kernel_hypotheses(pair)
    support = pair.target.support

    def term(points: Points) -> Number:
        return points.m.abs(pair.kernel_gap(points)) * slope_envelope(
            tail_ratios(pair.target, points), metric
        )

    def lead(points: Points) -> Number:
        ratios = tail_ratios(pair.target, points)
        near, far = _cross_products(ratios)
        return points.m.where(ratios.upper, near - far, far - near) / (near + far)

    inner = cells_within(pair.kernel_cells, support.low + pair.step, support.high - pair.step)
    spread = pair.expect(term, m, inner, kinks=[pair.kinks.kernel_gap] + [lead] * (metric == "kolmogorov"))
    return spread + _drift_term(pair, metric, m, _mean_value_envelope)


def uniform_bound(pair: SteinPair, metric: str, m: Numeric) -> Number:
    """sup G₁ · E_q|τ_p − τ_q| + sup G₀ · |m_p − m_q|."""
    require_kernel_hypotheses(pair)
    support = pair.target.support

    def slope(points: Points) -> Number:
        return slope_envelope(tail_ratios(pair.target, points), metric)

    # Equal kernels leave no first term, even if its factor is infinite.
    spread = m.number(0)
    if pair.kernel_cells:
        factor = pair.supremum(slope, m, support.low + pair.step, support.high - pair.step)
        spread = factor * kernel_discrepancy(pair, m)
    return spread + _drift_term(pair, metric, m, _largest_value_envelope)


def classical_bound(pair: SteinPair, metric: str, m: Numeric) -> Number:
    pair.require_setting()
    pair, factors = pair.textbook("kernel", m)
    require_kernel_hypotheses(pair)
    spread = factors.kernel * kernel_discrepancy(pair, m)
    if factors.mean is None:
        pair.require_equal_means()
        return spread
    return spread + factors.mean * abs(pair.mean_gap(m))


def require_kernel_hypotheses(pair: SteinPair) -> None:
    pair.require_setting()
    for law in (pair.target, pair.other):
        pair.require_unbroken(law)
        pair.require_mean(law)
    pair.require_nested()


@once_per_arithmetic
def kernel_discrepancy(pair: SteinPair, m: Numeric) -> Number:
    """E_q|τ⁺_p − τ⁺_q|."""
    return pair.expect(
        lambda points: points.m.abs(pair.kernel_gap(points)), m, pair.kernel_cells, [pair.kinks.kernel_gap]
    )


def _drift_term(
    pair: SteinPair, metric: str, m: Numeric, envelope: Callable[[SteinPair, Numeric], Number]
) -> Number:
    """|m_p − m_q| times the mean or the supremum of G₀."""
    drift = abs(pair.mean_gap(m))
    if metric == "wasserstein":
        return drift
    if not m.sign(drift):
        # G₀ ≤ 1/K(x) for any x, which is all that a drift lost in its error needs.
        balance = pair.target.balance(Points.at(pair.target.centre, m))
        if m.good_bits(balance) > 2:
            return m.widen(m.number(0), m.log2_bound(drift / balance))
    return drift * envelope(pair, m)


def slope_envelope(ratios: TailRatios, metric: str) -> Number:
    """G₁, at points strictly inside the target's support."""
    m, step = ratios.m, ratios.points.hull.step
    if metric == "tv" and not step:
        return 1 / ratios.balance(inclusive=True)
    # Next to an edge both the excess and this product go like x², and floats underflow without a sign.
    kernels = m.widen(
        ratios.balance(inclusive=False) * ratios.balance(inclusive=True),
        _UNDERFLOW if m.vectorised else -math.inf,
    )
    if metric == "wasserstein":
        return 2 * ratios.excess * _far_excess(ratios) / kernels
    near, far = _cross_products(ratios)
    return (near + far if metric == "tv" else m.maximum(near, far)) / kernels


def value_envelope(ratios: TailRatios, *, inclusive: bool = True) -> Number:
    """G₀ = P·S/K for indicators, at the cut just above each point if `inclusive`, else just below."""
    return ratios.spread(inclusive=inclusive) / ratios.balance(inclusive=inclusive)


def _far_excess(ratios: TailRatios) -> Number:
    return ratios.excess * ratios.density + ratios.outwards


def _cross_products(ratios: TailRatios) -> tuple[Number, Number]:
    """P<·R/p and S·L/p: first the one with the excess on the nearer side."""
    return ratios.far_mass * ratios.excess, ratios.near * _far_excess(ratios)


@once_per_arithmetic
def _mean_value_envelope(pair: SteinPair, m: Numeric) -> Number:
    """E_q G₀. At the top of a lattice there is no cut above, and the one below stands in."""
    support = pair.target.support

    def envelope(inclusive: bool) -> Integrand:
        return lambda points: value_envelope(tail_ratios(pair.target, points), inclusive=inclusive)

    total = pair.expect(envelope(True), m, cells_within(pair.cells, support.low, support.high - pair.step))
    if pair.step and not is_infinite(support.high):
        total = total + pair.expect(envelope(False), m, cells_within(pair.cells, support.high, support.high))
    return total


@once_per_arithmetic
def _largest_value_envelope(pair: SteinPair, m: Numeric) -> Number:
    def envelope(points: Points) -> Number:
        return value_envelope(tail_ratios(pair.target, points))

    support = pair.target.support
    return pair.supremum(envelope, m, support.low, support.high - pair.step)
