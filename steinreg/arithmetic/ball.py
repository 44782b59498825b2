"""One multiprecision number with a running error, on mpmath's low-level routines.

Those take their precision as an argument, so mpmath's process-wide precision is never read or set.
"""

from __future__ import annotations

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

from mpmath import libmp
from mpmath.libmp import fhalf, finf, fnan, fninf, fone, fzero, mpf_add, mpf_div, mpf_mul, mpf_neg, mpf_sub

Raw: TypeAlias = tuple[int, int, int, int]
Exponent: TypeAlias = Any
"""An int, or ±math.inf."""

EXACT = -math.inf
UNKNOWN = math.inf
GUARD = 6
"""Errors are combined by their maximum, not their sum. These bits are added back when one is read."""

_EXPONENT_BITS = 800
"""exp of anything beyond 2^this under- or overflows, which keeps exponents within the range of floats."""
OVERFLOWED = 2**850
"""A number with a `mag` beyond this stands for an overflow: only its sign is real, and that it dwarfs the rest."""
_LOG2_E = Fraction(1 / math.log(2))


class Ball:
    """A value `raw` with |value| < 2^mag and an error of about 2^error."""

    __slots__ = ("bits", "error", "mag", "raw")

    def __init__(self, raw: Raw, carried: Exponent, bits: int) -> None:
        """A value just rounded to `bits`, which also carries an error from its operands."""
        self.raw = raw
        self.bits = bits
        if raw[1]:
            self.mag: Exponent = raw[2] + raw[3]
            rounding = self.mag - bits
            self.error: Exponent = carried if carried > rounding else rounding
        elif raw == fzero:
            self.mag, self.error = EXACT, carried if carried == carried else UNKNOWN
        else:
            self.mag = self.error = UNKNOWN

    def __neg__(self) -> Ball:
        return self._with_raw(mpf_neg(self.raw))

    def __abs__(self) -> Ball:
        return self._with_raw(mpf_neg(self.raw)) if self.raw[0] else self

    def _with_raw(self, raw: Raw) -> Ball:
        twin = Ball(raw, self.error, self.bits)
        twin.error = self.error
        return twin

    def __add__(self, other: Any) -> Ball:
        if type(other) is not Ball and (other := _coerce(other, self.bits)) is None:
            return NotImplemented
        carried = self.error if self.error > other.error else other.error
        return Ball(mpf_add(self.raw, other.raw, self.bits, "n"), carried, self.bits)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Ball:
        if type(other) is not Ball and (other := _coerce(other, self.bits)) is None:
            return NotImplemented
        carried = self.error if self.error > other.error else other.error
        return Ball(mpf_sub(self.raw, other.raw, self.bits, "n"), carried, self.bits)

    def __rsub__(self, other: Any) -> Ball:
        return (-self).__add__(other)

    def __mul__(self, other: Any) -> Ball:
        if type(other) is not Ball and (other := _coerce(other, self.bits)) is None:
            return NotImplemented
        mine = self.error + (other.mag if other.mag > other.error else other.error)
        theirs = other.error + self.mag
        carried = (mine if mine > theirs else theirs) - 1 if mine == mine else UNKNOWN
        return Ball(mpf_mul(self.raw, other.raw, self.bits, "n"), carried, self.bits)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Ball:
        if type(other) is not Ball and (other := _coerce(other, self.bits)) is None:
            return NotImplemented
        if other.error + 2 > other.mag or other.raw == fzero or OVERFLOWED < other.mag < 2 * self.mag:
            return _divide_by_doubtful(self, other)
        carried = max(self.error, other.error + self.mag - other.mag) - other.mag + 1
        return Ball(mpf_div(self.raw, other.raw, self.bits, "n"), carried, self.bits)

    def __rtruediv__(self, other: Any) -> Ball:
        top = _coerce(other, self.bits)
        return NotImplemented if top is None else top / self

    def __pow__(self, other: Any) -> Ball:
        if type(other) is not int:
            if type(other) is not Ball and (other := _coerce(other, self.bits)) is None:
                return NotImplemented
            return exp(times_log(other, log(self)))
        if other <= 0:
            return 1 / self**-other if other else exactly(1, self.bits)
        raw = libmp.mpf_pow_int(self.raw, other, self.bits, "n")
        if not self.decided:
            return Ball(raw, other * (max(self.mag, self.error) + 1), self.bits)
        return Ball(raw, self.error - self.mag + raw[2] + raw[3] + other.bit_length(), self.bits)

    def __rpow__(self, other: Any) -> Ball:
        base = _coerce(other, self.bits)
        return NotImplemented if base is None else base**self

    def __bool__(self) -> bool:
        raise TypeError("a formula must not branch on its numbers; use m.piecewise")

    @property
    def decided(self) -> bool:
        """Whether the value stands clear of its error."""
        return bool(self.mag > self.error + GUARD + 1)

    def log2(self) -> float:
        if not self.raw[1]:
            return math.nan if self.raw == fnan else self.mag
        return math.log2(self.raw[1]) + self.raw[2]

    def __repr__(self) -> str:
        return f"{libmp.to_str(self.raw, 20)} ± 2^{self.error}"


