"""A distribution as SymPy expressions, against plain length or counting."""

from __future__ import annotations

from collections.abc import Iterator
from types import FunctionType
from typing import Any

import attrs
import sympy

from steinreg.core.errors import InputError, NotApplicable
from steinreg.core.expression import Exact, free_names, is_infinite
from steinreg.core.family import Family, Formula
from steinreg.core.parameters import Range, parameters_of
from steinreg.core.registry import Registry
from steinreg.core.setting import Setting
from steinreg.symbolic.algebra import Algebra, Expr, exponential, factored, is_affordable
from steinreg.symbolic.budget import Budget
from steinreg.symbolic.region import Fact, Region


@attrs.frozen(kw_only=True)
class SymbolicLaw:
    """Expressions in `m.x` that hold on the support. One that has no closed form is None."""

    m: Algebra
    low: Expr
    high: Expr
    step: Exact = 0
    origin: Expr = 0
    log_density: Expr
    normalised: bool = True
    unbroken: bool = True
    change: Expr = None
    """p′/p, or p(x + step)/p(x) − 1."""
    kernel: Expr = None
    """K(x − step)/p(x)."""
    mean: Expr = None
    variance: Expr = None
    cdf: Expr = None
    tail_index: Expr = sympy.oo
    facts: tuple[Fact, ...] = ()

    def at(self, expression: Expr, x: Expr) -> Expr:
        return None if expression is None else expression.xreplace({self.m.x: sympy.sympify(x, strict=True)})

    def relative_change(self, by: Exact) -> Expr:
        """p′/p if `by` is 0, else p(x + by)/p(x) − 1."""
        if self.change is not None and by == self.step:
            return self.change
        return relative_change(self.log_density, by, self.m)

    def balance(self, x: Expr) -> Expr:
        """K at a point of the support."""
        ratio = self.kernel + (self.mean - self.m.x if self.step else 0)
        return self.at(ratio * exponential(self.log_density), x)

    def require_moment(self, order: int, region: Region, otherwise: str) -> None:
        region.require(self.m.revealed(self.tail_index) - order, otherwise, strictly=True)


def relative_change(log: Expr, by: Exact, m: Algebra) -> Expr:
    if not by:
        # log|y| has the slope of log y.
        plain = log.replace(sympy.log, lambda y: sympy.log(y.args[0] if isinstance(y, sympy.Abs) else y))
        return sympy.piecewise_fold(plain).diff(m.x)
    ratio = exponential(log.xreplace({m.x: m.x + m.number(by)}) - log)
    return (sympy.gammasimp(ratio) if ratio.has(sympy.gamma) else ratio) - 1


def stated(hook: str, family: Family, setting: Setting, registry: Registry, m: Algebra) -> Expr:
    """What the plugins answer for `density`, `score` or `kernel`."""
    formula: Formula | None = registry.resolve(hook, family=family, setting=setting)
    return None if formula is None else _run(formula, family, m, m.x)


def _run(formula: Any, family: Family, m: Algebra, *x: Expr) -> Expr:
    try:
        return m.number(formula(family.converted(m.number), *x, m))
    except (TypeError, AttributeError, sympy.SympifyError):
        raise NotApplicable(f"the code of the family {family.name} runs only on numbers") from None


def law_from_formulas(family: Family, registry: Registry, m: Algebra) -> SymbolicLaw:
    support = _support(family, m)
    first, last = support.spans[0], support.spans[-1]
    if first.low == last.high:
        raise NotApplicable("a one-point law has no formulas")
    setting, own = registry.standard_setting(first.step), type(family)
    index = family.tail_index()
    law = SymbolicLaw(
        m=m,
        low=m.number(first.low),
        high=m.number(last.high),
        step=first.step,
        origin=m.number(first.origin),
        log_density=stated("density", family, setting, registry, m),
        normalised=family.normalised,
        unbroken=len(support.spans) == 1,
        change=stated("score", family, setting, registry, m),
        kernel=stated("kernel", family, setting, registry, m),
        tail_index=sympy.oo if index is None else m.number(index),
        facts=tuple(constraints(family, m)),
        **{
            name: _run(getattr(own, name), family, m, *x)
            for name, x in (("mean", ()), ("variance", ()), ("cdf", (m.x,)))
            if hasattr(own, name)
        },
    )
    return with_pearson_kernel(law) if law.kernel is None or law.mean is None else law


def _support(family: Family, m: Algebra) -> Any:
    """Ends that are the greater or lesser of free parameters are found with SymPy's `max` and `min`."""
    try:
        return family.support()
    except InputError:
        method: Any = type(family).support
        names = {**method.__globals__, "max": sympy.Max, "min": sympy.Min}
    try:
        return FunctionType(method.__code__, names, closure=method.__closure__)(family.converted(m.number))
    except TypeError:
        raise NotApplicable(
            "the support depends on the free parameters in a way that has no formula"
        ) from None


def constraints(family: Family, m: Algebra) -> Iterator[Fact]:
    for field in parameters_of(type(family)):
        value, allowed = getattr(family, field.name), field.constraint
        if isinstance(allowed, Range) and free_names(value):
            if not is_infinite(allowed.low):
                yield m.revealed(m.number(value - allowed.low)), not allowed.closed_low
            if not is_infinite(allowed.high):
                yield m.revealed(m.number(allowed.high - value)), not allowed.closed_high
        for relation, other in field.relations:
            gap = m.revealed(m.number(value) - m.number(getattr(family, other)))
            yield -gap if relation == "at_most" else gap, relation == "above"


def with_pearson_kernel(law: SymbolicLaw) -> SymbolicLaw:
    """A quadratic τ with Tτ = mean − x and no edge terms is the kernel, if there is one."""
    x, step, change = law.m.x, law.step, law.m.simple(law.relative_change(law.step))
    if not (law.unbroken and change.is_rational_function(x) and is_affordable(change)):
        return law
    a, b, c, mean = unknowns = sympy.symbols("a b c m", cls=sympy.Dummy)
    kernel = a * x**2 + b * x + c
    image = law.at(kernel, x + step) * (1 + change) - kernel if step else kernel.diff(x) + kernel * change
    equations = sympy.Poly((image - mean + x).as_numer_denom()[0], x).coeffs()
    for end, at_end in ((law.low, kernel), (law.high, kernel + (mean - x if step else 0))):
        equations += [] if end.is_infinite else [law.at(at_end, law.m.revealed(end))]
    try:
        solution = next(iter(Budget(0.2).run(lambda: sympy.linsolve(equations, unknowns))), None)
    except NotApplicable:
        return law
    if solution is None or solution.has(*unknowns):
        return law
    found = dict(zip(unknowns, map(factored, solution), strict=True))
    bounded = not (law.low.is_infinite or law.high.is_infinite)
    index = sympy.oo if bounded or found[a] == 0 else factored(1 + (step or 1) / found[a])
    return attrs.evolve(law, kernel=factored(kernel.xreplace(found)), mean=found[mean], tail_index=index)
