"""The checks of a setting: its product rule, and that D* is minus the adjoint of D under its measure."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction

from steinreg.arithmetic.base import Arithmetic
from steinreg.arithmetic.numeric import Numeric
from steinreg.conformance.families import Check
from steinreg.conformance.findings import PRECISE, Route, require_agreement
from steinreg.core.expression import is_infinite, log_magnitude, spell
from steinreg.core.family import Number
from steinreg.core.registry import Registry
from steinreg.core.setting import Function, Operator, Setting
from steinreg.core.support import Span
from steinreg.laws.in_setting import Operators
from steinreg.numerics.chart import Cell, Landmark
from steinreg.numerics.integrate import integrate, weighted
from steinreg.numerics.points import Points


class SettingChecks:
    def __init__(self, setting: Setting, registry: Registry) -> None:
        self.setting, self.registry = setting, registry
        self._origin, self._unit = 0 if is_infinite(setting.low) else setting.low, setting.step or 1
        self._f, self._g = self._bump(1), self._bump(3)

    def _bump(self, centre: int) -> Function:
        """A function that vanishes where the measure starts, and fast at infinity, so it has no edge terms."""

        def bump(x: Number, m: Arithmetic) -> Number:
            z = (x - m.number(self._origin)) / m.number(self._unit)
            return z * m.exp(m.square(z - centre) / -4)

        return bump

    def all(self) -> Iterator[Check]:
        yield "product rule", self._product_rule
        yield "skew-adjointness", self._skew_adjointness

    def _product_rule(self) -> None:
        operators, f, g = Operators(self.setting, self.registry), self._f, self._g
        places = [
            self._origin + self._unit * k
            for k in ((1, 2, 5) if self.setting.step else (Fraction(3, 10), 2, 5))
        ]

        def whole(m: Numeric) -> Number:
            return operators.operator(
                lambda z, m: f(z, m) * g(z + m.number(operators.shift), m), m.array(places), m
            )

        def parts(m: Numeric) -> Number:
            x = m.array(places)
            return g(x, m) * operators.operator(f, x, m) + f(x, m) * operators.adjoint(g, x, m)

        require_agreement(
            Route("D(f·g(· + l)) is", whole, [PRECISE]),
            Route("g·Df + f·D*g is", parts, [PRECISE]),
            [f"at x = {spell(x)} " for x in places],
        )

    def _skew_adjointness(self) -> None:
        operators, setting = Operators(self.setting, self.registry), self.setting
        span = Span(setting.low, math.inf, setting.step, self._origin)
        cell = Cell(span, [Landmark(self._origin + 2 * self._unit, log_magnitude(self._unit))])

        def inner(label: str, left: Function, operator: Operator, right: Function, sign: int) -> Route:
            def term(points: Points) -> Number:
                x, m = points.x, points.m
                return weighted(operators.log_weight(points), left(x, m) * operator(right, x, m), m)

            return Route(label, lambda m: sign * integrate(term, [cell], m))

        require_agreement(
            inner("∫ g·Df dμ is", self._g, operators.operator, self._f, 1),
            inner("−∫ f·D*g dμ is", self._f, operators.adjoint, self._g, -1),
        )
