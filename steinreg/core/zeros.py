"""The exact points at which a user's formula may have a kink, a pole or a zero, where algebra finds them."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import zip_longest

from steinreg.core.errors import InputError
from steinreg.core.expression import Exact, Expression, apply, combine, free_names, within_limits

_HIGHEST_DEGREE = 8


def singular_points(formula: Exact) -> Iterator[Exact]:
    """For a formula whose one free name is its variable. A point that is not singular does no harm."""
    yield from _solutions(formula, Fraction(0))
    yield from _inner_singular_points(formula)


def _inner_singular_points(part: Exact) -> Iterator[Exact]:
    if not free_names(part) or part.operation == "name":
        return
    match part.operation, *part.operands:
        case ("abs" | "sqrt" | "log", inner) | ("/", _, inner):
            yield from _solutions(inner, Fraction(0))
        case "**", base, exponent if not _is_count(exponent):
            yield from _solutions(base, Fraction(0))
    for operand in part.operands:
        yield from _inner_singular_points(operand)


def _is_count(number: Exact) -> bool:
    return not isinstance(number, Expression) and number.denominator == 1 and number >= 0


def _solutions(part: Exact, target: Exact) -> list[Exact]:
    """Where part = target."""
    if not free_names(part):
        return []
    if part.operation == "name":
        return [target]
    try:
        undone = [(inner, within_limits(value)) for inner, value in _undone(part, target)]
    except InputError:  # The solution is not real, or is out of range.
        return []
    if undone:
        return [x for inner, value in undone for x in _solutions(inner, value)]
    coefficients = _polynomial(part)
    return [] if coefficients is None else _roots([coefficients[0] - target, *coefficients[1:]])


def _undone(part: Expression, target: Exact) -> list[tuple[Exact, Exact]]:
    """The equation with its outermost operation undone, as pairs of an operand and the value it must have."""
    match part.operation, *part.operands:
        case "neg", inner:
            return [(inner, -target)]
        case "abs", inner if target >= 0:
            return [(inner, target), (inner, -target)] if target else [(inner, target)]
        case "sqrt", inner if target >= 0:
            return [(inner, target * target)]
        case "exp", inner if target > 0:
            return [(inner, apply("log", target))]
        case "log", inner:
            return [(inner, apply("exp", target))]
        case "*", left, right if not target:
            return [(left, target), (right, target)]
        case "/", left, _ if not target:
            return [(left, target)]
        case "**", base, _ if not target:
            return [(base, target)]
        case operation, left, right if not free_names(right):
            if operation == "**":
                return [(left, root) for root in _real_roots(target, right)]
            return [(left, combine({"+": "-", "-": "+", "*": "/", "/": "*"}[operation], target, right))]
        case operation, left, right if not free_names(left):
            if operation == "**":
                return [(right, apply("log", target) / apply("log", left))]
            if operation in "-/":
                return [(right, combine(operation, left, target))]
            return [(right, combine("-" if operation == "+" else "/", target, left))]
    return []


def _real_roots(value: Exact, degree: Exact) -> list[Exact]:
    root = combine("**", abs(value), combine("/", 1, degree))
    parity = degree % 2 if _is_count(abs(degree)) else None
    if value < 0:
        return [-root] if parity == 1 else []
    return [root, -root] if parity == 0 else [root]


def _polynomial(part: Exact) -> list[Exact] | None:
    """The coefficients from the constant up, if the part is a polynomial of modest degree."""
    if not free_names(part):
        return [part]
    if part.operation == "name":
        return [Fraction(0), Fraction(1)]
    operands = [found for operand in part.operands if (found := _polynomial(operand)) is not None]
    match part.operation, *operands:
        case "neg", inner:
            return [-c for c in inner]
        case "+" | "-", left, right:
            return [combine(part.operation, a, b) for a, b in zip_longest(left, right, fillvalue=Fraction(0))]
        case "*", left, right if len(left) + len(right) - 2 <= _HIGHEST_DEGREE:
            return _times(left, right)
        case "/", left, [divisor]:
            return [combine("/", c, divisor) for c in left]
        case "**", base, [power] if _is_count(power) and (len(base) - 1) * power <= _HIGHEST_DEGREE:
            product: list[Exact] = [Fraction(1)]
            for _ in range(int(power)):
                product = _times(product, base)
            return product
    return None


def _times(left: list[Exact], right: list[Exact]) -> list[Exact]:
    product: list[Exact] = [Fraction(0)] * (len(left) + len(right) - 1)
    for i, a in enumerate(left):
        for j, b in enumerate(right):
            if a and b:
                product[i + j] += a * b
    return product


def _roots(coefficients: list[Exact]) -> list[Exact]:
    """The real roots of a polynomial that is a power of x times a quadratic in x or in x²."""
    while coefficients and not coefficients[-1]:
        coefficients = coefficients[:-1]
    match coefficients:
        case [] | [_]:
            return []
        case [constant, *rest] if not constant:
            return [Fraction(0), *_roots(rest)]
        case [c, b]:
            return [-c / b]
        case [c, b, a]:
            discriminant = b * b - 4 * a * c
            if b * b <= 4 * a * c:
                return [-b / (2 * a)] if b * b == 4 * a * c else []
            return [(sign * apply("sqrt", discriminant) - b) / (2 * a) for sign in (-1, 1)]
    if any(coefficients[1::2]):
        return []
    squares = (square for square in _roots(coefficients[::2]) if square > 0)
    return [sign * apply("sqrt", square) for square in squares for sign in (-1, 1)]