def _divide_by_doubtful(top: Ball, bottom: Ball) -> Ball:
    if bottom.raw in (finf, fninf) and top.mag < UNKNOWN:
        return exactly(0, top.bits)
    if bottom.raw == fzero and top.decided:
        return Ball(fninf if top.raw[0] else finf, UNKNOWN, top.bits)
    return unknown(top.bits)


def unknown(bits: int) -> Ball:
    return Ball(fnan, UNKNOWN, bits)


def sharp(raw: Raw, bits: int) -> Ball:
    ball = Ball(raw, EXACT, bits)
    if ball.mag < UNKNOWN:
        ball.error = EXACT
    return ball


@lru_cache(4096, typed=True)
def exactly(value: int | float | Fraction, bits: int) -> Ball:
    """An int, a float's binary value or a Fraction, with no error if it fits."""
    if isinstance(value, float):
        return sharp(libmp.from_float(value), bits)
    top, bottom = value.as_integer_ratio()
    raw = libmp.from_rational(top, bottom, bits, "n")
    fits = not bottom & (bottom - 1) and top.bit_length() <= bits
    return sharp(raw, bits) if fits else Ball(raw, EXACT, bits)


def _coerce(value: Any, bits: int) -> Ball | None:
    return exactly(value, bits) if isinstance(value, int | float | Fraction) else None


def remembered(function: Any) -> Any:
    """Keep recent results: a formula recomputes its constants at every call, and bounds share their nodes."""
    return lru_cache(1 << 15)(function)


_exp, _log, _erfc = map(remembered, (libmp.mpf_exp, libmp.mpf_log, libmp.mpf_erfc))


def _relative(raw: Raw, error: Exponent, bits: int) -> Ball:
    """A positive result whose logarithm has this error."""
    return Ball(raw, raw[2] + raw[3] + error, bits)


def exp(x: Ball) -> Ball:
    if x.raw in (finf, fninf):
        return x if x.raw == finf else exactly(0, x.bits)
    if x.error < -2 and x.mag < _EXPONENT_BITS:
        return _relative(_exp(x.raw, x.bits, "n"), x.error, x.bits)
    if not x.raw[0] and x.decided and x.mag > 60:
        return Ball(libmp.mpf_shift(fone, OVERFLOWED << 20), EXACT, x.bits)
    # No digit is left, but the size may still be known well enough to show that the result is negligible.
    if x.error == UNKNOWN or max(x.mag, x.error) >= _EXPONENT_BITS:
        vanishes = x.raw[0] and x.decided
        return Ball(fzero, -(2**_EXPONENT_BITS), x.bits) if vanishes else unknown(x.bits)
    power = libmp.to_int(x.raw)
    top = math.ceil((power + 2 ** max(x.error + 2, 1)) * _LOG2_E)
    return Ball(libmp.mpf_shift(fone, math.floor(power * _LOG2_E)), top, x.bits)


