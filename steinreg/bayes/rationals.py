"""A formula in the columns of the data, evaluated exactly for all rows at once."""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from steinreg.arithmetic.numeric import Plain
from steinreg.bayes.rows import Rows
from steinreg.core.expression import Exact, Expression, combine, free_names

_MOST_DENOMINATORS = 200
_HIGHEST_POWER = 8


class NotRational(Exception):
    """The formula's values are irrational, or their sum has too long a denominator."""


class Rationals(NamedTuple):
    """Python ints, alone or in arrays. `bottom` is positive."""

    top: Plain
    bottom: Plain


def rationals(formula: Exact, rows: Rows) -> Rationals:
    if not isinstance(formula, Expression):
        return Rationals(*formula.as_integer_ratio())
    match formula.operation, *formula.operands:
        case "name", str(name):
            return Rationals(rows.columns[name].numerators, rows.columns[name].denominator)
        case "neg" | "abs", inner:
            top, bottom = rationals(inner, rows)
            return Rationals(-top if formula.operation == "neg" else abs(top), bottom)
        case "**", base, Fraction(denominator=1, numerator=power) if abs(power) <= _HIGHEST_POWER:
            top, bottom = rationals(base if power >= 0 else combine("/", 1, base), rows)
            return Rationals(top ** abs(power), bottom ** abs(power))
        case "+" | "-" | "*" | "/", left, right:
            return _combined(formula.operation, rationals(left, rows), rationals(right, rows))
    raise NotRational


def _combined(operation: str, left: Rationals, right: Rationals) -> Rationals:
    if operation == "/":
        if np.any(right.top == 0):
            raise NotRational
        right = Rationals(right.bottom * (right.top // abs(right.top)), abs(right.top))
    if operation in "*/":
        return Rationals(left.top * right.top, left.bottom * right.bottom)
    first, second = left.top * right.bottom, right.top * left.bottom
    return Rationals(first + second if operation == "+" else first - second, left.bottom * right.bottom)


def total(formula: Exact, rows: Rows) -> Exact:
    """The weighted sum over the rows. Constants that multiply or add to the whole may be irrational."""
    if not free_names(formula):
        weights = rows.weights
        return formula * (
            len(rows) if weights is None else Fraction(weights.numerators.sum(), weights.denominator)
        )
    match formula.operation, *formula.operands:
        case "neg", inner:
            return -total(inner, rows)
        case "+", left, right:
            return total(left, rows) + total(right, rows)
        case "-", left, right:
            return total(left, rows) - total(right, rows)
        case ("*", constant, other) | ("*", other, constant) if not free_names(constant):
            return constant * total(other, rows)
        case "/", other, constant if not free_names(constant):
            return total(other, rows) / constant
    sums: dict[int, int] = defaultdict(int)
    for done, block in enumerate(rows.blocks()):
        top, bottom = rationals(formula, block)
        if block.weights is not None:
            top, bottom = top * block.weights.numerators, bottom * block.weights.denominator
        for numerator, denominator in (
            zip(top, bottom, strict=True) if np.ndim(bottom) else [(top.sum(), bottom)]
        ):
            sums[denominator] += numerator
        if len(sums) > _MOST_DENOMINATORS + done:
            raise NotRational
    return sum(Fraction(numerator, denominator) for denominator, numerator in sums.items())
