"""The Stein calculus of one target in one setting, as users meet it."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import attrs
import numpy as np

from steinreg.calculus import factors
from steinreg.calculus.function import SteinFunction, as_term, settled
from steinreg.calculus.membership import Membership, membership
from steinreg.calculus.operators import TermOperators, operators_of
from steinreg.calculus.partition import expectation
from steinreg.calculus.terms import ONE, Term
from steinreg.core.errors import InputError, NotApplicable, shorten
from steinreg.core.exact import to_exact
from steinreg.core.expression import Exact, free_names, is_infinite, needs_value, rational, substitute
from steinreg.core.family import dimension_of
from steinreg.core.limits import DEFAULT_DIGITS, MAX_ROWS, checked_digits
from steinreg.core.registry import Registry
from steinreg.core.setting import Setting
from steinreg.core.value import Value
from steinreg.distances.pair import Pair
from steinreg.laws.distribution import Distribution, distribution
from steinreg.laws.law import Law

_SAMPLE_DIGITS = 9


@attrs.frozen
class SampleResidual:
    """The mean of A(f, g) over a sample, which is near 0 for a sample from the target."""

    value: float
    standard_error: float
    size: int


@attrs.frozen
class Identity:
    """E₂h − E₁h, from its definition and from the two laws' operators."""

    direct: Value
    by_operators: Value


class SteinCalculus:
    """A function may be a callable of one number, a constant, a formula in x, or the result of an operator.

    Where an f may be left out it is the Stein kernel, which gives the standard operator.
    """

    def __init__(self, target: Distribution, setting: str | Setting | None = None) -> None:
        self.target = target
        self._operators = operators_of(target.law, setting)
        self.setting = self._operators.view.setting
        self.shift: Exact = self._operators.shift

    def __repr__(self) -> str:
        return f"stein({str(self.target)!r}, {self.setting.name!r})"

    def _function(self, name: str, term: Term) -> SteinFunction:
        return SteinFunction(self.target.law, term, name)

    def _law(self, other: object) -> Law:
        return distribution(other, registry=self.target.registry).law

    def D(self, f: object) -> SteinFunction:
        return self._function("Df", self._operators.operator(as_term(f)))

    def D_star(self, g: object) -> SteinFunction:
        return self._function("D*g", self._operators.adjoint(as_term(g)))

    def D_inverse(self, h: object, start: object = None) -> SteinFunction:
        """An f with Df = h, summed from `start`: by default the left end of the weight, or the target's, or 0."""
        first = None if start is None else _number(start)
        return self._function("D⁻¹h", self._operators.antiderivative(as_term(h), first))

    def T(self, f: object) -> SteinFunction:
        """The canonical operator D(f·p)/p, which is 0 off the support."""
        return self._function("Tf", self._operators.canonical(as_term(f)))

    def T_inverse(self, h: object) -> SteinFunction:
        """The f in the Stein class with Tf = h − E h."""
        return self._function("T⁻¹h", self._operators.inverse(as_term(h)))

    def A(self, f: object = None, g: object = None) -> Any:
        """The pair operator T(f·g(· + l)). Given only one function, it is the operator on the other."""
        if f is None and g is None:
            raise InputError("The pair operator needs f, g or both.")
        if f is None or g is None:
            return lambda given: self.A(given, g) if f is None else self.A(f, given)
        return self._function("A(f, g)", self._operators.pair(as_term(f), as_term(g)))

    def standard(self, g: object) -> SteinFunction:
        """A(τ, g) = τ·D*g + (mean − x)·g."""
        return self._function("A(τ, g)", self._operators.pair(self._operators.kernel, as_term(g)))

    @property
    def density(self) -> SteinFunction:
        """The density against the setting's measure."""
        return self._function("density", self._operators.density)

    @property
    def score(self) -> SteinFunction:
        """ρ = T1."""
        return self._function("score", self._operators.score)

    @property
    def kernel(self) -> SteinFunction:
        """τ = T⁻¹(mean − x)."""
        return self._function("kernel", self._operators.kernel)

    def solve(self, h: object, f: object = None) -> SteinFunction:
        """The g that solves the Stein equation h − E h = A(f, g)."""
        return self._function(
            "solution", self._operators.solution(as_term(h), _or_kernel(f, self._operators))
        )

    def in_class(self, f: object) -> Membership:
        """True if f is in the Stein class; otherwise false, with the condition that fails."""
        return membership(self._operators, as_term(f))

    def expect(self, h: object, digits: int = DEFAULT_DIGITS) -> Value:
        """E h(X) under the target."""
        return self._expect(self.target.law, as_term(h), digits)

    def _expect(self, law: Law, term: Term, digits: int) -> Value:
        pair = Pair(self.target.law, law)
        cells = law.cells if law is pair.p else [c for c in pair.cells if law.support.covers(c.span)]
        return settled(lambda m: expectation(law, term, m, cells), term, law, digits)

    def residual(self, other: object, g: object = 1, f: object = None, digits: int = DEFAULT_DIGITS) -> Value:
        """E A(f, g)(Y) for Y with another law. It is 0 for every g only if that is the target."""
        operators = self._operators
        return self._expect(self._law(other), operators.pair(_or_kernel(f, operators), as_term(g)), digits)

    def sample_residual(self, sample: object, g: object = 1, f: object = None) -> SampleResidual:
        """The same mean over independent observations, with its standard error."""
        operators = self._operators
        x, copies = np.unique(_observations(sample), return_inverse=True)
        if (outside := self._function("", operators.restricted(ONE))(x) == 0).any():
            raise InputError(f"The sample holds {x[outside][0]}, which is outside the target's support.")
        values = self._function("", operators.pair(_or_kernel(f, operators), as_term(g)))(x, _SAMPLE_DIGITS)
        if not (finite := np.isfinite(values)).all():
            raise InputError(f"A(f, g) is not finite at the observation {x[~finite][0]}.")
        values, size = values[copies], len(copies)
        unit = float(abs(values).max()) or 1.0
        error = float((values / unit).std(ddof=1)) / math.sqrt(size) * unit
        return SampleResidual(float((values / unit).mean()) * unit, error, size)

    def identity(
        self, other: object, h: object, f1: object = None, f2: object = None, digits: int = DEFAULT_DIGITS
    ) -> Identity:
        """E₂h − E₁h = E₂[(f₁ − f₂)·D*g + g·(T₁f₁ − T₂f₂)], where g solves the target's equation for f₁."""
        first, second, test = self._operators, operators_of(self._law(other), self.setting), as_term(h)
        if Pair(first.law, second.law).cells_only_of(second.law):
            raise NotApplicable("the other law has mass outside the target's support")
        left, right = _or_kernel(f1, first), _or_kernel(f2, second)
        g = first.solution(test, left)
        for name, operators, f in (("f₁", first, left), ("f₂·g(· + l)", second, second.product(right, g))):
            if not (verdict := membership(operators, f)):
                raise NotApplicable(f"{name} is {verdict}")
        term = (left - right) * first.adjoint(g) + g * (first.canonical(left) - second.canonical(right))
        direct = settled(
            lambda m: expectation(second.law, test, m) - expectation(first.law, test, m),
            term,
            second.law,
            digits,
        )
        return Identity(direct, self._expect(second.law, term, digits))

    def factor(self, metric: str = "tv", f: object = None, digits: int = DEFAULT_DIGITS) -> Value:
        """The Stein factor κ(f): the supremum of |g| over the solutions for the metric's test functions."""
        operators = self._operators
        return factors.value_factor(operators, _or_kernel(f, operators), metric, checked_digits(digits))

    def slope_factor(self, metric: str = "tv", digits: int = DEFAULT_DIGITS) -> Value:
        """The same for the slope of g, or its steps on a lattice, in the standard equation."""
        return factors.slope_factor(self._operators, metric, checked_digits(digits))

    def c_bound(self, other: object, c: object, metric: str = "tv", digits: int = DEFAULT_DIGITS) -> Value:
        """κ(c)·E_q|T_p c − T_q c|, a bound on the distance to another density if c is in both Stein classes."""
        return self._c_operator(other, metric).at(as_term(c), checked_digits(digits))

    def best_c_bound(
        self,
        other: object,
        c: object,
        between: tuple[object, object],
        metric: str = "tv",
        digits: int = DEFAULT_DIGITS,
    ) -> factors.BestBound:
        """`c_bound` minimised over the parameter of `c(x, alpha)`, or of a formula such as "x**alpha"."""
        return self._c_operator(other, metric).least(_family_of(c), *_range(between), checked_digits(digits))

    def _c_operator(self, other: object, metric: str) -> factors.COperatorBound:
        return factors.COperatorBound(self._operators, operators_of(self._law(other), self.setting), metric)


