"""The conjugate pairs that plugins declare, carried over to a model's own parameter and summed over the data."""

from __future__ import annotations

from fractions import Fraction

from steinreg.bayes.model import Model
from steinreg.bayes.rationals import NotRational, total
from steinreg.bayes.rows import OBSERVED, Rows
from steinreg.core.conjugacy import Conjugacy, Exponents
from steinreg.core.errors import InputError
from steinreg.core.expression import Exact, combine, symbol


def declared(model: Model) -> tuple[Conjugacy, Exact] | None:
    """What the plugins say of the one argument that the parameter enters, and that argument's formula."""
    family = model.family
    arguments = {name: value for name, value in family.arguments().items() if model.involves(value)}
    if len(arguments) != 1 or sum(map(model.involves, family.numbers())) != 1:
        return None
    ((name, formula),) = arguments.items()
    found = model.registry.resolve("likelihood", family=family, parameter=name, x=symbol(OBSERVED))
    return None if found is None else (found, formula)


def likelihood_exponents(model: Model, rows: Rows) -> Exponents | None:
    if (found := declared(model)) is None or (one := found[0].likelihood) is None:
        return None
    if (one := _in_parameter(one, found[1], model)) is None:
        return None
    try:
        terms = {degree: total(factor, rows) for degree, factor in one.terms.items()}
        return Exponents(total(one.power, rows), total(one.complement, rows), terms)
    except NotRational:
        return None


def jeffreys_exponents(model: Model) -> Exponents | None:
    """A power of the argument is the same power of the parameter in every row, whatever multiplies it."""
    if (found := declared(model)) is None or found[0].jeffreys is None:
        return None
    prior, formula = found[0].jeffreys, found[1]
    if prior == Exponents():
        formula = _without_shift(formula, model)
    if (form := _monomial(formula, model)) is None or (moved := _in_parameter(prior, formula, model)) is None:
        return None
    return moved * Exponents(form[1] - 1)


def _without_shift(formula: Exact, model: Model) -> Exact:
    if formula.operation in "+-" and len(varying := list(filter(model.involves, formula.operands))) == 1:
        return _without_shift(varying[0], model)
    return formula


def _in_parameter(shape: Exponents, formula: Exact, model: Model) -> Exponents | None:
    """A function of t as a function of the parameter, where t is the formula."""
    form = _monomial(formula, model)
    if form is None or (shape.complement != 0 and form != (1, 1)):
        return None
    factor, degree = form
    terms = {k * degree: c * combine("**", factor, k) for k, c in shape.terms.items()}
    return Exponents(shape.power * degree, shape.complement, terms)


def _monomial(formula: Exact, model: Model) -> tuple[Exact, Exact] | None:
    """c and k, if the formula is c·θ^k with k ≠ 0."""
    try:
        factor, degree = _as_power(formula, model)
    except InputError:
        return None
    return (factor, degree) if degree else None


def _as_power(formula: Exact, model: Model) -> tuple[Exact, Fraction]:
    if not model.involves(formula):
        return formula, Fraction(0)
    match formula.operation, *formula.operands:
        case "name", _:
            return Fraction(1), Fraction(1)
        case "sqrt", inner:
            return _as_power(inner ** Fraction(1, 2), model)
        case "**", base, Fraction() as exponent:
            factor, degree = _as_power(base, model)
            # The root of an even power is a modulus, not a power.
            if exponent.denominator == 1 or degree.numerator % 2:
                return combine("**", factor, exponent), degree * exponent
        case "*" | "/", left, right:
            (a, j), (b, k) = _as_power(left, model), _as_power(right, model)
            return combine(formula.operation, a, b), j + k if formula.operation == "*" else j - k
    raise InputError("not a power")
