"""Hoeffding's bound, and what every bound that falls exponentially with the sample size shares."""

from __future__ import annotations

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.arguments import checked
from steinreg.core.errors import InputError
from steinreg.core.expression import Exact, own_digits
from steinreg.core.family import Number
from steinreg.core.limits import DEFAULT_DIGITS, checked_digits
from steinreg.core.parameters import NON_NEGATIVE, REAL, Range
from steinreg.core.value import ONE, Value
from steinreg.numerics.accuracy import Computation, OwnDigits, settle, sign_of

SIZE = Range(1, closed_low=True, whole=True)
LEVEL = Range(0, 1)
_LARGEST_SIZE_EXPONENT = 100


def checked_size(n: object) -> int:
    if (size := int(checked(n, SIZE, "A sample size"))) > 10**_LARGEST_SIZE_EXPONENT:
        raise InputError(f"A sample size may be at most 10^{_LARGEST_SIZE_EXPONENT}.")
    return size


def checked_level(level: object) -> Exact:
    return checked(level, LEVEL, "An error rate")


def hoeffding_bound(
    n: object, t: object, *, low: object = 0, high: object = 1, digits: int = DEFAULT_DIGITS
) -> Value:
    """exp(−2nt²/(high − low)²), rounded up.

    It bounds the chance that the mean of n independent variables in [low, high] exceeds its expectation by t.
    """
    size, margin, digits = checked_size(n), checked(t, NON_NEGATIVE, "t"), checked_digits(digits)
    bottom = checked(low, REAL, "low")
    exponent = 2 * (margin / (checked(high, Range(bottom), "high") - bottom)) ** 2
    if not exponent:
        return ONE
    return decayed(lambda m: m.number(exponent), size, digits, lambda: own_digits(exponent))


def decayed(rate: Computation, n: int, digits: int, own_digits: OwnDigits) -> Value:
    """exp(−n·rate), rounded up."""
    bound = settle(lambda m: m.exp(-m.number(n) * rate(m)), digits, own_digits, rounding="up", is_zero=never)
    return ONE if float(bound) >= 1 and bound > 1 else bound


def size_for_decay(rate: Computation, level: Exact, own_digits: OwnDigits) -> int:
    """The least n with exp(−n·rate) ≤ level."""

    def size(m: Numeric) -> Number:
        return -m.log(m.number(level)) / rate(m)

    digits = max(settle(size, 1, own_digits, is_zero=never).decimal.adjusted(), 0) + 3
    nearest = round(settle(size, digits, own_digits, is_zero=never).decimal)
    return max(nearest + (sign_of(lambda m: size(m) - nearest, lambda: own_digits() + digits) > 0), 1)


def never() -> bool:
    """The test for zero of a quantity that is known to be positive."""
    return False
