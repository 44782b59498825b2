"""A law seen in a setting: its density, score and Stein kernel, through the hooks."""

from __future__ import annotations

import math
from functools import cached_property

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import InputError, shorten
from steinreg.core.expression import Exact, is_infinite, spell
from steinreg.core.family import Family, Number
from steinreg.core.plugin import SETTING_HOOKS
from steinreg.core.registry import Registry
from steinreg.core.setting import Function, Operator, Setting
from steinreg.core.support import Support
from steinreg.laws.law import Law, once_per_arithmetic
from steinreg.laws.tail_ratios import has_lost_digits, tail_ratios
from steinreg.numerics.points import Points, once_per_points


class Operators:
    """A setting with its hooks resolved.

    The product rule makes D first order: Df = α·f + β·δf, where δf is f′ if l = 0 and f(x − l) − f(x) if not.
    So D is known from its action on 1 and on x, and can be applied to a density without leaving log space.
    """

    def __init__(self, setting: Setting, registry: Registry) -> None:
        self.setting = setting
        found = [registry.resolve(hook, setting=setting) for hook in SETTING_HOOKS]
        if any(answer is None for answer in found):
            raise InputError(
                f"No plugin supplies the operators of a setting with step {spell(setting.step)}."
            )
        self.operator: Operator = found[0]
        self.adjoint: Operator = found[1]
        self.shift: Exact = found[2]

    def _apply(self, operator: Operator, points: Points, *, to_identity: bool) -> Number:
        if self.setting.standard:
            return self._constant(points.m, operator, to_identity)
        return _apply_at(operator, points.x, points.m, to_identity)

    @once_per_arithmetic
    def _constant(self, m: Numeric, operator: Operator, to_identity: bool) -> Number:
        """A standard setting has constant coefficients, which are exact at 0."""
        return _apply_at(operator, m.number(0), m, to_identity)

    def coefficients(self, points: Points) -> tuple[Number, Number]:
        """α and β."""
        # By the product rule, β·δf is D*g for g = f(· − l). Without a shift that spares a cancellation.
        slope = self._apply(self.operator if self.shift else self.adjoint, points, to_identity=True)
        return self._apply(self.operator, points, to_identity=False), slope / points.m.number(
            -self.shift or 1
        )

    @once_per_points
    def gain(self, points: Points) -> Number:
        """The c for which D is the plain derivative or difference of c·f·weight, over the weight."""
        return self._apply(self.adjoint, points, to_identity=True) / points.m.number(abs(self.shift) or 1)

    def log_weight(self, points: Points) -> Number:
        weight = self.setting.log_weight
        return points.m.number(0 if weight is None else weight(points.x, points.m))


def _apply_at(operator: Operator, x: Number, m: Numeric, to_identity: bool) -> Number:
    f: Function = (lambda z, m: z - x) if to_identity else (lambda z, m: m.number(1))
    return operator(f, x, m)


def fitting_setting(
    family: Family, support: Support, registry: Registry, setting: str | Setting | None
) -> Setting:
    if support.runs and support.lattice is None:
        raise InputError(f"No setting fits {shorten(family)}: it has neither a density nor one lattice.")
    step = support.lattice.step if support.lattice else 0
    if setting is None:
        fitting = (s for s in registry.settings.values() if _fits(s, support))
        return max(fitting, key=lambda s: s.standard, default=registry.standard_setting(step))
    if not _fits(chosen := registry.setting(setting), support):
        others = ", ".join(s.name for s in registry.settings.values() if _fits(s, support)) or "none"
        raise InputError(f"The setting {chosen.name} does not fit {shorten(family)}. These do: {others}.")
    return chosen


def _fits(setting: Setting, support: Support) -> bool:
    lattice = support.lattice
    if setting.step != (lattice.step if lattice else 0) or support.low < setting.low:
        return False
    return lattice is None or is_infinite(setting.low) or lattice.on_lattice(setting.low)


class InSetting:
    """Each quantity comes from a plugin's formula if there is one, and otherwise from the operators."""

    def __init__(self, law: Law, operators: Operators) -> None:
        self.law, self.operators = law, operators
        self.setting = operators.setting

    @classmethod
    def fitted(cls, law: Law, setting: str | Setting | None) -> InSetting:
        """The law in a setting that a user has named, or else in its standard one."""
        return cls(
            law, Operators(fitting_setting(law.family, law.support, law.registry, setting), law.registry)
        )

    @cached_property
    def _is_plain(self) -> bool:
        return self.setting == self.law.setting or self.law.formula("density", self.setting) is None

    def log_density(self, points: Points) -> Number:
        """The log of the density against the setting's measure."""
        plain = self.law.log_density(points)
        if self._is_plain:
            return plain - self.operators.log_weight(points)
        formula = self.law.formula("density", self.setting)
        assert formula is not None
        return points.m.where(points.m.floats(plain) == -math.inf, plain, self.law.evaluate(formula, points))

    @once_per_points
    def score(self, points: Points) -> Number:
        """ρ = T1, at points of the support."""
        if (formula := self.law.formula("score", self.setting)) is not None:
            return self.law.evaluate(formula, points)
        alpha, beta = self.operators.coefficients(points)
        return alpha + beta * self.relative_change(points)

    def relative_change(self, points: Points) -> Number:
        """δ of the density against the setting's measure, over that density."""
        m, shift, weight = points.m, self.operators.shift, self.setting.log_weight
        if shift:
            return m.expm1(self.log_density(points.shifted(-shift)) - self.log_density(points))
        if not self._is_plain and (formula := self.law.formula("density", self.setting)) is not None:
            return self.law.evaluate_slope(formula, points)
        return self.law.log_slope(points) - (0 if weight is None else m.derivative(weight, points.x))

    @once_per_points
    def kernel(self, points: Points) -> Number:
        """τ = T⁻¹(mean − id), at points of the support. The mean must be finite."""
        m, formula = points.m, self.law.formula("kernel", self.setting)
        stated = points.full(math.nan) if formula is None else self.law.evaluate(formula, points)
        if formula is not None and not has_lost_digits(stated, points):
            return stated
        gain = self.operators.gain(points)
        balance = tail_ratios(self.law, points).balance(inclusive=self.operators.shift > 0)
        # Where the gain vanishes the inverse of D is free, and is taken to be 0.
        return m.better(stated, m.where(m.sign(points.full(gain)) == 0, 0, balance / gain))
