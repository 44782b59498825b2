"""The metrics by name."""

from __future__ import annotations

from collections.abc import Callable

from steinreg.arithmetic.doubled import DoubledArithmetic
from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import Unresolved
from steinreg.core.family import Number
from steinreg.core.value import ZERO, Value
from steinreg.distances.batch.settle import quick_distance
from steinreg.distances.divergences import hellinger, kl
from steinreg.distances.extremes import kolmogorov, total_variation
from steinreg.distances.pair import Pair
from steinreg.distances.wasserstein import wasserstein
from steinreg.laws.law import once_per_arithmetic
from steinreg.numerics.accuracy import FLOAT_DIGITS, settle

_METRICS: dict[str, Callable[[Pair, Numeric], Number]] = {
    "tv": total_variation,
    "kolmogorov": kolmogorov,
    "wasserstein": wasserstein,
    "hellinger": hellinger,
    "kl": kl,
}
_FROM_TAILS = ("tv", "kolmogorov", "wasserstein")


@once_per_arithmetic
def distance_in(pair: Pair, m: Numeric, metric: str) -> Number:
    """The distance in one arithmetic, with its error; or a plain 1 or infinity where that is exact."""
    return getattr(pair.finite, metric)(m) if pair.finite else _METRICS[metric](pair, m)


def _tails_are_closed(pair: Pair) -> bool:
    """Whether a few closed-form tails give the answer, as they do unless a lattice meets a density."""
    return bool(pair.continuous or pair.lattice) and all(
        hasattr(law.family, "cdf") for law in (pair.p, pair.q)
    )


def settled_distance(pair: Pair, metric: str, digits: int) -> Value:
    if pair.p.family == pair.q.family:
        return ZERO
    if digits <= FLOAT_DIGITS and (quick := quick_distance(pair.p, pair.q, metric, digits)):
        return quick

    def compute(m: Numeric) -> Number:
        if isinstance(m, DoubledArithmetic) and metric in _FROM_TAILS and _tails_are_closed(pair):
            raise Unresolved("a few tails are quicker in multiprecision")
        # Equal laws are all noise, which is slow to integrate in multiprecision.
        return 0 if not m.vectorised and pair.same else distance_in(pair, m, metric)

    return settle(compute, digits, pair.own_digits, is_zero=lambda: pair.same)
