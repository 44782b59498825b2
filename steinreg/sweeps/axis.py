"""The values that one free parameter takes: a list, or a range such as `10..1000:7:log`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from decimal import Context, Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

import attrs

from steinreg.core.arguments import checked
from steinreg.core.errors import InputError, shorten
from steinreg.core.expression import Exact, log_magnitude, own_digits, rational, spell
from steinreg.core.limits import MAX_ROWS
from steinreg.core.parameters import REAL, Range

_COUNT = Range(2, closed_low=True, whole=True)
_LINEAR_STEPS = 10
_ALL_WHOLE_NUMBERS = 20
_FLOAT_DIGITS = 17


@attrs.frozen
class Spaced:
    """Evenly spaced values, made one at a time. Inner ones are short decimals, so a table shows them exactly."""

    first: Exact
    last: Exact
    count: int
    logarithmic: bool
    whole: bool

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Exact]:
        low, high = sorted(map(rational, (self.first, self.last)))
        steps = self.count - 1
        inner = range(1, steps) if self.first < self.last else range(steps - 1, 0, -1)
        step = (high - low) / steps
        working = Context(prec=own_digits(max(abs(low), abs(high)) // step) + 20)
        growth = working.ln(decimal_of(high / low, working.prec)) if self.logarithmic else Decimal(0)
        yield self.first
        for i in inner:
            if self.logarithmic:
                x = low * Fraction(working.exp(working.divide(working.multiply(growth, i), steps)))
                unit = power_of_ten(min(x * Fraction(growth) / steps, x) / 30)
            else:
                x, unit = low + i * step, power_of_ten(step / 1000)
            if self.whole:
                # Where a logarithmic range is denser than the whole numbers, it takes each of them in turn.
                unit = max(unit, Fraction(1)) if self.logarithmic else Fraction(1)
                yield max(math.floor(x / unit + Fraction(1, 2)) * unit, low + i)
            else:
                yield round(x / unit) * unit
        yield self.last


Axis = Spaced | list[Exact]


def axis_of(name: str, given: Any, whole: bool) -> Axis:
    """From one number, several, or text: `1,2,5`, or `FIRST..LAST` with an optional `:COUNT` and `:log`."""
    if isinstance(given, str) and (".." in given or ":" in given):
        return _parse_range(name, given, whole)
    if isinstance(given, str):
        given = given.split(",")
    elif not isinstance(given, Iterable) or getattr(given, "ndim", 1) == 0:
        given = [given]
    if isinstance(given, range) and given[1:]:
        count = (given[-1] - given[0]) // given.step + 1
        return spaced(Fraction(given[0]), Fraction(given[-1]), count, logarithmic=False, whole=True)
    values = list(islice(given, MAX_ROWS + 1))
    check_size(len(values))
    if not values:
        raise InputError(f"There are no values for {name}.")
    return [_value(name, value) for value in values]


def _parse_range(name: str, text: str, whole: bool) -> Axis:
    ends, *options = (part.strip() for part in text.split(":"))
    counts = [option for option in options if option.lower() not in ("log", "linear")]
    if len(counts) > 1 or ends.count("..") != 1 or "..." in ends or any(map(str.isalpha, counts)):
        raise InputError(
            f"Cannot read the range {shorten(text)!r}. Write it like 10..1000 or 10..1000:7:log."
        )
    first, last = (_value(name, end) for end in ends.split(".."))
    logarithmic = "log" in map(str.lower, options)
    if logarithmic and min(first, last) <= 0:
        raise InputError(f"A logarithmic range needs positive ends, not {shorten(ends)}.")
    count = int(checked(counts[0], _COUNT, "The number of points")) if counts else None
    return spaced(first, last, count, logarithmic=logarithmic, whole=whole)


def spaced(first: Exact, last: Exact, count: int | None, *, logarithmic: bool, whole: bool) -> Axis:
    if first == last:
        return [first]
    whole = whole and all(getattr(end, "denominator", None) == 1 for end in (first, last))
    if count is None and logarithmic:
        count = min(max(round(3 * abs(log_magnitude(last / first)) / math.log(10)), 6), 30) + 1
    elif count is None:
        count = 1 + (
            _ALL_WHOLE_NUMBERS if whole and abs(last - first) <= _ALL_WHOLE_NUMBERS else _LINEAR_STEPS
        )
    count = min(count, int(abs(last - first)) + 1) if whole else count
    check_size(count)
    return Spaced(first, last, count, logarithmic, whole)


def check_size(points: int) -> None:
    if points > MAX_ROWS:
        raise InputError(f"A sweep may have at most {MAX_ROWS:,} points.")


def _value(name: str, given: object) -> Exact:
    return checked(given, REAL, f"A value of {name}")


def power_of_ten(x: Fraction) -> Fraction:
    """The greatest one that is at most |x|."""
    power: Fraction = Fraction(10) ** round(log_magnitude(x) / math.log(10))
    return power if power <= abs(x) else power / 10


def decimal_of(x: Exact, digits: int) -> Decimal:
    return Context(prec=digits).divide(*rational(x).as_integer_ratio())


def decimal_text(x: Exact) -> str:
    """A number as other programs read it: exactly if it is a decimal, and otherwise as a float would hold it."""
    if not isinstance(x, Fraction) or pow(10, x.denominator.bit_length(), x.denominator):
        return f"{decimal_of(x, _FLOAT_DIGITS):g}"
    return str(x.numerator) if x.denominator == 1 and abs(x.numerator) < 2**63 else spell(x)
