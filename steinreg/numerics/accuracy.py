"""The one stopping rule: run a computation in ever finer arithmetic until its digits stand."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from typing import Literal, TypeVar

import numpy as np

from steinreg.arithmetic.doubled import DOUBLED, doubled_arithmetic
from steinreg.arithmetic.floats import float_arithmetic
from steinreg.arithmetic.numeric import BITS_PER_DIGIT, LARGEST_LOG2, Numeric, Plain
from steinreg.core.errors import ComputationError, NoMoreDigits, Unresolved
from steinreg.core.family import Number
from steinreg.core.value import INFINITY, ONE, ZERO, Value

T = TypeVar("T")
Rounding = Literal["nearest", "up", "down"]
Computation = Callable[[Numeric], Number]
OwnDigits = Callable[[], int]
"""How many digits the inputs take to write down. Only hard cases ask, so it is a function."""

FLOAT_DIGITS = 12
FLOAT64_DIGITS = 17
"""The most digits that a result in an array of floats can hold."""
_GOAL_MARGIN = 6
_GUARD_BITS = 36
_DOUBLED_GAIN = 28
"""Pairs of floats are tried when floats fall short by fewer bits than this."""
_MOST_ATTEMPTS = 10
_MOST_BITS = 200_000
_DIRECTED_SLACK = 1e-3
"""Rounding outwards may overshoot one unit by this share, or a bound of exactly ½ could never be settled."""

_EXACT_RESULTS = {0: ZERO, 1: ONE, math.inf: INFINITY, -math.inf: Value("-inf")}

# mpmath's caches of constants are not safe to fill from two threads.
_MPMATH_LOCK = threading.RLock()
_most_bits = ContextVar("most_bits", default=math.inf)


class Divergent(ComputationError):
    """An integral or a sum is infinite."""


def precise(bits: int, goal: int | None = None) -> Numeric:
    """The multiprecision arithmetic with at least this many bits."""
    from steinreg.arithmetic.precise import precise_arithmetic

    return precise_arithmetic(-(-bits // 16) * 16, bits - _GUARD_BITS if goal is None else goal)


def goal_for(digits: int) -> int:
    return math.ceil(digits * BITS_PER_DIGIT) + _GOAL_MARGIN


FLOATS = float_arithmetic(goal_for(FLOAT_DIGITS))


def ladder_up_to(m: Numeric) -> list[Numeric]:
    """The arithmetics to try in turn for a search, whose outcome is of use whichever of them found it."""
    return [m] if m.bits == FLOATS.bits else [FLOATS, m] if m.vectorised else [FLOATS, DOUBLED, m]


@contextmanager
def working() -> Iterator[None]:
    """The state that the numerics run in. Overflow and NaN show in the tracked errors, not as warnings."""
    with _MPMATH_LOCK, np.errstate(all="ignore"):
        try:
            yield
        except OverflowError as error:
            raise Unresolved("A number is too large for the place where it stands.") from error


@contextmanager
def no_finer_than(m: Numeric) -> Iterator[None]:
    """`escalate` gives up at this precision: for many cheap tries, of which some may fail."""
    token = _most_bits.set(m.bits)
    try:
        yield
    finally:
        _most_bits.reset(token)


def escalate(attempt: Callable[[Numeric], T], own_digits: OwnDigits, *, floats: bool = True) -> T:
    """The result of the first arithmetic in which `attempt` does not raise `Unresolved`."""
    with working():
        m = FLOATS if floats else precise(_bits_for_subtleties(own_digits) + _GUARD_BITS)
        for _ in range(_MOST_ATTEMPTS - 5):
            try:
                return attempt(m)
            except Unresolved as error:
                reason = error
            m = precise(max(2 * m.bits, _bits_for_subtleties(own_digits) + _GUARD_BITS), FLOATS.goal)
            if m.bits > _most_bits.get():
                raise reason
    raise ComputationError(f"Even with {_digits_of(m.bits // 2)} working digits, {reason}.")


def settle(
    compute: Computation,
    digits: int,
    own_digits: OwnDigits,
    *,
    rounding: Rounding = "nearest",
    is_zero: Callable[[], bool] | None = None,
) -> Value:
    """`compute(m)` to `digits` significant digits.

    `compute` may return a plain 0, 1 or infinity when it knows the answer exactly. A result that stays lost
    in its error is 0 if `is_zero()` says so, or, without that test, once the precision is
    far beyond the inputs' own digits.
    """
    goal = goal_for(digits)
    m: Numeric = float_arithmetic(goal) if digits <= FLOAT_DIGITS else precise(goal + _GUARD_BITS, goal)
    reached = 0.0
    with working():
        for _ in range(_MOST_ATTEMPTS):
            try:
                outcome = _attempt(compute, m, digits, own_digits, rounding)
            except NoMoreDigits as error:
                advice = f"Ask for {_digits_of(reached) - 1}" if _digits_of(reached) > 1 else "Ask for fewer"
                raise ComputationError(f"Could not reach {digits} digits: {error}. {advice}.") from None
            if isinstance(outcome, Value):
                return outcome
            good, reason = outcome
            reached = max(reached, good or 0)
            zero_bits = zero_test_bits(own_digits) + goal
            if good is not None and good < 1 and (is_zero() if is_zero else m.bits >= zero_bits):
                return ZERO
            if m.bits > min(3 * zero_bits + 2000, _MOST_BITS):
                break
            m = _finer(m, goal, good, own_digits, zero_bits)
    raise ComputationError(f"Could not reach {digits} digits: {reason}.")


def sign_of(compute: Computation, own_digits: OwnDigits) -> int:
    """The sign of a quantity; 0 if it cannot be told from zero."""
    value = settle(compute, 1, own_digits)
    return 0 if not value else -1 if value.text.startswith("-") else 1


def zero_test_bits(own_digits: OwnDigits) -> int:
    """A precision far beyond the inputs' own: differences of up to their third order still show."""
    return math.ceil((3 * own_digits() + 40) * BITS_PER_DIGIT)