def expm1(x: Ball) -> Ball:
    if x.mag >= 0:
        return exp(x) - 1
    if x.mag < -x.bits:
        return Ball(x.raw, x.error, x.bits)
    wide = libmp.mpf_exp(x.raw, x.bits - x.mag + 4, "n")
    return Ball(mpf_sub(wide, fone, x.bits, "n"), x.error + 1, x.bits)


def log(x: Ball) -> Ball:
    if x.raw in (fzero, finf):
        exact = x.raw == finf or x.error == EXACT
        return Ball(_log(x.raw, x.bits, "n"), UNKNOWN, x.bits) if exact else unknown(x.bits)
    if x.raw[0] or x.error + 2 > x.mag or abs(x.mag) > OVERFLOWED:
        return unknown(x.bits)
    return Ball(_log(x.raw, x.bits, "n"), x.error - x.mag + 1, x.bits)


def log1p(x: Ball) -> Ball:
    if x.mag >= 0 or x.error >= -2:
        one_more = 1 + x
        return log(sharp(fzero, x.bits) if one_more.raw == fzero and x.error == EXACT else one_more)
    if x.mag < -x.bits:
        return Ball(x.raw, x.error, x.bits)
    return Ball(_log(mpf_add(fone, x.raw), x.bits, "n"), x.error + 1, x.bits)


def times_log(x: Ball, logarithm: Ball) -> Ball:
    return exactly(0, x.bits) if x.raw == fzero and logarithm.raw in (finf, fninf) else x * logarithm


