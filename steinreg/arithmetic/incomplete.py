"""The incomplete gamma and beta functions at any precision, for shapes of any size.

mpmath's own raise for shapes as ordinary as 5000. These sum a series, expand about the normal law, or run a
continued fraction for the smaller tail, in fixed-point integers.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from itertools import count, islice

from mpmath import libmp
from mpmath.libmp import finf, fone, fzero, to_fixed

from steinreg.arithmetic import ball, near_normal
from steinreg.arithmetic.ball import EXACT, Ball, Exponent, Raw, exactly, log, log_gamma, remembered, sharp
from steinreg.core.errors import TooSlow

_SPARE_BITS = 32
_LARGEST_SERIES_SHAPE = 20_000
_LEAST_NEAR_NORMAL = 14
"""log₂ of a shape."""
_MOST_TERMS = 6000

Tail = tuple[Ball, bool, Exponent]
"""A tail, whether it is the upper one, and log₂ of the prefactor, which is x times the density."""


def gamma_tail(a: Ball, x: Ball, upper: bool) -> Ball:
    if x.raw in (fzero, finf) and (x.error == EXACT or x.raw == finf):
        return exactly(int(upper == (x.raw == fzero)), x.bits)
    if not a.decided or a.raw[0]:
        return ball.unknown(x.bits)
    if a.mag > 8 * a.bits:
        return _far_from_the_bulk(a.mag - _size(x) > 4, a.mag, upper, x.bits)
    if not x.decided or x.raw[0]:
        return _next_to_zero(lambda most: gamma_tail(a, most, False), x, upper)
    found = _gamma(a.raw, x.raw, x.bits)
    return _finish(found, upper, x, a.error - a.mag)


def beta_lower(a: Ball, b: Ball, x: Ball, y: Ball) -> Ball:
    if not (a.decided and b.decided) or a.raw[0] or b.raw[0]:
        return ball.unknown(x.bits)
    if max(a.mag, b.mag) > 8 * a.bits:
        large, small, room = (a, b, y) if a.mag > b.mag else (b, a, x)
        depth = large.mag + room.mag
        return _far_from_the_bulk(room.decided and depth > max(small.mag, 0) + 64, depth, large is b, x.bits)
    upper = libmp.mpf_gt(x.raw, y.raw) or y.raw == fzero
    if upper:
        a, b, x = b, a, y
    if x.raw == fzero and x.error == EXACT:
        return exactly(int(upper), x.bits)
    if not x.decided or x.raw[0]:
        return _next_to_zero(lambda most: beta_lower(a, b, most, 1 - most), x, upper)
    found = _beta(a.raw, b.raw, x.raw, x.bits)
    return _finish(found, upper, x, max(a.error - a.mag, b.error - b.mag))


def _far_from_the_bulk(is_far: bool, log2_depth: int, complement: bool, bits: int) -> Ball:
    """With a shape too large to work with, all that can be said is that a tail about e^−depth deep is nothing."""
    if not is_far:
        return ball.unknown(bits)
    nothing = Ball(fzero, -(2 ** (min(log2_depth, 800) - 8)), bits)
    return 1 - nothing if complement else nothing


def _next_to_zero(lower_tail: Callable[[Ball], Ball], x: Ball, upper: bool) -> Ball:
    """A tail at a point that cannot be told from 0. The lower one is at most its value at the point's far end."""
    reach = _size(x) + ball.GUARD + 2
    if x.decided or not -math.inf < reach < -2:
        return Ball(fzero, 0, x.bits)
    lower = Ball(fzero, _size(lower_tail(sharp(libmp.mpf_shift(fone, int(reach)), x.bits))), x.bits)
    return 1 - lower if upper else lower


