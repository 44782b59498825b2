"""The values of the free parameters that some inequalities allow, and the signs that follow from them."""

from __future__ import annotations

from collections.abc import Iterable

import sympy

from steinreg.core.errors import NotApplicable
from steinreg.symbolic.algebra import Expr, factored, is_affordable, without_minus

_MOST_OPERATIONS = 40
"""A larger inequality is only remembered: building it in would swell every later expression."""

Fact = tuple[Expr, bool]
"""An expression that is positive, or only non-negative if the flag for "strictly" is off."""


class Region:
    """An inequality that is linear in some symbol is built into a change of variables, to ones that are only
    known to be positive. Signs can then be read off coefficients, with no solver.

    Signs are those inside the region: on its boundary a positive quantity may be 0.
    """

    def __init__(self, facts: Iterable[Fact] = ()) -> None:
        self.facts: list[Fact] = []
        self._chart: dict[Expr, Expr] = {}
        for fact, strictly in facts:
            self.require(fact, "the conditions on the parameters contradict each other", strictly=strictly)

    def sign(self, expression: Expr) -> int | None:
        """1, −1 or 0 if that is the sign throughout; None if it is not known to be."""
        known, unknown = self._split(expression)
        return known if unknown == 1 or not known else None

    def size(self, expression: Expr) -> Expr:
        """The absolute value, with bars only around the factors that need them."""
        known, unknown = self._split(expression)
        return without_minus(factored(expression * known / unknown)) * sympy.Abs(unknown)

    def require(self, expression: Expr, otherwise: str, *, strictly: bool = False) -> None:
        """Narrow the region to where the expression is positive. If that is nowhere, give the reason."""
        known, unknown = self._split(expression)
        if not known or unknown == 1:
            if known < strictly:
                raise NotApplicable(otherwise)
            return
        top, bottom = unknown.as_numer_denom()
        self.facts.append((fact := known * top * bottom, strictly))
        self._build_in(fact)

    def conditions(self) -> tuple[Expr, ...]:
        """The inequalities that the others do not imply, the earliest being dropped first."""
        kept = list(self.facts)
        for fact in self.facts:
            others = [other for other in kept if other is not fact]
            if Region(reversed(others)).sign(fact[0]) == 1:
                kept = others
        return tuple(_inequality(*fact) for fact in kept)

    def _split(self, expression: Expr) -> tuple[int, Expr]:
        """The sign of the factors whose sign is known, and the product of the others."""
        known, unknown = 1, sympy.S.One
        for factor in sympy.Mul.make_args(factored(sympy.sympify(expression, strict=True))):
            base, power = factor.as_base_exp()
            if power.is_even or not power.is_Integer:
                continue
            if (sign := self._sign_of_factor(base)) is None:
                unknown *= base ** sympy.sign(power)
            else:
                known *= sign
        return known, unknown

    def _sign_of_factor(self, factor: Expr) -> int | None:
        if factor == 0:
            return 0
        for sign in (1, -1):
            if any(sympy.expand(sign * factor - fact) == 0 for fact, _ in self.facts):
                return sign
        return _plain_sign(factor.xreplace(self._chart))

    def _build_in(self, fact: Expr) -> None:
        for symbol in fact.free_symbols:
            self._chart.setdefault(symbol, symbol)
        top, bottom = factored(fact.xreplace(self._chart)).as_numer_denom()
        if (
            not (sign := _plain_sign(bottom))
            or not is_affordable(top)
            or sympy.count_ops(top) > _MOST_OPERATIONS
        ):
            return
        for symbol in sorted(
            top.free_symbols, key=lambda s: (bool(s.is_positive), sympy.default_sort_key(s))
        ):
            polynomial = (top * sign).as_poly(symbol)
            if polynomial is None or polynomial.degree() != 1:
                continue
            if (solved := _solved(symbol, *polynomial.all_coeffs())) is not None:
                self._chart = {
                    name: factored(x.xreplace({symbol: solved})) for name, x in self._chart.items()
                }
                return


def _solved(symbol: Expr, slope: Expr, rest: Expr) -> Expr | None:
    """The symbol in terms of a new positive one, which makes slope·symbol + rest positive and no more."""
    new, rising = sympy.Dummy(positive=True), _plain_sign(slope)
    if rising and (not symbol.is_positive or (rising == 1 and _plain_sign(rest) == -1)):
        return (new - rest) / slope
    if rising == -1 and _plain_sign(rest) == 1:
        return -rest / slope / (1 + new)
    return None


def _plain_sign(expression: Expr) -> int | None:
    """The sign, if in each factor all the terms have the same."""
    sign = 1
    for factor in sympy.Mul.make_args(factored(expression)):
        base, power = factor.as_base_exp() if factor.is_Pow else (factor, sympy.S.One)
        terms = [base] if base.is_number else sympy.Add.make_args(base)
        if all(term.is_extended_nonpositive for term in terms):
            sign *= 0 if base == 0 else 1 if power.is_even else -1
        elif not (power.is_even or all(term.is_extended_nonnegative for term in terms)):
            return None
    return sign


def _inequality(fact: Expr, strictly: bool) -> Expr:
    terms = sympy.Add.make_args(fact)
    lesser = -sympy.Add(*(term for term in terms if term.could_extract_minus_sign()))
    greater = fact + lesser
    if greater.is_number:
        return (sympy.Lt if strictly else sympy.Le)(lesser, greater, evaluate=False)
    return (sympy.Gt if strictly else sympy.Ge)(greater, lesser, evaluate=False)
