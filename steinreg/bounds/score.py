"""The score bounds: d ≤ ∫ M |dr| + the mass off the target's support, with r the ratio of the densities.

M is the envelope of the solutions of the target's Stein equation: P·S, or K for the Wasserstein distance.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from steinreg.arithmetic.numeric import Numeric
from steinreg.bounds.stein_pair import SteinPair
from steinreg.core.family import Number
from steinreg.distances.divergences import unshared_mass
from steinreg.laws.law import once_per_arithmetic
from steinreg.laws.tail_ratios import tail_ratios
from steinreg.numerics.points import Integrand, Points


def score_bound(pair: SteinPair, metric: str, m: Numeric) -> Number:
    return _with_off_support(_weighted_variation, pair, metric, m)


def uniform_bound(pair: SteinPair, metric: str, m: Numeric) -> Number:
    """sup(M/p) · ∫ p |dr|."""
    return _with_off_support(_uniform_variation, pair, metric, m)


def classical_bound(pair: SteinPair, metric: str, m: Numeric) -> Number:
    pair.require_setting()
    pair, factors = pair.textbook("score", m)
    pair.require_nested()
    pair.require_no_jump()
    return factors.score * score_discrepancy(pair, m)


def _with_off_support(
    variation: Callable[[SteinPair, Numeric, bool], Number], pair: SteinPair, metric: str, m: Numeric
) -> Number:
    lipschitz = metric == "wasserstein"
    require_score_hypotheses(pair, lipschitz)
    if lipschitz and not pair.other.has_moment(1):
        return math.inf
    return variation(pair, m, lipschitz) + off_support(pair, m, lipschitz)


def require_score_hypotheses(pair: SteinPair, lipschitz: bool) -> None:
    pair.require_setting()
    pair.require_unbroken(pair.target)
    if lipschitz:
        pair.require_mean(pair.target)


def score_envelope(pair: SteinPair, lipschitz: bool, *, inclusive: bool = True) -> Integrand:
    """M over the target's density. On a lattice M is taken just above each point if `inclusive`, else below."""

    def envelope(points: Points) -> Number:
        ratios = tail_ratios(pair.target, points)
        return (ratios.balance if lipschitz else ratios.spread)(inclusive=inclusive)

    return envelope


@once_per_arithmetic
def _weighted_variation(pair: SteinPair, m: Numeric, lipschitz: bool) -> Number:
    between = score_envelope(pair, lipschitz, inclusive=pair.operators.shift > 0)
    jumps = (jump.size(m, score_envelope(pair, lipschitz)) for jump in pair.jumps)
    return sum(jumps, _smooth_variation(pair, lambda points: between(pair.ahead(points)), m))


@once_per_arithmetic
def _uniform_variation(pair: SteinPair, m: Numeric, lipschitz: bool) -> Number:
    if not (pair.score_cells or pair.jumps):
        # However large the factor is.
        return m.number(0)
    support = pair.target.support
    factor = pair.supremum(score_envelope(pair, lipschitz), m, support.low, support.high - pair.step)
    return factor * score_discrepancy(pair, m)


@once_per_arithmetic
def score_discrepancy(pair: SteinPair, m: Numeric) -> Number:
    """∫ p |dr|, jumps included. On a lattice p is the mass at the lower end of each step."""

    def lower_mass(points: Points) -> Number:
        return 1 / pair.mass_ahead(points) if pair.operators.shift < 0 else 1

    return sum((jump.size(m) for jump in pair.jumps), _smooth_variation(pair, lower_mass, m))


def _smooth_variation(pair: SteinPair, weight: Integrand, m: Numeric) -> Number:
    def term(points: Points) -> Number:
        return points.m.abs(pair.ratio_change(points)) * weight(points)

    return pair.expect(term, m, pair.score_cells, kinks=[pair.kinks.score_gap])


@once_per_arithmetic
def off_support(pair: SteinPair, m: Numeric, lipschitz: bool) -> Number:
    """What the other law's mass outside the target's support can add."""
    if not lipschitz:
        return unshared_mass(pair.pair, pair.other, m)
    cells = pair.pair.cells_only_of(pair.other)
    return pair.expect(lambda points: points.m.abs(pair.target.from_mean(points)), m, cells)
