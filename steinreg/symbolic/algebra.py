"""SymPy kept on a short rein: only steps whose cost is known beforehand, so that none can hang."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from itertools import chain, count, islice
from typing import Any, TypeAlias

import sympy

from steinreg.core.errors import NotApplicable
from steinreg.core.expression import Exact, Expression, own_digits
from steinreg.core.family import Family, Number
from steinreg.symbolic.arithmetic import Symbolic

Expr: TypeAlias = Any

_SMALL = 12
"""SymPy works out factorials and powers of numbers at sight, so larger ones hide behind symbols."""
_WORKED_OUT = 20
_MOST_NUMBERS = 60
_MOST_DIGITS = 100
_MOST_DEGREE = 24
_MOST_TERMS = 600


class Algebra(Symbolic):
    """The symbols of one question."""

    def __init__(self, families: Iterable[Family]) -> None:
        numbers = list(islice(chain.from_iterable(f.numbers() for f in families), _MOST_NUMBERS + 1))
        if len(numbers) > _MOST_NUMBERS or any(map(_is_unwieldy, numbers)):
            raise NotApplicable("no closed form: the parameters are too many or too large")
        taken = {name for number in numbers if isinstance(number, Expression) for name in number.free}
        names = chain("xyz", (f"x{k}" for k in count()))
        self.x = self.symbol(next(name for name in names if name not in taken))
        self._hidden: dict[Fraction, Expr] = {}

    def number(self, value: object) -> Number:
        if isinstance(value, int | Fraction) and max(abs(value.numerator), value.denominator) > _SMALL:
            hidden: Expr = self._hidden.setdefault(abs(Fraction(value)), sympy.Dummy(positive=True))
            return hidden if value > 0 else -hidden
        return super().number(value)

    def exp(self, x: Number) -> Number:
        return exponential(self.number(x))

    def expm1(self, x: Number) -> Number:
        return self.exp(x) - 1

    def revealed(self, expression: Expr) -> Expr:
        """With the hidden numbers back. Those that would make something enormous are left unevaluated."""
        numbers = {symbol: sympy.Rational(value) for value, symbol in self._hidden.items()}

        def reveal(part: Expr) -> Expr:
            if not part.free_symbols & numbers.keys():
                return part
            if part.is_Symbol:
                return numbers[part]
            parts = list(map(reveal, part.args))
            if part.is_Pow:
                return sympy.Pow(parts[0], _inert(parts[1]))
            harmless = not part.is_Function or part.func in (
                sympy.Abs,
                sympy.sign,
                sympy.log,
                sympy.Piecewise,
            )
            return part.func(*(parts if harmless else map(_inert, parts)))

        return reveal(sympy.sympify(expression, strict=True))

    def simple(self, expression: Expr) -> Expr:
        """Revealed, and factored if that is shorter."""
        revealed = self.revealed(expression)
        return min(map(without_minus, (revealed, factored(revealed))), key=sympy.count_ops)

    def public(self, expression: Expr) -> Expr:
        """In symbols without assumptions, which equal the user's own `Symbol("a")`."""
        if expression is None:
            return None
        return expression.xreplace({s: sympy.Symbol(s.name) for s in expression.free_symbols})


class _Inert(sympy.UnevaluatedExpr):  # type: ignore[misc]
    is_commutative = True


def _inert(part: Expr) -> Expr:
    large = part.is_Rational and max(abs(part.p), part.q) > _WORKED_OUT
    return _Inert(part) if large else part


def without_minus(product: Expr) -> Expr:
    """−p·(x − n) as p·(n − x)."""
    factors = list(sympy.Mul.make_args(product))
    for i, factor in enumerate(factors if factors[0].could_extract_minus_sign() else []):
        if i and factor.is_Add and any(term.could_extract_minus_sign() for term in factor.args):
            return sympy.Mul(-factors[0], *factors[1:i], -factor, *factors[i + 1 :])
    return product


def _is_unwieldy(number: Exact) -> bool:
    return _degree(number) > _MOST_DEGREE or own_digits(number) > _MOST_DIGITS


def _degree(number: Exact) -> float:
    if not isinstance(number, Expression):
        return 0
    if number.operation == "**" and isinstance(exponent := number.operands[1], Fraction):
        return max(_degree(number.operands[0]), 1) * min(abs(exponent.numerator), 10**6)
    return max(sum(map(_degree, number.operands)), 1)


def factored(expression: Expr) -> Expr:
    """As a product, if multiplying it out is affordable. Whatever is not rational is carried along whole."""
    opaque: dict[Expr, Expr] = defaultdict(sympy.Dummy)

    def rational(part: Expr) -> Expr:
        if part.is_Add or part.is_Mul:
            return part.func(*map(rational, part.args))
        if part.is_Pow and part.exp.is_Integer:
            return rational(part.base) ** part.exp
        return part if part.is_Symbol or part.is_Rational else opaque[part]

    plain = rational(expression)
    if not is_affordable(plain):
        return expression
    return sympy.factor(plain).xreplace({symbol: part for part, symbol in opaque.items()})


def is_affordable(expression: Expr) -> bool:
    """Whether its numerator and denominator stay small when they are multiplied out."""
    sizes = [_size(part) for part in expression.as_numer_denom()]
    return all(
        degree <= _MOST_DEGREE
        and min(terms, math.comb(degree + len(expression.atoms(sympy.Symbol)), degree)) <= _MOST_TERMS
        for terms, degree in sizes
    )


def _size(polynomial: Expr) -> tuple[int, int]:
    """Bounds on the number of terms and on the degree."""
    if polynomial.is_Pow and polynomial.exp.is_Integer:
        (terms, degree), power = _size(polynomial.base), min(abs(int(polynomial.exp)), 2 * _MOST_DEGREE)
        return math.comb(terms + power - 1, power), degree * power
    if not (polynomial.is_Add or polynomial.is_Mul):
        return 1, int(not polynomial.is_Rational)
    counts, degrees = zip(*map(_size, polynomial.args), strict=True)
    return (sum(counts), max(degrees)) if polynomial.is_Add else (math.prod(counts), sum(degrees))


def exponential(log: Expr) -> Expr:
    """exp of a sum of logarithms, as the product of powers that it came from."""
    powers: dict[Expr, Expr] = defaultdict(int)

    def gather(part: Expr, power: Expr) -> None:
        holders = [f for f in sympy.Mul.make_args(part) if f.has(sympy.log)]
        if part.is_Add and holders:
            for term in part.args:
                gather(term, power)
        elif isinstance(part, sympy.log):
            powers[part.args[0]] += power
        elif part.is_Mul and len(holders) == 1 and (holders[0].is_Add or isinstance(holders[0], sympy.log)):
            gather(holders[0], power * sympy.Mul(*(f for f in part.args if f is not holders[0])))
        else:
            powers[sympy.E] += part * power

    gather(log, sympy.S.One)
    return sympy.Mul(*(base ** min(p, factored(p), key=sympy.count_ops) for base, p in powers.items()))


def alternatives(end: Expr) -> list[Expr]:
    """What an end of a support may be, if it is the greatest or least of several things."""
    return list(end.args) if isinstance(end, sympy.Max | sympy.Min) else [end]
