"""The kernel bound: d ≤ E_q[|τ_p − τ_q|·G₁] + |m_p − m_q|·E_q[G₀].

G₀ and G₁ are the envelopes of the solution of the target's standard Stein equation, and of its slope.
"""

from __future__ import annotations

from steinreg.arithmetic.numeric import Numeric
from steinreg.bounds.stein_pair import SteinPair
from steinreg.core.expression import is_infinite
from steinreg.core.family import Number
from steinreg.laws.law import once_per_arithmetic
from steinreg.laws.tail_ratios import TailRatios, tail_ratios
from steinreg.numerics.points import Integrand, Points


def kernel_bound(pair: SteinPair, metric: str, m: Numeric) -> Number:
    require_kernel_hypotheses(pair)
    gap, support = kernel_gap(pair), pair.target.support

    def term(points: Points) -> Number:
        return points.m.abs(gap(points)) * slope_envelope(tail_ratios(pair.target, points), metric)

    def lead(points: Points) -> Number:
        ratios = tail_ratios(pair.target, points)
        near, far = _cross_products(ratios)
        return points.m.where(ratios.upper, near - far, far - near) / (near + far)

    inner = pair.shared_cells(support.low + pair.step, support.high - pair.step)
    spread = pair.other.expect(term, m, inner, kinks=[gap, lead] if metric == "kolmogorov" else [gap])
    drift = abs(pair.target.mean(m) - pair.other.mean(m))
    if metric == "wasserstein" or m.log2_bound(drift) == float("-inf"):
        return spread + drift
    return spread + drift * _mean_value_envelope(pair, m)


def require_kernel_hypotheses(pair: SteinPair) -> None:
    _ = pair.operators
    for law in (pair.target, pair.other):
        pair.require_unbroken(law)
        pair.require_mean(law)
    pair.require_nested()


def kernel_gap(pair: SteinPair) -> Integrand:
    """τ⁺_p − τ⁺_q, from the kernels of the pair's setting."""
    operators = pair.operators

    def gap(points: Points) -> Number:
        m = points.m
        difference = (pair.target_view.kernel(points) - pair.other_view.kernel(points)) * operators.gain(
            points
        )
        return difference + pair.other.mean(m) - pair.target.mean(m) if operators.shift > 0 else difference

    return gap


def slope_envelope(ratios: TailRatios, metric: str) -> Number:
    """G₁, at points strictly inside the target's support."""
    m, step = ratios.m, ratios.points.hull.step
    if metric == "tv" and not step:
        return 1 / ratios.balance(inclusive=True)
    kernels = ratios.balance(inclusive=False) * ratios.balance(inclusive=True)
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

    total = pair.other.expect(envelope(True), m, pair.shared_cells(support.low, support.high - pair.step))
    if pair.step and not is_infinite(support.high):
        total = total + pair.other.expect(envelope(False), m, pair.shared_cells(support.high, support.high))
    return total
