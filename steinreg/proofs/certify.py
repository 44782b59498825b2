"""A distance with an interval that provably contains it."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import attrs
from flint import arb, ctx

from steinreg.arithmetic.numeric import BITS_PER_DIGIT
from steinreg.core.errors import ComputationError, Unresolved
from steinreg.core.value import INFINITY, ONE, ZERO, Value
from steinreg.distances.pair import Pair
from steinreg.numerics.accuracy import goal_for
from steinreg.proofs.divergences import hellinger, kl
from steinreg.proofs.extremes import kolmogorov, total_variation, wasserstein
from steinreg.proofs.measure import parts_of
from steinreg.proofs.real import NOTHING
from steinreg.proofs.rivals import Rivals

_METRICS = {
    "tv": total_variation,
    "kolmogorov": kolmogorov,
    "wasserstein": wasserstein,
    "hellinger": hellinger,
    "kl": kl,
}
_GUARD_BITS = 80
_FIRST_OWN_DIGITS = 40
_MOST_ATTEMPTS = 5
_EXTRA_DIGITS = 3
"""The ends of the interval are written with this many more digits than the value."""

_ARB_LOCK = threading.RLock()


def certified_distance(pair: Pair, metric: str, digits: int) -> Value:
    # Equality alone would take two irrational parameters for one if they agree to enough digits.
    if pair.p.family == pair.q.family and str(pair.p.family) == str(pair.q.family):
        return _exactly(ZERO)
    bits = (
        goal_for(digits)
        + _GUARD_BITS
        + math.ceil(2 * min(pair.own_digits(), _FIRST_OWN_DIGITS) * BITS_PER_DIGIT)
    )
    try:
        for _ in range(_MOST_ATTEMPTS):
            try:
                with precision(bits):
                    return _prove(pair, metric, digits)
            except Unresolved as error:
                reason, bits = error, 2 * bits
        raise ComputationError(f"even with {int(bits / 2 / BITS_PER_DIGIT)} working digits, {reason}")
    except ComputationError as error:
        raise ComputationError(f"Not proved: {str(error).rstrip('.')}.") from None


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Arb's settings are process-wide, so they are held for one proof at a time and then put back."""
    with _ARB_LOCK:
        before = ctx.prec, ctx.cap
        ctx.prec = ctx.cap = bits
        try:
            yield
        finally:
            ctx.prec, ctx.cap = before


def _prove(pair: Pair, metric: str, digits: int) -> Value:
    rivals = Rivals(parts_of(pair.p), parts_of(pair.q))
    if metric in ("tv", "hellinger") and rivals.are_disjoint():
        return _exactly(ONE)
    # No computation shows that two formulas are one law, only that their distance is below any given number.
    floor = (arb(10) ** -digits).lower()
    low, high = _METRICS[metric](rivals, goal_for(digits), floor)
    if high <= 2 * floor:
        if pair.same:
            return attrs.evolve(ZERO, enclosure=("0", _decimal(high, 2, "ceil").text))
        low, high = _METRICS[metric](rivals, goal_for(digits), NOTHING)
    if low > high:
        raise ComputationError("the formulas of a family contradict each other")
    if not low.is_finite():
        return _exactly(INFINITY)
    ends = (_decimal(end, digits + _EXTRA_DIGITS, way).text for end, way in ((low, "floor"), (high, "ceil")))
    return attrs.evolve(_decimal((low + high) / 2, digits, "nearest"), enclosure=(next(ends), next(ends)))


def _exactly(value: Value) -> Value:
    return attrs.evolve(value, enclosure=(value.text, value.text))


def _decimal(size: Any, digits: int, way: str) -> Value:
    """A positive ball to this many digits: rounded down, up or to the nearest."""
    if not size > 0:
        return ZERO
    exponent = int(size.log_base(10).lower().floor().fmpz()) + 1 - digits
    while True:
        scaled = size * arb(10) ** -exponent
        whole = {
            "floor": scaled.lower().floor(),
            "ceil": scaled.upper().ceil(),
            "nearest": (scaled + 0.5).mid().floor(),
        }
        if (significand := int(whole[way].fmpz())) < 10**digits:
            return Value.from_digits(significand, exponent)
        exponent += 1
