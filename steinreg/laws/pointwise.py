"""Evaluating a function of a law at a user's x: one exact number, or an array."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from steinreg.arithmetic.doubled import doubled_arithmetic
from steinreg.arithmetic.numeric import Floats, Numeric
from steinreg.core.errors import InputError, Unresolved, shorten
from steinreg.core.exact import to_exact
from steinreg.core.expression import Exact, free_names, is_infinite, needs_value, own_digits
from steinreg.core.family import Number
from steinreg.core.limits import checked_digits
from steinreg.core.support import Span
from steinreg.core.value import Value
from steinreg.laws.law import Law
from steinreg.numerics.accuracy import (
    FLOAT64_DIGITS,
    FLOAT_DIGITS,
    FLOATS,
    Divergent,
    float_digits_stand,
    settle,
    working,
)
from steinreg.numerics.limits import approach, limit_along
from steinreg.numerics.points import EVERYWHERE, Integrand, Points

_BLOCK = 1 << 16
_WORTH_DOUBLING = 20

Limits = tuple[float, float] | None
"""The values at −∞ and at +∞, if they are known."""


def is_array(x: object) -> bool:
    return isinstance(x, list | tuple | range) or bool(getattr(x, "shape", ()))


def at_points(
    law: Law,
    f: Integrand,
    x: object,
    digits: int,
    at_infinity: Limits,
    f_digits: int = 0,
    *,
    monotone: bool = False,
) -> Any:
    """f at a number, as a `Value`; or at an array, as floats that are each good to `digits` digits.

    An x at which the law has an atom is handed to f as a lattice point. `f_digits` is how many digits
    f's own constants take to write down.
    """

    def at_one(x: object, digits: int) -> Value:
        return _at_point(law, f, to_exact(x), checked_digits(digits), at_infinity, f_digits)

    if not is_array(x):
        return at_one(x, digits)
    return over_array(x, digits, partial(in_floats, law, f), at_one, monotone=monotone)


def over_array(
    x: object,
    digits: int,
    quickly: Callable[[Floats, int], Floats],
    at_one: Callable[[object, int], Value],
    *,
    monotone: bool = False,
) -> Floats:
    """`quickly` in blocks, and then `at_one` wherever that left NaN."""
    digits = checked_digits(digits)
    try:
        given = np.asarray(x)
    except ValueError:
        raise InputError(f"Expected an array of numbers, not {shorten(repr(x))}.") from None
    flat, is_plain = given.reshape(-1), given.dtype == np.float64 or given.dtype.kind in "iu"
    result = np.full(flat.shape, math.nan)
    for start in range(0, len(flat) if is_plain and digits <= FLOAT_DIGITS else 0, _BLOCK):
        result[start : start + _BLOCK] = quickly(flat[start : start + _BLOCK].astype(float), digits)
    left = np.isnan(result)
    rest, copies = np.unique(flat[left], return_inverse=True) if is_plain else (flat[left], slice(None))
    values = np.full(len(rest), math.nan)
    pending = [(0, len(rest) - 1)] * bool(len(rest))
    while pending:
        low, high = pending.pop()
        for end in (low, high):
            if math.isnan(values[end]):
                values[end] = float(at_one(rest[end], min(digits, FLOAT64_DIGITS)))
        if monotone and is_plain and values[low] == values[high] and values[low] in (0, 1):
            values[low:high] = values[low]
        elif high - low > 1:
            pending += [(low, (low + high) // 2), ((low + high) // 2, high)]
    result[left] = values[copies]
    return result.reshape(given.shape)


def log_density_up_to_edges(law: Law, points: Points) -> Number:
    """At an edge or a break where the formula has no value, as with log x − 1/x at 0, its limit from inside."""
    m, log, x = points.m, law.log_density(points), points.anchor
    if m.vectorised or points.hull.step or x not in law.support.knots or not np.isnan(m.log2(log)):
        return log
    side = next((c.span for c in law.cells if not c.span.step and x in (c.span.low, c.span.high)), None)
    if side is None:
        return log
    y, near = approach(x, side, m)
    logs = near.full(law.log_density(near))
    try:
        return limit_along(y, logs, m)
    except Divergent:
        return m.number(math.inf * m.sign(logs[-1]))


def _at_point(law: Law, f: Integrand, x: Exact, digits: int, at_infinity: Limits, f_digits: int) -> Value:
    if free := free_names(x):
        raise needs_value(sorted(free))
    step = 0 if is_infinite(x) else law.support.step_at(x)

    def compute(m: Numeric) -> Number:
        if is_infinite(x):
            if at_infinity is None:
                raise InputError("The point must be a finite number.")
            return at_infinity[x > 0]
        value = m.number(f(Points.at(x, m, step=step)))
        exact = m.log2_error(value) == -math.inf
        return 1 if exact and m.floats(value) == 1 else value

    def subtlety() -> int:
        return max(law.own_digits(), own_digits(x), f_digits)

    # A mass that is known only to be tiny must not pass for 0.
    return settle(compute, digits, subtlety, is_zero=(lambda: False) if law.censored else None)


def in_floats(law: Law, f: Integrand, x: Floats, digits: int) -> Floats:
    """The values that floats, or else pairs of them, can settle; and NaN for the rest."""
    result = _in_one_arithmetic(law, f, x, digits, FLOATS)
    if (left := np.isnan(result)).sum() > _WORTH_DOUBLING:
        result[left] = _in_one_arithmetic(law, f, x[left], digits, doubled_arithmetic(FLOATS.goal + 8))
    return result


def _in_one_arithmetic(law: Law, f: Integrand, x: Floats, digits: int, m: Numeric) -> Floats:
    support, result = law.support, np.full(x.shape, math.nan)
    whole_numbers = support.on_whole_numbers
    if support.runs and not whole_numbers:
        return result
    usable = abs(x) < (2**53 if whole_numbers else math.inf)
    on_lattice = whole_numbers & (x == np.floor(x))
    for chosen, hull in (
        (usable & on_lattice, Span(-math.inf, math.inf, 1)),
        (usable & ~on_lattice, EVERYWHERE),
    ):
        if chosen.any():
            with working():
                try:
                    # Pairs of floats can tell a float from the decimal that it stands for.
                    places = x[chosen] if m is FLOATS else [to_exact(each) for each in x[chosen].tolist()]
                    points = Points(m, 0, m.array(places), hull)
                    values = points.full(f(points))
                except Unresolved:
                    continue
                outside = (x[chosen] < float(support.low)) | (x[chosen] > float(support.high))
                found = m.floats(values)
                settled = float_digits_stand(values, digits, m) | outside & np.isin(found, (0, -math.inf))
                settled |= (found == 0) & (m.log2_error(values) <= m.log2_error(m.number(0)))
                result[chosen] = np.where(settled, found, math.nan)
    return result
