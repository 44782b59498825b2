"""The modified Bessel function and the exponential integrals on `Ball`s, scaled so that floats hold them too."""

from __future__ import annotations

import math
from itertools import count

from mpmath import libmp
from mpmath.libmp import finf, fninf, fzero, to_fixed

from steinreg.arithmetic import ball
from steinreg.arithmetic.ball import EXACT, UNKNOWN, Ball, Raw, exactly, log, log_gamma, remembered, sharp
from steinreg.arithmetic.incomplete import continued_fraction
from steinreg.core.errors import TooSlow

_SPARE_BITS = 48
_FARTHEST_PEAK_BITS = 30
_MOST_HANKEL_TERMS_BITS = 12


def log_bessel(order: Ball, x: Ball) -> Ball:
    """log I(order, x) − x."""
    if x.raw == fzero and x.error == EXACT:
        return Ball(fninf, UNKNOWN, x.bits) if order.raw != fzero else x
    room = order + 1
    if not (x.decided and room.decided) or x.raw[0] or room.raw[0] or order.mag > 8 * x.bits:
        return ball.unknown(x.bits)
    value = _log_bessel(order.raw, x.raw, x.bits)
    # The slope in log x is at most |order| + 1, and that in the order about log(order/x) + 1/(order + 1).
    from_order = order.error + max((abs(x.mag) + abs(room.mag) + 1).bit_length(), 1 - room.mag)
    carried = max(value.error, x.error - x.mag + max(order.mag, 0) + 1, from_order)
    return Ball(libmp.mpf_pos(value.raw, x.bits, "n"), carried, x.bits)


@remembered
def _log_bessel(order_raw: Raw, x_raw: Raw, bits: int) -> Ball:
    working = bits + 2 * _SPARE_BITS
    order, x = sharp(order_raw, working), sharp(x_raw, working)
    # Hankel's series takes about order²/x terms, and the power series about √x.
    if x.mag > bits.bit_length() + 1 and 2 * order.mag - x.mag < min(x.mag // 2, _MOST_HANKEL_TERMS_BITS):
        return _hankel(order_raw, x_raw, working)
    quarter_square = x * x / 4
    peak = 2 * quarter_square / (ball.sqrt(order * order + x * x) + abs(order))
    if peak.mag > _FARTHEST_PEAK_BITS:
        raise TooSlow("The Bessel function's series has too many terms.")
    # The power series has positive terms. It is summed outwards from the largest.
    k = libmp.to_int(peak.raw)
    largest = (2 * k + order) * log(x / 2) - log_gamma(exactly(k + 1, working)) - log_gamma(order + (k + 1))
    total = one = 1 << working
    top, shift = to_fixed(quarter_square.raw, working), to_fixed(order_raw, working)
    term, j = one, k
    while term:
        j += 1
        term = term * top // (j * (j * one + shift))
        total += term
    term, j = one, k
    while term and j:
        term = term * (j * (j * one + shift)) // top
        total, j = total + term, j - 1
    logarithm: Ball = largest + log(_from_fixed(total, working))
    return logarithm - x


def _hankel(order_raw: Raw, x_raw: Raw, working: int) -> Ball:
    """The asymptotic series for large x. Its terms rise to exp(order²/2x) and sum to about the inverse of that."""
    rough = sharp(order_raw, 64) * sharp(order_raw, 64) / sharp(x_raw, 64)
    point = working + math.ceil(1.5 * (libmp.to_int(rough.raw) + 1))
    order, x = sharp(order_raw, point), sharp(x_raw, point)
    unit, pull = to_fixed((1 / (8 * x)).raw, point), to_fixed((order * order / (2 * x)).raw, point)
    total = term = 1 << point
    for k in count(1):
        term = (term * ((2 * k - 1) ** 2 * unit - pull) >> point) // k
        total += term
        if abs(term) < 2:
            break
    series = Ball(
        libmp.from_man_exp(total, -point), total.bit_length() - point + _SPARE_BITS - working, working
    )
    return log(series) - log(2 * ball.pi(working) * x) / 2


def scaled_e1(x: Ball) -> Ball:
    """eˣ·E₁(x)."""
    if x.raw == finf:
        return exactly(0, x.bits)
    if not x.decided or x.raw[0]:
        return ball.unknown(x.bits)
    if x.mag > x.bits:
        return 1 / x
    value = _scaled_e1(x.raw, x.bits)
    return Ball(libmp.mpf_pos(value.raw, x.bits, "n"), max(value.error, value.mag + x.error - x.mag), x.bits)


@remembered
def _scaled_e1(raw: Raw, bits: int) -> Ball:
    if (size := libmp.to_int(raw)) > bits // 4:
        working = bits + _SPARE_BITS
        one, at = 1 << working, to_fixed(raw, working)
        terms = ((-k * k * one, at + (2 * k + 1) * one) for k in count(1))
        return 1 / continued_fraction(at + one, terms, working)
    x = sharp(raw, bits + _SPARE_BITS + math.ceil(1.5 * size))
    return ball.exp(x) * (_ein_series(x) - log(x) - _euler(x.bits))


def ein(x: Ball) -> Ball:
    """E₁(x) + log x + γ, which is about x near 0."""
    if x.mag < -x.bits:
        return Ball(x.raw, max(x.error, 2 * x.mag), x.bits)
    if x.mag > 2 or x.error >= 0:
        return scaled_e1(x) * ball.exp(-x) + log(x) + _euler(x.bits)
    value = _ein_series(sharp(x.raw, x.bits + _SPARE_BITS))
    return Ball(libmp.mpf_pos(value.raw, x.bits, "n"), max(value.error, x.error), x.bits)


def _ein_series(x: Ball) -> Ball:
    working = x.bits + _SPARE_BITS + 2 * libmp.to_int(x.raw)
    at = to_fixed(x.raw, working)
    total = term = 1 << working
    for k in count(2):
        term = (term * at >> working) // k
        if not term:
            break
        total += term // k * (-1) ** (k + 1)
    return x * Ball(_from_fixed(total, working).raw, EXACT, x.bits)


def _euler(bits: int) -> Ball:
    return Ball(libmp.mpf_euler(bits, "n"), EXACT, bits)


def _from_fixed(value: int, working: int) -> Ball:
    return Ball(libmp.from_man_exp(value, -working), _SPARE_BITS - working, working)