def stein(target: object, setting: str | Setting | None = None, *, registry: Registry | None = None) -> Any:
    """The Stein operators of a distribution, by default in the standard setting for its kind of support."""
    found = distribution(target, registry=registry)
    family: Any = found.family
    return (
        family.calculus(setting, found.registry)
        if dimension_of(family) > 1
        else SteinCalculus(found, setting)
    )


def _or_kernel(f: object, operators: TermOperators) -> Term:
    return operators.kernel if f is None else as_term(f)


def _number(value: object) -> Exact:
    if free := free_names(exact := to_exact(value)):
        raise needs_value(sorted(free))
    return exact


def _range(between: object) -> tuple[Fraction, Fraction]:
    ends = [_number(end) for end in between] if isinstance(between, tuple | list) else []
    if len(ends) != 2 or any(map(is_infinite, ends)) or not ends[0] < ends[1]:
        raise InputError(f"Expected two finite numbers in increasing order, not {shorten(repr(between))}.")
    return rational(ends[0]), rational(ends[1])


def _family_of(c: Any) -> Callable[[Fraction], Term]:
    if callable(c):
        return lambda parameter: as_term(lambda x: c(x, parameter))
    formula = to_exact(c)
    if len(names := free_names(formula) - {"x"}) != 1:
        raise InputError(f"The formula needs one parameter besides x, as in 'x**alpha', not {shorten(c)!r}.")
    return lambda parameter: as_term(substitute(formula, dict.fromkeys(names, parameter)))


def _observations(sample: object) -> Any:
    try:
        x = np.asarray(sample, dtype=float)
    except (TypeError, ValueError, OverflowError):
        x = np.array(math.nan)
    if x.ndim != 1 or not 2 <= len(x) <= MAX_ROWS or not np.isfinite(x).all():
        raise InputError(
            f"A sample is a flat list of 2 to {MAX_ROWS:,} finite numbers, not {shorten(repr(sample))}."
        )
    return x
