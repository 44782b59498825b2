"""What can be read off a term exactly: its value at an exact point, and where it is not smooth."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce, wraps
from itertools import product, zip_longest
from typing import Any, TypeVar

import attrs

from steinreg.calculus.terms import Term, X, constant
from steinreg.core.errors import InputError
from steinreg.core.expression import OPERATORS, PI, Exact, apply, combine, own_digits, spell, within_limits
from steinreg.core.support import plain

T = TypeVar("T")
Polynomial = tuple[Exact, ...]
"""Coefficients, from the constant up."""

_MOST_PIECES = 32
_MOST_DEGREE = 2
_SINGULAR_AT_ZERO = {"sqrt": 0, "log": 0, "power": 0, "/": 1}
"""Operations that are not smooth where this operand vanishes."""


@attrs.frozen(eq=False)
class Outline:
    breaks: frozenset[Exact] = frozenset()
    """Points where the function may have a kink, a jump or a pole."""
    switches: tuple[Term, ...] = ()
    """Functions that change sign at its other breaks, which have no exact form."""
    smooth: bool = True
    """Whether its sum over a long run of a lattice, between breaks, is close to its integral."""
    own_digits: int = 0
    most_digits: float = math.inf
    limited_by: str = ""
    """The clause that says why no more digits can be had."""
    noisy: bool = False
    """Whether its values have an error that no working precision removes."""

    def __or__(self, other: Outline) -> Outline:
        weaker = min(self, other, key=lambda each: each.most_digits)
        return Outline(
            self.breaks | other.breaks,
            tuple({id(switch): switch for switch in self.switches + other.switches}.values()),
            self.smooth and other.smooth,
            max(self.own_digits, other.own_digits),
            weaker.most_digits,
            weaker.limited_by,
            self.noisy or other.noisy,
        )


def _once_per_term(function: Callable[[Term], T]) -> Callable[[Term], T]:
    @wraps(function)
    def remembering(term: Term) -> Any:
        if function not in term.kept:
            term.kept[function] = function(term)
        return term.kept[function]

    return remembering


@_once_per_term
def outline(term: Term) -> Outline:
    operation, operands = term.operation, term.operands
    if operation == "constant":
        return _constant_outline(term)
    inner = reduce(Outline.__or__, map(outline, operands), Outline())
    if operation in ("leaf", "opaque"):
        return inner | term.detail.outline  # type: ignore[no-any-return]
    if operation == "shift":
        breaks = frozenset(plain(point - term.detail) for point in inner.breaks)
        return attrs.evolve(
            inner, breaks=breaks, switches=tuple(switch.shifted(term.detail) for switch in inner.switches)
        )
    if operation == "floor":
        return inner | Outline(switches=(Term("sin", (constant(PI) * operands[0],)),), smooth=False)
    if operation == "choose":
        return inner | outline_of_sign(operands[0])
    if operation in _SINGULAR_AT_ZERO or (operation == "whole_power" and term.detail < 0):
        return inner | Outline(_roots(operands[_SINGULAR_AT_ZERO.get(operation, 0)]) or frozenset())
    # A wave can beat against a lattice: cos(2πx) sums to anything but its integral.
    return attrs.evolve(inner, smooth=False) if operation in ("sin", "cos") else inner


@_once_per_term
def outline_of_sign(switch: Term) -> Outline:
    """Its breaks and switches hold every point where the sign of the term may change."""
    roots = _roots(switch)
    return outline(switch) | (Outline(switches=(switch,), smooth=False) if roots is None else Outline(roots))


def _constant_outline(term: Term) -> Outline:
    if type(term.detail) is float:
        return Outline()
    if term.rounded_to is None:
        return Outline(own_digits=own_digits(term.detail))
    shown = spell(term.detail) if term.rounded_to < 17 else f"{float(term.detail)}…"
    reason = f"it holds the rounded number {shown[:24]}; write that exactly, as with Fraction(1, 3)"
    return Outline(own_digits=own_digits(term.detail), most_digits=term.rounded_to, limited_by=reason)


def _roots(term: Term) -> frozenset[Exact] | None:
    """Every point where a piecewise polynomial may vanish, and perhaps more; None for other terms."""
    found = pieces(term)
    return None if found is None else frozenset(plain(x) for piece in found for x in _solve(*piece))


def _solve(c: Exact, b: Exact = 0, a: Exact = 0) -> list[Exact]:
    if not a:
        return [-c / b] if b else []
    middle = -b / (2 * a)
    square = middle * middle - c / a
    if square <= 0:
        return [] if square else [middle]
    return [middle - apply("sqrt", square), middle + apply("sqrt", square)]


@_once_per_term
def pieces(term: Term) -> list[Polynomial] | None:
    """Polynomials of low degree such that the term equals one of them at every point, if there are such."""
    if term is X:
        return [(Fraction(0), Fraction(1))]
    if term.operation in ("leaf", "opaque"):
        return None
    parts = [pieces(operand) for operand in term.operands[term.operation == "choose" :]]
    if any(part is None for part in parts) or math.prod(len(part or ()) for part in parts) > _MOST_PIECES:
        return None
    choices: Iterable[Any] = product(*parts)  # type: ignore[arg-type]
    found: list[Any] = [
        p for c in choices for p in (c if term.operation == "choose" else [_polynomial(term, *c)])
    ]
    if any(piece is None or len(piece) > _MOST_DEGREE + 1 for piece in found):
        return None
    return list(dict.fromkeys(found))


def _polynomial(term: Term, *operands: Polynomial) -> Polynomial | None:
    """The term's own operation on polynomials."""
    operation = term.operation
    if operation in ("+", "-"):
        return _trimmed(OPERATORS[operation](*pair) for pair in zip_longest(*operands, fillvalue=0))
    if operation == "neg":
        return _times(operands[0], (-1,))
    if operation == "*":
        return _times(*operands)
    if operation == "/" and len(operands[1]) == 1 and operands[1][0]:
        return _times(operands[0], (1 / operands[1][0],))
    if operation == "whole_power" and term.detail in (1, 2):
        return _times(operands[0], operands[0]) if term.detail == 2 else operands[0]
    if operation == "slope":
        return _trimmed(k * c for k, c in enumerate(operands[0]) if k)
    if operation == "shift":
        c, b, a, by = *(*operands[0], 0, 0)[:3], term.detail
        return _trimmed((c + (b + a * by) * by, b + 2 * a * by, a))
    if all(len(operand) == 1 for operand in operands):
        value = _operate(term, [operand[0] for operand in operands])
        return None if value is None else (value,)
    return None


