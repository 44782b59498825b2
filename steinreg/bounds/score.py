"""The score bound: d ≤ ∫ M |dr| + the mass off the target's support, with r the ratio of the densities.

M is the envelope of the solutions of the target's Stein equation: P·S, or K for the Wasserstein distance.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

from steinreg.arithmetic.numeric import Numeric
from steinreg.bounds.stein_pair import SteinPair
from steinreg.core.expression import Exact, is_infinite
from steinreg.core.family import Number
from steinreg.core.support import Span, ordered
from steinreg.laws.law import once_per_arithmetic
from steinreg.laws.tail_ratios import tail_ratios
from steinreg.numerics.integrate import weighted
from steinreg.numerics.points import Integrand, Points


def score_bound(pair: SteinPair, metric: str, m: Numeric) -> Number:
    return _score_bound(pair, m, metric == "wasserstein")


@once_per_arithmetic
def _score_bound(pair: SteinPair, m: Numeric, lipschitz: bool) -> Number:
    require_score_hypotheses(pair, lipschitz)
    if lipschitz and not pair.other.has_moment(1):
        return math.inf
    return variation_of_ratio(pair, score_envelope(pair, lipschitz), m) + off_support(pair, lipschitz, m)


def require_score_hypotheses(pair: SteinPair, lipschitz: bool) -> None:
    _ = pair.operators
    pair.require_unbroken(pair.target)
    if lipschitz:
        pair.require_mean(pair.target)


def score_envelope(pair: SteinPair, lipschitz: bool) -> Integrand:
    """M over the target's density. On a lattice, M is taken at the cut that D⁻¹ sums up to."""
    inclusive = pair.operators.shift > 0

    def envelope(points: Points) -> Number:
        ratios = tail_ratios(pair.target, points)
        return (ratios.balance if lipschitz else ratios.spread)(inclusive=inclusive)

    return envelope


def variation_of_ratio(pair: SteinPair, envelope: Integrand, m: Numeric) -> Number:
    """∫ envelope · p |dr| over the target's support, jumps included."""
    operators, support = pair.operators, pair.target.support
    shift = operators.shift

    def score_gap(points: Points) -> Number:
        return pair.other_view.score(points) - pair.target_view.score(points)

    def term(points: Points) -> Number:
        ahead = points.shifted(-shift)
        return points.m.abs(score_gap(points) / operators.gain(ahead)) * envelope(ahead)

    cells = pair.shared_cells(support.low + max(shift, 0), support.high + min(shift, 0))
    jumps = _entries(pair, envelope, m) if shift else _jumps(pair, envelope, m)
    return sum(jumps, pair.other.expect(term, m, cells, kinks=[score_gap]))


def _entries(pair: SteinPair, envelope: Integrand, m: Numeric) -> Iterator[Number]:
    """The steps of r from a point where the other law has no mass, and so no score, to one where it has."""
    shift, support = pair.operators.shift, pair.target.support
    for cell in pair.pair.shared_cells:
        point = cell.span.low if shift < 0 else cell.span.high
        if is_infinite(point) or not support.low <= point + shift <= support.high:
            continue
        if not pair.other.support.covers(Span(point + shift, point + shift, pair.step, point)):
            at = Points.at(point, m, step=pair.step)
            yield weighted(pair.other.log_density(at), envelope(at), m)


def _jumps(pair: SteinPair, envelope: Integrand, m: Numeric) -> Iterator[Number]:
    """The jumps of r at the knots inside the target's support."""
    support = pair.target.support
    knots = [-math.inf, *ordered(support.knots + pair.other.support.knots), math.inf]
    for before, knot, after in zip(knots, knots[1:], knots[2:], strict=False):
        if support.low < knot < support.high:
            left, right = (
                _limit(pair, envelope, knot, side, m) for side in (Span(before, knot), Span(knot, after))
            )
            yield abs(right - left)


def _limit(pair: SteinPair, envelope: Integrand, knot: Exact, side: Span, m: Numeric) -> Number:
    """The limit of M·r at a knot from one side, taken at two vanishing offsets to see that it has settled."""
    if not pair.other.support.covers(side):
        return m.number(0)
    closeness = 600.0 if m.vectorised else 2.0 ** min(max(m.bits - m.goal - 12, 16), 60)
    offsets = m.exp(m.array([-closeness, -closeness / 2])) * (1 if knot == side.low else -1)
    points = Points(m, knot, offsets, side)
    values = weighted(pair.other.log_density(points), envelope(points), m)
    return m.widen(values[0], m.log2(values[0] - values[1]))


def off_support(pair: SteinPair, lipschitz: bool, m: Numeric) -> Number:
    """What the other law's mass outside the target's support can add."""
    cells = pair.pair.cells_only_of(pair.other)
    if not lipschitz:
        return pair.other.expect(lambda points: 1, m, cells, dominated=True)
    return pair.other.expect(lambda points: points.m.abs(pair.target.from_mean(points)), m, cells)
