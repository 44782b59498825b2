"""A computed number, held as the decimal digits that are promised."""

from __future__ import annotations

import numbers
from decimal import Decimal
from fractions import Fraction
from functools import total_ordering
from typing import Any

import attrs


@total_ordering
@attrs.frozen(eq=False, repr=False)
class Value:
    """A number that is within one unit of its last digit.

    `str()` gives every digit, `float()` the nearest float, and `.mpf` an ordinary mpmath number.
    """

    text: str
    enclosure: tuple[str, str] | None = None
    """Two decimals that are proved to enclose the number; None for an estimate."""

    @classmethod
    def from_digits(cls, significand: int, exponent: int) -> Value:
        """significand × 10^exponent, keeping every digit of the significand."""
        digits = str(abs(significand))
        leading = exponent + len(digits) - 1
        if exponent > 0 or leading < -5:
            text = f"{digits[0]}.{digits[1:]}".rstrip(".") + f"e{leading:+d}"
        else:
            text = f"{Decimal(f'{digits}e{exponent}'):f}"
        return cls("-" * (significand < 0) + text)

    @property
    def mpf(self) -> Any:
        """An `mpmath.mpf` with all the digits, whatever mpmath's own precision is."""
        return _to_mpf(self.text, "n")

    @property
    def interval(self) -> tuple[Any, Any] | None:
        """The enclosure as two `mpmath.mpf`s, rounded outwards."""
        if self.enclosure is None:
            return None
        low, high = self.enclosure
        return _to_mpf(low, "f"), _to_mpf(high, "c")

    @property
    def decimal(self) -> Decimal:
        return Decimal(self.text)

    def __str__(self) -> str:
        return self.text

    __repr__ = __str__

    def __float__(self) -> float:
        return float(self.text)

    def __bool__(self) -> bool:
        return self.text != "0"

    def __format__(self, spec: str) -> str:
        return format(self.decimal, spec) if spec and self.decimal.is_finite() else self.text

    def __hash__(self) -> int:
        return hash(self.decimal)

    def __eq__(self, other: object) -> bool:
        comparable = _comparable(other)
        return NotImplemented if comparable is None else self.decimal == comparable

    def __lt__(self, other: object) -> bool:
        comparable = _comparable(other)
        return NotImplemented if comparable is None else self.decimal < comparable


def _to_mpf(text: str, rounding: str) -> Any:
    from mpmath import libmp, mp

    bits = 4 * len(text) + 53
    if rounding == "n" or text == "inf":
        return mp.make_mpf(libmp.from_str(text, bits, "n"))
    # mpmath's own reader does not keep to the direction at large exponents.
    return mp.make_mpf(libmp.from_rational(*Decimal(text).as_integer_ratio(), bits, rounding))


def _comparable(other: object) -> Decimal | Fraction | None:
    if isinstance(other, Decimal | Fraction):
        return other
    # Through str, so that a float means the decimal that it prints as, here as everywhere.
    return Decimal(str(other)) if isinstance(other, Value | numbers.Real) else None


ZERO = Value("0")
ONE = Value("1")
INFINITY = Value("inf")
