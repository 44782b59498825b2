"""The stated limits. Input past any of them is refused at once."""

import numbers

from steinreg.core.errors import InputError, shorten

DEFAULT_DIGITS = 12
MAX_DIGITS = 1000
MAX_SPEC_BYTES = 2**20
MAX_NESTING = 32
MAX_EXPONENT = 10_000
MAX_ROWS = 10**7
MAX_COORDINATES = 10**6
MAX_CORRELATED = 300


def checked_digits(digits: object) -> int:
    """`digits` as an int, if it is a number of digits that can be asked for."""
    if isinstance(digits, int | numbers.Integral) and not isinstance(digits, bool):
        count = int(digits)
        if 1 <= count <= MAX_DIGITS:
            return count
    raise InputError(f"digits must be a whole number from 1 to {MAX_DIGITS}, not {shorten(repr(digits))}.")
