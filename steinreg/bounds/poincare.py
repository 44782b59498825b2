"""Bounds from the target's Poincaré inequality, Var f ≤ V(f) = ∫ K f′², at f = √r and at f = r."""

from __future__ import annotations

from contextlib import suppress

from steinreg.arithmetic.numeric import Numeric
from steinreg.bounds.score import require_score_hypotheses, score_envelope
from steinreg.bounds.stein_pair import SteinPair
from steinreg.core.errors import NotApplicable, Unresolved
from steinreg.core.expression import is_infinite
from steinreg.core.family import Number
from steinreg.numerics.accuracy import Divergent
from steinreg.numerics.integrate import weighted
from steinreg.numerics.points import Points
from steinreg.numerics.survey import Survey


def poincare_bound(pair: SteinPair, metric: str, m: Numeric) -> Number:
    require_score_hypotheses(pair, lipschitz=True)
    pair.require_nested()
    if not pair.step:
        pair.require_no_jump()
    if metric == "kl":
        _check_growth(pair, m)
        return m.log1p(_energy(pair, m, root=False))
    try:
        energy = _energy(pair, m, root=True)
    except Divergent:
        raise NotApplicable("V(√r) is infinite, and must be below 1") from None
    below_one = m.sign(1 - energy)
    if not below_one and not m.log2_error(energy) < -30:
        raise Unresolved("V(√r) cannot be told from 1")
    if below_one <= 0:
        raise NotApplicable(f"V(√r) is {float(m.floats(energy)):.3g}, and must be below 1")
    # √(1 − √(1 − V)), without the cancellation.
    return m.sqrt(energy / (1 + m.sqrt(1 - energy)))


def _check_growth(pair: SteinPair, m: Numeric) -> None:
    """V(r) ≥ ∫ q·r − 1 is infinite if q·r > 1 far out, which its logarithm shows however fast it grows."""

    def positive_log(points: Points) -> Number:
        return points.m.maximum(pair.other.log_density(points) + pair.log_ratio(points), 0)

    for cell in pair.score_cells:
        for chart in cell.charts if is_infinite(cell.span.low) or is_infinite(cell.span.high) else ():
            with suppress(Unresolved):
                Survey.take(positive_log, chart, m).check_convergence()


def _energy(pair: SteinPair, m: Numeric, *, root: bool) -> Number:
    """V(√r) if `root`, else V(r)."""
    kernel = score_envelope(pair, lipschitz=True, inclusive=pair.operators.shift < 0)

    def term(points: Points) -> Number:
        m, change = points.m, pair.ratio_change(points)
        if pair.step:
            change = change / pair.mass_ahead(points)
        if root:
            growth = (
                m.exp((pair.log_ratio(pair.ahead(points)) - pair.log_ratio(points)) / 2) if pair.step else 1
            )
            change = change / (1 + growth)
        # One exponential for q·r, since q can underflow where r overflows.
        log_weight = pair.other.log_density(points) + (0 if root else pair.log_ratio(points))
        return weighted(log_weight, m.square(change) * kernel(points), m)

    above = score_envelope(pair, lipschitz=True)
    edges = (jump.size(m, above, 1 if root else 2) for jump in pair.jumps if pair.step)
    return sum(edges, pair.integrate(term, m, pair.score_cells)) / m.number(pair.step or 1)