def _bits_for_subtleties(own_digits: OwnDigits) -> int:
    return math.ceil((own_digits() + 15) * BITS_PER_DIGIT)


def _attempt(
    compute: Computation, m: Numeric, digits: int, own_digits: OwnDigits, rounding: Rounding
) -> Value | tuple[float | None, str]:
    """The value, or else the bits that stood (None if there was no result at all) and what went wrong."""
    try:
        result = compute(m)
    except Unresolved as error:
        return None, str(error)
    except Divergent:
        # A tail can fall off too slowly to see with fewer digits than the inputs have.
        trusted = own_digits() < 40 if m.vectorised else m.bits >= 2 * _bits_for_subtleties(own_digits)
        return INFINITY if trusted else (None, "a tail seems not to fall off")
    if type(result) in (int, float) and result in _EXACT_RESULTS:
        return _EXACT_RESULTS[result]
    result = m.number(result)
    if (value := rounded(result, m, digits, rounding)) is not None:
        return value
    if not m.log2_bound(result) < math.inf:
        return None, "a formula gave no finite value"
    good = float(m.good_bits(result))
    reached = f"only {_digits_of(good)} were settled" if good >= 1 else "the result could not be told from 0"
    return good, f"with {_digits_of(m.bits)} working digits {reached}"


def _finer(m: Numeric, goal: int, good: float | None, own_digits: OwnDigits, zero_bits: int) -> Numeric:
    if m.bits == FLOATS.bits and good is not None and good > goal - _DOUBLED_GAIN:
        return doubled_arithmetic(goal + 8)
    if good is not None and good >= 1:
        shortfall = max(math.ceil(goal - good), 0) + 16
        bits = max(m.bits + shortfall + (16 if m.vectorised else m.bits // 8), goal + _GUARD_BITS + 8)
        return precise(bits, goal + 8 if m.vectorised else m.goal + min(shortfall, m.goal))
    if m.vectorised:
        return precise(max(goal + 2 * _GUARD_BITS, min(_bits_for_subtleties(own_digits), 256) + 32), goal + 4)
    bits = max(2 * m.bits, _bits_for_subtleties(own_digits) + goal)
    bits = zero_bits if good is not None and m.bits < zero_bits < 2 * bits else bits
    # A result lost in its error may be a cancelling integral, which only a finer goal will bring out.
    return precise(bits, m.goal if good is None else m.goal + (bits - m.bits) * (m.bits > 2 * goal + 100))


def _digits_of(bits: float) -> int:
    return int(bits / BITS_PER_DIGIT)


def rounded(x: Number, m: Numeric, digits: int, rounding: Rounding = "nearest") -> Value | None:
    """x to `digits` digits, if its error allows."""
    size, error = float(m.log2(x)), float(m.log2_error(x))
    if size == math.inf and not m.vectorised:
        return Value("-inf") if m.floats(x) < 0 else INFINITY
    if size == error == -math.inf:
        return ZERO
    if abs(size) > LARGEST_LOG2:
        return None
    shift = 0
    while abs(size) > 50_000 and m.sign(x):
        power = int(size / BITS_PER_DIGIT)
        x, shift = x * m.number(10) ** -power, shift + power
        size, error = float(m.log2(x)), float(m.log2_error(x))
    if not error < size - 2:
        return None
    # The unit is that of the smallest size that x may have.
    exponent = math.floor((size + math.log2(1 - 2 ** (error - size))) / BITS_PER_DIGIT - 1e-14) + 1 - digits
    units_of_error = 2 ** min(error - exponent * BITS_PER_DIGIT, 8)
    if units_of_error > 0.45:
        return None
    top, bottom = m.fraction(x).as_integer_ratio()
    top, bottom = (top * 10**-exponent, bottom) if exponent < 0 else (top, bottom * 10**exponent)
    if rounding == "nearest":
        significand = (2 * top + bottom) // (2 * bottom)
        while abs(significand) >= 10**digits:
            bottom, exponent = 10 * bottom, exponent + 1
            significand = (2 * top + bottom) // (2 * bottom)
        return Value.from_digits(significand, exponent + shift)
    outwards = 1 if rounding == "up" else -1
    centre, slack = (
        Fraction(outwards * top, bottom),
        Fraction(max(units_of_error, 1e-300 * (error > -math.inf))),
    )
    significand = math.ceil(centre + slack)
    if significand != math.ceil(centre - slack) and units_of_error > _DIRECTED_SLACK:
        return None
    while abs(significand) >= 10**digits:
        significand, exponent = -(-significand // 10), exponent + 1
    return Value.from_digits(outwards * significand, exponent + shift)


def float_digits_stand(x: Number, digits: int, m: Numeric = FLOATS) -> Plain:
    """Which elements of an array of floats are good to `digits` digits."""
    unit = 10.0 ** (np.floor(m.log2(x) / BITS_PER_DIGIT - 1e-9) + 1 - digits)
    return np.isfinite(m.floats(x)) & (np.exp2(m.log2_error(x)) <= 0.9 * unit)