def sqrt(x: Ball) -> Ball:
    if x.error == UNKNOWN or (x.raw[0] and x.decided):
        return x if x.raw == finf else unknown(x.bits)
    if not x.decided:
        return x if x.error == EXACT else Ball(fzero, (max(x.mag, x.error) + 1) // 2 + 1, x.bits)
    return _relative(libmp.mpf_sqrt(x.raw, x.bits, "n"), x.error - x.mag, x.bits)


def sinh(x: Ball) -> Ball:
    if x.mag > 0:
        growth = exp(abs(x))
        size = (growth - 1 / growth) / 2
        return -size if x.raw[0] else size
    return Ball(libmp.mpf_sinh(x.raw, x.bits, "n"), x.error + 1, x.bits)


def sin(x: Ball) -> Ball:
    return _periodic(libmp.mpf_sin, x)


def cos(x: Ball) -> Ball:
    return _periodic(libmp.mpf_cos, x)


def _periodic(function: Any, x: Ball) -> Ball:
    if x.error >= 0 or x.mag > 4 * x.bits:
        return Ball(fzero, 0, x.bits)
    return Ball(function(x.raw, x.bits, "n"), x.error, x.bits)


def atan(x: Ball) -> Ball:
    if x.raw in (finf, fninf):
        return Ball(libmp.mpf_atan(x.raw, x.bits, "n"), EXACT, x.bits)
    flattening = 2 * max(x.mag - 1, 0) if x.decided else 0
    return Ball(libmp.mpf_atan(x.raw, x.bits, "n"), x.error - flattening, x.bits)


def _gamma_slope(x: Ball) -> Exponent:
    """log₂ of about the size of the digamma function."""
    return -x.mag + 1 if x.mag <= 0 else x.mag.bit_length()


@remembered
def _log_gamma(raw: Raw, bits: int) -> Raw:
    if raw[2] + raw[3] < -bits:
        return mpf_neg(libmp.mpf_log(raw, bits, "n"))  # type: ignore[no-any-return]
    if raw[2] + raw[3] > bits:
        return mpf_mul(raw, mpf_sub(libmp.mpf_log(raw, bits), fone, bits), bits, "n")  # type: ignore[no-any-return]
    return libmp.mpf_loggamma(raw, bits, "n")  # type: ignore[no-any-return]


def log_gamma(x: Ball) -> Ball:
    if x.raw[0] or not x.decided:
        return Ball(finf, UNKNOWN, x.bits) if x.raw == fzero else unknown(x.bits)
    return Ball(_log_gamma(x.raw, x.bits), x.error + _gamma_slope(x), x.bits)


def log_rising(a: Ball, k: Ball) -> Ball:
    top = a + k
    if not (a.decided and top.decided) or a.raw[0] or top.raw[0] or 3 * min(a.mag, top.mag) < a.bits:
        return log_gamma(top) - log_gamma(a)
    # The two large terms of Stirling's formula cancel on paper, and its third is below the precision.
    return (a - 0.5) * log1p(k / a) + (log(top) - 1 - 1 / (12 * a * top)) * k


def digamma(x: Ball) -> Ball:
    if x.raw[0] or not x.decided:
        return unknown(x.bits)
    if abs(x.mag) > x.bits:
        return log(x) if x.mag > 0 else -1 / x
    carried = max(x.error + max(1 - x.mag, 2 - 2 * x.mag), -x.bits)
    return Ball(libmp.mpf_psi0(x.raw, x.bits + 10, "n"), carried, x.bits)


def normal_cdf(x: Ball) -> Ball:
    if x.raw in (finf, fninf):
        return exactly(int(x.raw == finf), x.bits)
    if x.error == UNKNOWN:
        return unknown(x.bits)
    z = abs(x) / sqrt(exactly(2, x.bits))
    if z.mag > min(z.bits / 2 - 8, 500) or z.error + max(z.mag, 0) > -4:
        if not z.decided or z.mag < 4:
            return Ball(fhalf, 0, x.bits)
        tail = exp(-z * z) / (2 * z * sqrt(pi(x.bits)))
        tail = Ball(tail.raw, max(tail.error, tail.mag - 2 * z.mag + 2), x.bits)
    else:
        tail = _relative(libmp.mpf_shift(_erfc(z.raw, z.bits, "n"), -1), z.error + max(z.mag, 0) + 1, z.bits)
    return tail if x.raw[0] else 1 - tail


def log_normal_cdf(x: Ball) -> Ball:
    if not (x.raw[0] and x.decided and 4 * x.mag > x.bits):
        return log(normal_cdf(x))
    # Φ itself has no digit left here, and the asymptotic series has no term left to add.
    return x * x / -2 - log(-x * sqrt(2 * pi(x.bits)))


def pi(bits: int) -> Ball:
    return Ball(libmp.mpf_pi(bits, "n"), EXACT, bits)


def piecewise(t: Ball, negative: Ball, positive: Ball) -> Ball:
    chosen = negative if t.raw[0] or t.raw == fninf else positive
    if t.decided or t.error == EXACT or t.raw in (finf, fninf):
        return chosen
    gap = (negative - positive).mag
    return (
        chosen if gap == UNKNOWN and t.error < UNKNOWN else Ball(chosen.raw, max(chosen.error, gap), t.bits)
    )


def zeta(s: Ball, a: Ball) -> Ball:
    """Euler–Maclaurin summation, after enough terms that its asymptotic series reaches the precision."""
    bits = s.bits
    if not (s - 1).decided or not a.decided:
        return unknown(bits)
    total = exactly(0, bits)
    start = bits // 4 + libmp.to_int(s.raw) // 3 if s.mag < 60 else bits**2
    while a.mag < 62 and libmp.to_int(a.raw) < start:
        term = a**-s
        total, a = total + term, a + 1
        if max(term.mag, term.error) + a.mag - (s - 1).mag < total.mag - bits:
            return total
    power = a**-s
    total = total + power * (a / (s - 1) + Fraction(1, 2))
    factor, inverse_square = power * s / (2 * a), 1 / (a * a)
    for k in range(2, 2 * bits, 2):
        term = factor * Ball(libmp.mpf_bernoulli(k, bits, "n"), EXACT, bits)
        total = total + term
        if max(term.mag, term.error) <= total.error:
            return total
        factor = factor * ((s + (k - 1)) * (s + k) * inverse_square / ((k + 1) * (k + 2)))
    return unknown(bits)
