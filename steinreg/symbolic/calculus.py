"""A distribution's formulas in a setting, from the setting's own operators run on symbols."""

from __future__ import annotations

from typing import Any

import attrs
import sympy

from steinreg.core.errors import NotApplicable
from steinreg.core.expression import Exact, spell
from steinreg.core.setting import Setting
from steinreg.core.support import Span, Support
from steinreg.laws.distribution import Distribution
from steinreg.laws.in_setting import Operators, fitting_setting
from steinreg.symbolic.algebra import Algebra, Expr, alternatives, exponential, factored
from steinreg.symbolic.budget import Budget
from steinreg.symbolic.built import symbolic_law
from steinreg.symbolic.interface import Formulas
from steinreg.symbolic.law import SymbolicLaw, relative_change, stated
from steinreg.symbolic.region import Region


def formulas_in(given: Distribution, setting: str | Setting | None) -> Formulas:
    family, registry = given.family, given.registry
    if setting is not None:
        setting = registry.setting(setting)
        if not given.free_parameters:
            fitting_setting(family, given.support, registry, setting)

    def find() -> Formulas:
        law = symbolic_law(family, registry, Algebra([family]))
        chosen = fitting_setting(family, _outline_of_support(law), registry, setting)
        if setting is None and chosen.name not in registry.settings:
            raise NotApplicable(f"no plugin supplies a setting with step {spell(law.step)}")
        return _InSetting(given, law, Operators(chosen, registry)).formulas(Region(law.facts))

    try:
        return Budget().run(find)
    except NotApplicable as error:
        return Formulas(distribution=str(given), setting=setting.name if setting else "", reason=str(error))


def _outline_of_support(law: SymbolicLaw) -> Support:
    """Enough of the support to choose a setting by. An end that is free is taken to suit the setting."""
    low = law.m.revealed(law.low)
    start: Exact = 0 if not low.is_number else float(low)
    return Support((Span(start, float("inf"), law.step, 0 if low.is_infinite else start),))


class _InSetting:
    def __init__(self, given: Distribution, law: SymbolicLaw, operators: Operators) -> None:
        self.given, self.law, self.operators = given, law, operators
        self.m, self.x, self.setting = law.m, law.m.x, operators.setting

    def formulas(self, region: Region) -> Formulas:
        m, law = self.m, self.law

        def simple(expression: Expr) -> Expr:
            return m.simple(m.revealed(expression).replace(sympy.Abs, region.size))

        found = Formulas(
            distribution=str(self.given),
            setting=self.setting.name,
            variable=m.public(self.x),
            support=m.public(self._support()) if law.unbroken else None,
            density=m.public(m.revealed(exponential(self._log_density())).replace(sympy.Abs, region.size)),
            normalised=law.normalised,
            score=m.public(self._with_edge(simple(self._score()))),
        )
        allowed = len(region.facts)
        try:
            law.require_moment(1, region, "the mean is not finite, so there is no kernel")
        except NotApplicable as error:
            return attrs.evolve(found, reason=str(error))
        mean, kernel = (None if f is None else simple(f) for f in (law.mean, self._kernel()))
        conditions = Region(region.facts[allowed:]).conditions()
        found = attrs.evolve(found, mean=m.public(mean), conditions=tuple(map(m.public, conditions)))
        if mean is None or kernel is None:
            return attrs.evolve(found, reason="the kernel has no closed form")
        g = sympy.Function("g")
        operator = kernel * self.operators.adjoint(lambda z, _: g(z), self.x, m) + (mean - self.x) * g(self.x)
        return attrs.evolve(found, kernel=m.public(kernel), operator=m.public(operator))

    def _support(self) -> Expr:
        law = self.law
        low, high = map(self.m.revealed, (law.low, law.high))
        if not law.step:
            return sympy.Interval.open(low, high)
        return sympy.Range(low, high + 1) if law.step == 1 and law.origin == 0 else None

    def _stated(self, hook: str) -> Expr:
        """A plugin's own formula for a setting that is not the standard one."""
        if self.setting.standard:
            return None
        return stated(hook, self.given.family, self.setting, self.given.registry, self.m)

    def _log_weight(self) -> Expr:
        weight = self.setting.log_weight
        return self.m.number(0 if weight is None else weight(self.x, self.m))

    def _log_density(self) -> Expr:
        own = self._stated("density")
        return self.law.log_density - self._log_weight() if own is None else own

    def _score(self) -> Expr:
        """D of z ↦ p(z)/p(x), which D sees only through its value and its slope or step at x."""
        if (own := self._stated("score")) is not None:
            return own
        by = -self.operators.shift
        change, of_weight = self.law.relative_change(by), relative_change(self._log_weight(), by, self.m)
        slope = ((1 + change) / (1 + of_weight) - 1) / self.m.number(by) if by else change - of_weight
        return self._at_x(self.operators.operator, 1, slope)

    def _with_edge(self, score: Expr) -> Expr:
        """Where a difference looks past the support, the formula holds only if the density's own vanishes."""
        by, x = -self.operators.shift, self.x
        edge = self.m.revealed(self.law.high if by > 0 else self.law.low)
        if not by or edge.is_infinite:
            return score
        outer = self.m.simple(self._at_x(self.operators.operator, 1, -1 / self.m.number(by)))
        if abs(by) == self.law.step and all(
            factored(self.law.at(score - outer, e)) == 0 for e in alternatives(edge)
        ):
            return score
        return sympy.Piecewise((outer, x + by > edge if by > 0 else x + by < edge), (score, True))

    def _kernel(self) -> Expr:
        law, shift = self.law, self.operators.shift
        if (own := self._stated("kernel")) is not None:
            return own
        if law.kernel is None or law.mean is None or abs(shift) != law.step:
            return None
        gain = self._at_x(self.operators.adjoint, 0, 1) / self.m.number(abs(shift) or 1)
        return (law.kernel + (law.mean - self.x) * int(shift > 0)) / gain

    def _at_x(self, operator: Any, value: Expr, slope: Expr) -> Expr:
        """An operator on the line through x with this value and slope."""
        here, rate = sympy.Dummy(), sympy.Dummy()
        applied = operator(lambda z, _: value + rate * (z - here), self.x, self.m)
        return sympy.expand(self.m.number(applied).xreplace({here: self.x})).xreplace(
            {rate: self.m.number(slope)}
        )
