"""The Hellinger distance and the Kullback–Leibler divergence."""

from __future__ import annotations

import math
from collections.abc import Callable

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import Unresolved
from steinreg.core.expression import is_infinite
from steinreg.core.family import Number
from steinreg.distances.integrands import deviance, squared_root_gap
from steinreg.distances.pair import Pair
from steinreg.laws.law import Law
from steinreg.numerics.integrate import integrate, weighted
from steinreg.numerics.points import Points


def squared_hellinger(pair: Pair, m: Numeric) -> Number:
    if not pair.shared_cells:
        return 1

    try:
        shared = _over_shared_cells(squared_root_gap, pair, m, dominated=True)
    except Unresolved:
        # This form cancels for near-equal laws, but it dies away with the lighter of the two tails.
        return 1 - _over_shared_cells(lambda p, q, m: m.exp((p + q) / 2), pair, m, dominated=True)
    return (shared + unshared_mass(pair, pair.p, m) + unshared_mass(pair, pair.q, m)) / 2


def hellinger(pair: Pair, m: Numeric) -> Number:
    return m.sqrt(squared_hellinger(pair, m)) if pair.shared_cells else 1


def kl(pair: Pair, m: Numeric) -> Number:
    if pair.cells_only_of(pair.p):
        return math.inf
    try:
        return _over_shared_cells(deviance, pair, m, dominated=False) + unshared_mass(pair, pair.q, m)
    except Unresolved:
        # The plain form cancels too, but it needs only p's tail.
        return _over_shared_cells(lambda p, q, m: weighted(p, p - q, m), pair, m, dominated=False)


def _over_shared_cells(
    integrand: Callable[..., Number], pair: Pair, m: Numeric, *, dominated: bool
) -> Number:
    def at(points: Points) -> Number:
        return integrand(pair.p.log_density(points), pair.q.log_density(points), points.m)

    return integrate(at, pair.shared_cells, m, dominated=dominated)


def unshared_mass(pair: Pair, law: Law, m: Numeric) -> Number:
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