def _times(left: Polynomial, right: Polynomial) -> Polynomial:
    total: list[Exact] = [0] * (len(left) + len(right) - 1)
    for (i, a), (j, b) in product(enumerate(left), enumerate(right)):
        total[i + j] += a * b if a and b else 0
    return _trimmed(total)


def _trimmed(coefficients: Iterable[Exact]) -> Polynomial:
    kept = [Fraction(c) if isinstance(c, int) else c for c in coefficients]
    while kept and not kept[-1]:
        kept.pop()
    return tuple(kept) or (Fraction(0),)


def exact_value(term: Term, x: Exact, known: dict[int, Exact | None] | None = None) -> Exact | None:
    """The value at an exact point; None if it has no exact form there."""
    known = {} if known is None else known
    if id(term) not in known:
        known[id(term)] = _exact_value(term, x, known)
    return known[id(term)]


def _exact_value(term: Term, x: Exact, known: dict[int, Exact | None]) -> Exact | None:
    if term is X:
        return Fraction(x) if isinstance(x, int) else x
    if term.operation == "shift":
        return exact_value(term.operands[0], x + term.detail)
    if term.operation == "choose":
        switch = exact_value(term.operands[0], x, known)
        return None if switch is None else exact_value(term.operands[2 + sign(switch)], x, known)
    if term.operation in ("leaf", "opaque", "slope"):
        return None
    operands = [exact_value(operand, x, known) for operand in term.operands]
    return None if any(operand is None for operand in operands) else _operate(term, operands)


def _operate(term: Term, operands: list[Exact]) -> Exact | None:
    operation = term.operation
    try:
        if operation == "constant":
            return None if type(term.detail) is float else term.detail
        # Irrational numbers are compared to a relative tolerance, which their difference would not have.
        if operation in ("+", "-") and operands[0] == (operands[1] if operation == "-" else -operands[1]):
            return Fraction(0)
        if operation in OPERATORS:
            return combine(operation, *operands)
        if operation in ("power", "whole_power"):
            return within_limits(combine("**", *(*operands, term.detail)[:2]))
        if operation in ("sqrt", "exp", "log"):
            return within_limits(apply(operation, operands[0]))
    except InputError:
        return None
    if operation == "floor":
        return Fraction(math.floor(operands[0]))
    return -operands[0] if operation == "neg" else None


def sign(value: Exact) -> int:
    return int(value > 0) - int(value < 0)
