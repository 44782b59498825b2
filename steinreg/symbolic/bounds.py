"""The kernel bounds as formulas, for kernels that are quadratics whose difference keeps one sign."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import sympy

from steinreg.core.errors import NotApplicable
from steinreg.core.results import Side
from steinreg.laws.distribution import Distribution
from steinreg.symbolic.algebra import Algebra, Expr, alternatives, factored, is_affordable, without_minus
from steinreg.symbolic.budget import Budget
from steinreg.symbolic.built import symbolic_law
from steinreg.symbolic.interface import FormulaBound
from steinreg.symbolic.law import SymbolicLaw
from steinreg.symbolic.region import Fact, Region

_NO_CLOSED_FORM = "no closed form: "


def formula_bounds(p: Distribution, q: Distribution) -> Callable[[str], tuple[FormulaBound, ...]]:
    """The bounds in each metric, which share their work."""
    try:
        m = Algebra([p.family, q.family])
        first, second = Budget().run(lambda: [symbolic_law(each.family, each.registry, m) for each in (p, q)])
    except NotApplicable as error:
        refusal = FormulaBound("kernel", "upper", None, None, str(error))
        return lambda metric: (refusal,)
    pairs = {"p": _KernelPair(p, first, second), "q": _KernelPair(q, second, first)}

    def bounds(metric: str) -> Iterator[FormulaBound]:
        for name, method in _METHODS.get(metric, {}).items():
            for target, pair in pairs.items():
                yield _bound(name, "upper", target, pair, method)
        if metric == "wasserstein":
            yield _bound("mean-difference", "lower", None, pairs["p"], _KernelPair.mean_difference)

    return lambda metric: tuple(bounds(metric))


def _bound(
    name: str, side: Side, target: Any, pair: _KernelPair, method: Callable[[_KernelPair, Region], Expr]
) -> FormulaBound:
    def find() -> FormulaBound:
        region, public = Region(pair.facts if side == "upper" else pair.facts_of_means), pair.m.public
        value = public(method(pair, region))
        return FormulaBound(name, side, target, value, None, tuple(map(public, region.conditions())))

    try:
        return pair.budget.run(find)
    except NotApplicable as error:
        return FormulaBound(name, side, target, None, str(error))


class _KernelPair:
    """Each method gives a bound, and narrows the region to where it holds."""

    def __init__(self, given: Distribution, target: SymbolicLaw, other: SymbolicLaw) -> None:
        self.given, self.target, self.other, self.m, self.x = given, target, other, target.m, target.m.x
        self.budget = Budget()

    @cached_property
    def facts_of_means(self) -> list[Fact]:
        region = Region((*self.target.facts, *self.other.facts))
        for law in (self.target, self.other):
            law.require_moment(1, region, "a mean is not finite")
            if law.mean is None:
                raise NotApplicable(_NO_CLOSED_FORM + "a mean has none")
        return region.facts

    @cached_property
    def facts(self) -> list[Fact]:
        """The hypotheses that all the kernel bounds share."""
        target, other = self.target, self.other
        aligned = not target.step or self.m.simple(target.origin - other.origin).is_integer
        if target.step != other.step or target.step not in (0, 1) or not aligned:
            raise NotApplicable("the laws neither both have densities nor share a lattice of step 1")
        region = Region(self.facts_of_means)
        gap = self._kernels[0] - self._kernels[1]
        low, high = self._nested_ends(region)
        self._require_one_sign(gap, low, high, region)
        return region.facts

    @cached_property
    def _kernels(self) -> list[Expr]:
        kernels = [
            None if law.kernel is None else self.m.simple(law.kernel) for law in (self.target, self.other)
        ]
        for kernel in kernels:
            is_polynomial = kernel is not None and is_affordable(kernel) and kernel.is_polynomial(self.x)
            if not is_polynomial or sympy.degree(kernel, self.x) > 2:
                raise NotApplicable(_NO_CLOSED_FORM + "a kernel is not a polynomial of degree two or less")
        return kernels

    def _nested_ends(self, region: Region) -> list[Expr]:
        """Two points between which the other law lies, and which lie within the target's support."""
        ends = []
        for own, outer, inwards in (
            (self.other.low, self.target.low, 1),
            (self.other.high, self.target.high, -1),
        ):
            choices, limits = (alternatives(self.m.revealed(end)) for end in (own, outer))
            limits = [limit for limit in limits if not limit.is_infinite]
            inside = (c for c in choices if all(region.sign(inwards * (c - x)) in (0, 1) for x in limits))
            ends.append(end := next(inside, choices[0]))
            for limit in limits:
                region.require(inwards * (end - limit), "the other law has mass outside the target's support")
        return ends

    def _require_one_sign(self, gap: Expr, low: Expr, high: Expr, region: Region) -> None:
        changes = _NO_CLOSED_FORM + "the difference of the kernels changes sign"
        if not is_affordable(gap):
            raise NotApplicable(_NO_CLOSED_FORM + "the kernels are too large to compare")
        for factor in sympy.Mul.make_args(factored(gap)):
            if not factor.has(self.x) or factor.is_Pow:
                continue
            polynomial = sympy.Poly(factor, self.x)
            is_quadratic = polynomial.degree() == 2
            if low.is_infinite and high.is_infinite:
                region.require(-polynomial.discriminant() if is_quadratic else -1, changes)
                continue
            first, middle, last = self._on_half_line(polynomial, low, high)
            region.require(first * last, changes)
            if is_quadratic:
                region.require(_no_root_between(first, middle, last, region), changes)

    def _on_half_line(self, polynomial: Any, low: Expr, high: Expr) -> tuple[Expr, Expr, Expr]:
        """The coefficients of a quadratic in t > 0 that has the signs of this one between low and high."""
        start, direction = (high, -1) if low.is_infinite else (low, 1)
        value, slope = (self.target.at(f.as_expr(), start) for f in (polynomial, polynomial.diff()))
        if low.is_infinite or high.is_infinite:
            return value, direction * slope, polynomial.LC() * direction ** polynomial.degree()
        return value, 2 * value + slope * (high - low), self.target.at(polynomial.as_expr(), high)

    def _expect(self, polynomial: Expr, region: Region) -> Expr:
        """Under the other law. Its moments follow one from another, since E[(Y − m)·g(Y)] = E[τ·D*g(Y)]."""
        x, law, kernel = self.x, self.other, self._kernels[1]
        if not is_affordable(polynomial):
            raise NotApplicable(_NO_CLOSED_FORM + "the formula would be too large")
        moments = [sympy.S.One]

        def mean_of(f: Expr, *more: Expr) -> Expr:
            return sum(c * [*moments, *more][k] for (k,), c in sympy.Poly(f, x).terms())

        degree = max(sympy.degree(polynomial, x), 0)
        law.require_moment(degree, region, "the bound is infinite")
        for k in range(degree):
            slope = x**k - (x - 1) ** k if law.step else (x**k).diff(x)
            vanishing = kernel * slope + (self.m.revealed(law.mean) - x) * x**k
            moments.append(factored(mean_of(vanishing, 0) / (mean_of(vanishing, 0) - mean_of(vanishing, 1))))
        return factored(mean_of(polynomial))

    def _spread(self, region: Region) -> Expr:
        """E_q|τ_p − τ_q|."""
        return region.size(self._expect(factored(self._kernels[0] - self._kernels[1]), region))

    def mean_difference(self, region: Region) -> Expr:
        return region.size(self.m.revealed(self.target.mean - self.other.mean))

    @cached_property
    def _relative_gap(self) -> tuple[Expr, Expr]:
        """(τ_p − τ_q)/τ_p in lowest terms, with a denominator that is 1 if it is constant."""
        top, bottom = factored(1 - self._kernels[1] / self._kernels[0]).as_numer_denom()
        constant, varying = bottom.as_independent(self.x, as_Add=False)
        return top / constant, varying

    def kernel_for_tv(self, region: Region) -> Expr:
        gap, bottom = self._relative_gap
        if self.mean_difference(region) != 0 or bottom != 1 or (self.target.step and gap != 0):
            raise NotApplicable(_NO_CLOSED_FORM + "it needs densities, equal means and a polynomial τ_q/τ_p")
        return region.size(self._expect(gap, region))

    def kernel_for_wasserstein(self, region: Region) -> Expr:
        if self._relative_gap[0] != 0:
            raise NotApplicable(_NO_CLOSED_FORM + "the kernels differ")
        return self.mean_difference(region)

    def uniform_for_wasserstein(self, region: Region) -> Expr:
        """With a constant kernel, G₁ is greatest at the mean."""
        if self.target.step or self._kernels[0].has(self.x):
            raise NotApplicable(_NO_CLOSED_FORM + "the target's kernel is not constant")
        factor = sympy.sqrt(2 / sympy.pi) / self._root(self._kernels[0], region)
        return factor * self._spread(region) + self.mean_difference(region)

    def classical(self, region: Region) -> Expr:
        family, registry, m = self.given.family, self.given.registry, self.m
        formula = registry.resolve(
            "stein_factor", family=family, setting=registry.standard_setting(self.target.step)
        )
        factors, drift = formula and formula(family.converted(m.number), m), self.mean_difference(region)
        if not factors or factors.kernel is None or (factors.mean is None and drift != 0):
            raise NotApplicable("no textbook constant is known for the target")
        spread = m.simple(factors.kernel * self._spread(region))
        return spread if drift == 0 else spread + m.revealed(factors.mean) * drift

    def relaxed_for_indicators(self, region: Region) -> Expr:
        """From G₁ ≤ 1/τ, and G₀ ≤ 1/K(x) for any x."""
        law, drift = self.target, self.mean_difference(region)
        if drift == 0:
            return self._over_kernel(1, region)
        if not law.normalised:
            raise NotApplicable(_NO_CLOSED_FORM + "the target's density lacks its constant")
        middle = law.origin + sympy.floor(law.mean - law.origin) if law.step else law.mean
        return self._over_kernel(1, region) + drift / self.m.simple(law.balance(middle))

    def relaxed_for_wasserstein(self, region: Region) -> Expr:
        """From G₁ ≤ 2·(K(m) + |x − m|)/τ ≤ (2σ + (x − m)²/σ)/τ."""
        law, mean = self.target, self.m.revealed(self.target.mean)
        law.require_moment(2, region, _NO_CLOSED_FORM + "the target's variance is not finite")
        kernel = self._kernels[0]
        variance = factored(law.at(kernel, mean) / (1 - kernel.diff(self.x, 2) / 2))
        spread = self._over_kernel(2 * variance + (self.x - mean) ** 2, region)
        return spread / self._root(variance, region) + self.mean_difference(region)

    def _over_kernel(self, weight: Expr, region: Region) -> Expr:
        """At least E_q[weight·|τ_p − τ_q|/τ_p], with what does not cancel of τ_p taken at its least."""
        gap, bottom = self._relative_gap
        size, places = region.size(self._expect(gap * weight, region)), self._nested_ends(region)
        if bottom == 1:
            return size
        if self.target.low.is_infinite and self.target.high.is_infinite:
            slope = sympy.Poly(bottom.diff(self.x), self.x)
            places = [-slope.TC() / slope.LC()]
        least = [region.size(self.target.at(bottom, x)) for x in places if not x.is_infinite]
        if 0 in least:
            raise NotApplicable(_NO_CLOSED_FORM + "the target's kernel vanishes where the other does not")
        order = region.sign(least[0] - least[-1])
        smallest = sympy.Min(*least, evaluate=False) if order is None else least[-1 if order > 0 else 0]
        return without_minus(factored(size / smallest))

    @staticmethod
    def _root(square: Expr, region: Region) -> Expr:
        root = sympy.S.One
        for base, power in factored(square).as_powers_dict().items():
            root *= region.size(base) ** (sympy.S(power) / 2)
        return root


def _no_root_between(first: Expr, middle: Expr, last: Expr, region: Region) -> Expr:
    """Non-negative if first + middle·t + last·t², whose ends agree in sign, keeps that sign for all t > 0."""
    if factored(first - last) == 0:
        return first * (middle + 2 * first)
    agreement, no_roots = middle * (first + last), 4 * first * last - middle**2
    return no_roots if region.sign(agreement) == -1 or region.sign(no_roots) in (0, 1) else agreement


_METHODS: dict[str, dict[str, Callable[[_KernelPair, Region], Expr]]] = {
    "tv": {
        "kernel": _KernelPair.kernel_for_tv,
        "kernel-classical": _KernelPair.classical,
        "kernel-relaxed": _KernelPair.relaxed_for_indicators,
    },
    "kolmogorov": {"kernel-relaxed": _KernelPair.relaxed_for_indicators},
    "wasserstein": {
        "kernel": _KernelPair.kernel_for_wasserstein,
        "kernel-uniform": _KernelPair.uniform_for_wasserstein,
        "kernel-relaxed": _KernelPair.relaxed_for_wasserstein,
    },
}
