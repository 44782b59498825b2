"""The decimals that floats print as, for a whole array at once. `repr` would take a second for a million."""

from __future__ import annotations

from decimal import Decimal
from functools import cache

import numpy as np

from steinreg.arithmetic.compensated import exact_product, from_ratio
from steinreg.arithmetic.numeric import Floats, Plain

_REACH = 270
_BLOCK = 1 << 14
_TOO_CLOSE = 1e-6


def decimals_of(floats: Floats) -> tuple[Plain, Plain]:
    """Whole numbers n and k such that each finite float prints as n/10^k."""
    significands, places = np.empty((2, len(floats)), np.int64)
    for start in range(0, len(floats), _BLOCK):
        block = slice(start, start + _BLOCK)
        significands[block], places[block], doubtful = _shortest(abs(floats[block]))
        for index in (start + np.flatnonzero(doubtful)).tolist():
            _, digits, exponent = Decimal(repr(float(floats[index]))).as_tuple()
            significands[index], places[index] = int("".join(map(str, digits))), -int(exponent)
    return np.where(floats < 0, -significands, significands), places


def _shortest(sizes: Floats) -> tuple[Plain, Plain, Plain]:
    """Of the nearest decimals of 15, 16 and 17 digits, the first that rounds back; and where that is unsure."""
    ordinary = (sizes > 10.0 ** (20 - _REACH)) & (sizes < 10.0**_REACH)
    x = np.where(ordinary, sizes, 1.0)
    places = 16 - np.floor(np.log10(x)).astype(np.int64)
    power, power_rest = _powers_of_ten()[:, places + _REACH]
    scaled, rest = exact_product(x, power)
    rest += x * power_rest
    nearest = scaled.astype(np.int64) + np.rint(rest).astype(np.int64)
    rest -= np.rint(rest)
    reach = np.spacing(x) / 2 * power
    # Below a power of two the floats lie closer, so the reach differs on the two sides.
    lopsided = np.frexp(x)[0] == 0.5
    doubtful = ~ordinary | (nearest <= 10**16 - 1) | (nearest >= 10**17)
    unsure = abs(rest) > 0.5 - _TOO_CLOSE
    shortest = nearest
    for grain in (10, 100):
        dropped = nearest % grain
        up = dropped + rest > grain / 2
        miss = abs(dropped + rest - grain * up)
        fits = miss < reach
        shortest = np.where(fits, nearest - dropped + grain * up, shortest)
        unsure = np.where(fits, miss > grain / 2 - _TOO_CLOSE, unsure) | (abs(miss - reach) < _TOO_CLOSE)
    doubtful |= unsure | (lopsided & (miss > _TOO_CLOSE))
    zero = sizes == 0
    return shortest * ~zero, places * ~zero, doubtful & ~zero


@cache
def _powers_of_ten() -> Floats:
    """Each power as a float, and what that float leaves out."""
    return np.array(
        [from_ratio(10 ** max(k, 0), 10 ** max(-k, 0)) for k in range(-_REACH, _REACH + 1)]
    ).T.copy()
