"""A user's formula, evaluated so that its logarithm never goes through a value that under- or overflows."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from steinreg.core.expression import OPERATORS, Exact, Expression, free_names
from steinreg.core.family import Number

if TYPE_CHECKING:
    from steinreg.arithmetic.base import Arithmetic


class Scaled(NamedTuple):
    """exp(log) × factor. The factor carries the sign, and is None where the formula's shape rules out a minus."""

    log: Number
    factor: Number | None = None


class LogForm:
    """A formula in one variable, whose constants `convert` brings into an arithmetic."""

    def __init__(self, formula: Exact, variable: str, convert: Callable[[Exact], Number]) -> None:
        self.formula, self.variable, self.convert = formula, variable, convert

    def log(self, x: Number, m: Arithmetic) -> Number:
        """The log of the formula, which has no value where the formula is negative."""
        return self._log(self.formula, x, m)

    def scaled(self, x: Number, m: Arithmetic) -> Scaled:
        return self._scaled(self.formula, x, m)

    def _varies(self, part: Exact) -> bool:
        return self.variable in free_names(part)

    def _value(self, part: Exact, x: Number, m: Arithmetic) -> Number:
        if not self._varies(part):
            return self.convert(part)
        match part.operation, *part.operands:
            case "name", _:
                return x
            case "neg", inner:
                return -self._value(inner, x, m)
            case "log", inner:
                return self._log(inner, x, m)
            case "**", base, exponent if _is_whole(exponent):
                power = self._value(base, x, m) ** abs(int(exponent))
                return power if exponent >= 0 else m.quotient(1, power)
            case "/", top, bottom:
                return m.quotient(self._value(top, x, m), self._value(bottom, x, m))
            case "**", base, exponent:
                return m.power(self._value(base, x, m), self._value(exponent, x, m))
            case function, inner:
                return getattr(m, function)(self._value(inner, x, m))
        return OPERATORS[part.operation](*(self._value(operand, x, m) for operand in part.operands))

    def _log(self, part: Exact, x: Number, m: Arithmetic) -> Number:
        if self._varies(part) and part.operation == "+" and not self._has_exponential(part):
            for one, other in (part.operands, part.operands[::-1]):
                if not free_names(one) and one == 1:
                    return m.log1p(self._value(other, x, m))
        log, factor = self._scaled(part, x, m)
        return log if factor is None else log + m.log(factor)

    def _log_size(self, scaled: Scaled, m: Arithmetic) -> Number:
        return scaled.log if scaled.factor is None else scaled.log + m.log(m.abs(scaled.factor))

    def _scaled(self, part: Exact, x: Number, m: Arithmetic) -> Scaled:
        if not self._varies(part):
            positive = not free_names(part) and part > 0
            return Scaled(m.log(self.convert(part))) if positive else Scaled(m.number(0), self.convert(part))
        match part.operation, *part.operands:
            case "exp", inner:
                return Scaled(self._value(inner, x, m))
            case "sqrt", inner:
                return Scaled(self._log(inner, x, m) / 2)
            case "abs", inner:
                return Scaled(self._log_size(self._scaled(inner, x, m), m))
            case "neg", inner:
                log, factor = self._scaled(inner, x, m)
                return Scaled(log, m.number(-1) if factor is None else -factor)
            case "**", base, exponent if _is_whole(exponent):
                scaled = self._scaled(base, x, m)
                if exponent % 2 == 0 or scaled.factor is None:
                    return Scaled(int(exponent) * self._log_size(scaled, m))
                return Scaled(scaled.log + int(exponent - 1) * self._log_size(scaled, m), scaled.factor)
            case "**", base, exponent:
                return Scaled(m.times_log(self._value(exponent, x, m), self._log(base, x, m)))
            case "*" | "/", left, right:
                return _product(self._scaled(left, x, m), self._scaled(right, x, m), part.operation == "/")
            case "+" | "-", left, right if self._has_exponential(part):
                return _sum(self._scaled(left, x, m), self._scaled(right, x, m), part.operation == "-", m)
        return Scaled(m.number(0), self._value(part, x, m))

    def _has_exponential(self, part: Exact) -> bool:
        if not self._varies(part) or part.operation in ("name", "log"):
            return False
        own = part.operation == "exp" or (part.operation == "**" and self._varies(part.operands[1]))
        return own or any(map(self._has_exponential, part.operands))


def _is_whole(exponent: Exact) -> bool:
    return not isinstance(exponent, Expression) and exponent.denominator == 1


def _product(left: Scaled, right: Scaled, divide: bool) -> Scaled:
    log = left.log - right.log if divide else left.log + right.log
    if right.factor is None:
        return Scaled(log, left.factor)
    factor = 1 / right.factor if divide else right.factor
    return Scaled(log, factor if left.factor is None else left.factor * factor)


def _sum(left: Scaled, right: Scaled, subtract: bool, m: Arithmetic) -> Scaled:
    """The larger term is taken out, so that what is left is of size 1."""
    lead = left.log - right.log
    if left.factor is None and right.factor is None:
        if not subtract:
            return Scaled(m.piecewise(lead, right.log + m.softplus(lead), left.log + m.softplus(-lead)))
        return Scaled(m.maximum(left.log, right.log), m.piecewise(lead, m.expm1(lead), -m.expm1(-lead)))
    first, second = (m.number(1) if term.factor is None else term.factor for term in (left, right))
    second = -second if subtract else second
    factor = m.piecewise(lead, first * m.exp(lead) + second, first + second * m.exp(-lead))
    return Scaled(m.maximum(left.log, right.log), factor)