def _finish(found: Tail, upper: bool, x: Ball, shape_error: Exponent) -> Ball:
    """The tail asked for, with the errors that the arguments bring."""
    tail, is_upper, prefactor = found
    size = max(tail.mag, tail.error)
    depth = max(-size, 1).bit_length()
    if x.error - x.mag + max(prefactor - size, 0) > -3:
        # The argument's error alone is a large factor in the result, whose size is all that is left.
        tail = Ball(fzero, size // 2 if x.error - x.mag + depth > -3 else size + 4, x.bits)
    else:
        carried = max(prefactor + x.error - x.mag + 2, max(prefactor, size + depth) + shape_error + 2)
        tail = Ball(libmp.mpf_pos(tail.raw, x.bits, "n"), max(tail.error, carried), x.bits)
    return tail if is_upper == upper else 1 - tail


@remembered
def _gamma(a_raw: Raw, x_raw: Raw, bits: int) -> Tail:
    excess = _as_float(libmp.mpf_sub(x_raw, a_raw, 53))
    by_series, working = _plan(a_raw, excess, bits, _mag(a_raw))
    a, x = sharp(a_raw, working), sharp(x_raw, working)
    if not by_series and a.mag > _LEAST_NEAR_NORMAL:
        width = ball.sqrt(a - 1)
        if found := _near_mode(x, a - 1, width, 1 / width, exactly(0, working), bits):
            return found
    prefactor = ball.exp(a * log(x) - x - log_gamma(a))
    if x.mag > working + max(a.mag, 0):
        return prefactor / x, True, _size(prefactor)
    one, shape, at = 1 << working, to_fixed(a_raw, working), to_fixed(x_raw, working)
    if by_series:
        total = _series(at, 0, shape + one, working)
        return _with_complement(prefactor * total / a, prefactor)
    if excess > 0:
        terms = ((k * (shape - k * one), at - shape + (2 * k + 1) * one) for k in count(1))
        return prefactor / continued_fraction(at - shape + one, terms, working), True, _size(prefactor)
    terms = ((k * at, shape - at + k * one) for k in count(1))
    return prefactor / continued_fraction(shape - at, terms, working), False, _size(prefactor)


@remembered
def _beta(a_raw: Raw, b_raw: Raw, x_raw: Raw, bits: int) -> Tail:
    """A tail at x ≤ ½."""
    largest = max(_mag(a_raw), _mag(b_raw), 0)
    mean_count = libmp.mpf_mul(x_raw, libmp.mpf_add(a_raw, b_raw, bits + largest), bits + largest)
    excess = _as_float(libmp.mpf_sub(mean_count, a_raw, 53))
    by_series, working = _plan(a_raw, 1.5 * excess, bits, 2 * largest)
    a, b, x = sharp(a_raw, working), sharp(b_raw, working), sharp(x_raw, working)
    if not by_series and min(a.mag, b.mag) > _LEAST_NEAR_NORMAL:
        count = a + b - 2
        mode, rest = (a - 1) / count, (b - 1) / count
        width = ball.sqrt(mode * rest / count)
        if found := _near_mode(x, mode, width, (rest - mode) / (count * width), -1 / count, bits):
            return found
    prefactor = ball.exp(a * log(x) + b * ball.log1p(-x) + log_gamma(a + b) - log_gamma(a) - log_gamma(b))
    one, first, second, at = 1 << working, *(to_fixed(raw, working) for raw in (a_raw, b_raw, x_raw))
    if by_series:
        start = (first + second) * at >> working
        total = _series(start, at, first + one, working)
        return _with_complement(prefactor * total / a, prefactor)
    upper = excess > 0
    if upper:
        a, first, second, at = b, second, first, one - at
    fraction = continued_fraction(one, _beta_terms(first, second, at, working), working, largest)
    return prefactor / (a * fraction), upper, _size(prefactor)


def _near_mode(x: Ball, mode: Ball, width: Ball, alpha: Ball, beta: Ball, bits: int) -> Tail | None:
    z = (x - mode) / width
    upper = not z.raw[0]
    tail = near_normal.upper_tail(abs(z), alpha if upper else -alpha, beta, bits + 8)
    return None if tail is None else (tail, upper, tail.mag + max(z.mag, 0) + x.mag - width.mag + 3)


def _beta_terms(a: int, b: int, x: int, working: int) -> Iterator[tuple[int, int]]:
    one = 1 << working
    for k in count():
        shift = k * one
        middle = a + 2 * shift
        if k:
            yield (shift * (b - shift) * x) // ((middle - one) * middle), one
        yield -((a + shift) * (a + b + shift) * x) // (middle * (middle + one)), one


def _plan(a: Raw, excess: float, bits: int, shape_bits: int) -> tuple[bool, int]:
    """Whether to sum the series for the lower tail, and the working precision.

    Just past the mean the continued fraction is slow, and it is cheaper to pay for 1 − (lower tail) in bits.
    """
    shape, excess = _as_float(a), min(max(excess, 0), 1e100)
    depth = excess if excess >= shape else excess * excess / shape
    by_series = depth < bits / 4 and shape < _LARGEST_SERIES_SHAPE
    cancelled = math.ceil(1.5 * depth) if by_series else 0
    working = bits + _SPARE_BITS + cancelled + max(shape_bits, 0) + max(-_mag(a), 0)
    # Few distinct precisions, so that the logs of Γ are remembered.
    return by_series, -(-working // 32) * 32


def _with_complement(lower: Ball, prefactor: Ball) -> Tail:
    """The smaller tail, taken while the extra bits are still there."""
    flip = lower.mag >= 0 and lower.decided
    return (1 - lower if flip else lower), flip, _size(prefactor)


def _series(top: int, growth: int, bottom: int, working: int) -> Ball:
    """1 + r₀ + r₀r₁ + …, where rₖ = (top + k·growth)/(bottom + k) ends below 1."""
    total = term = one = 1 << working
    while term >= 256:
        term = term * top // bottom
        total += term
        top += growth
        bottom += one
    return _from_fixed(total, 1 << working, working)


def continued_fraction(first: int, terms: Iterator[tuple[int, int]], working: int, lost: int = 0) -> Ball:
    """first + a₁/(b₁ + a₂/(b₂ + …)), by the forward recurrence. Its steps may cancel `lost` bits."""
    top, bottom, last_top, last_bottom = first, 1 << working, 1 << working, 0
    previous = (0, 1)
    for _ in range((_MOST_TERMS + 8 * working) // 8):
        for a, b in islice(terms, 8):
            top, last_top = (b * top + a * last_top) >> working, top
            bottom, last_bottom = (b * bottom + a * last_bottom) >> working, bottom
            drift = min(top.bit_length(), bottom.bit_length()) - working
            if drift < 0:
                top, bottom, last_top, last_bottom = (
                    v << -drift for v in (top, bottom, last_top, last_bottom)
                )
            elif drift > 64:
                top, bottom, last_top, last_bottom = (
                    v >> drift for v in (top, bottom, last_top, last_bottom)
                )
        cross = top * previous[1]
        if abs(cross - bottom * previous[0]) <= abs(cross) >> (working - lost - _SPARE_BITS // 2):
            return _from_fixed(top, bottom, working, lost)
        previous = top, bottom
    raise TooSlow("a continued fraction did not converge")


def _from_fixed(top: int, bottom: int, working: int, lost: int = 0) -> Ball:
    raw = libmp.from_rational(top, bottom, working, "n")
    return Ball(raw, _mag(raw) - working + lost + _SPARE_BITS * 3 // 4, working)


def _mag(raw: Raw) -> int:
    return raw[2] + raw[3]


def _size(x: Ball) -> Exponent:
    return max(x.mag, x.error)


def _as_float(raw: Raw) -> float:
    return libmp.to_float(libmp.mpf_shift(fone, 900) if _mag(raw) > 900 and not raw[0] else raw)  # type: ignore[no-any-return]
