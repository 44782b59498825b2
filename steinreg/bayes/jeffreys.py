"""Jeffreys' prior: the square root of the Fisher information of all the rows."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import partial

import attrs
import numpy as np

from steinreg.arithmetic.base import Arithmetic
from steinreg.arithmetic.doubled import carried
from steinreg.arithmetic.dual import DualArithmetic
from steinreg.arithmetic.exact_array import ExactArray
from steinreg.arithmetic.numeric import Numeric
from steinreg.bayes.conjugate import declared, jeffreys_exponents
from steinreg.bayes.domain import inner_point, moving_ends
from steinreg.bayes.factor import COST_OF_A_LAW, Factor, Shape
from steinreg.bayes.likelihood import Likelihood, Term, point_by_point, sum_over_rows
from steinreg.bayes.model import Model
from steinreg.bayes.rows import OBSERVED, Rows
from steinreg.core.conjugacy import Conjugacy
from steinreg.core.errors import ComputationError, InputError, shorten
from steinreg.core.expression import Exact, evaluate, free_names, log_magnitude
from steinreg.core.family import Number
from steinreg.core.support import Span, Support
from steinreg.laws.law import Law
from steinreg.numerics.accuracy import FLOATS, precise, working
from steinreg.numerics.points import Integrand, Points, once_per_points

_MOST_INTEGRALS = 30
_BITS_LOST_PER_E = 5
_MOST_OUTCOMES = 20_000


def jeffreys_prior(likelihood: Likelihood) -> Factor:
    model, support = likelihood.model, likelihood.support
    if support.runs or moving_ends(model, likelihood.rows.row(0), inner_point(support.spans[0])):
        cause = "is a whole number" if support.runs else "moves the support"
        raise InputError(
            f"{shorten(model)} has no Fisher information, and so no Jeffreys prior: {model.parameter} {cause}."
        )
    if (exponents := jeffreys_exponents(model)) is not None:
        return Shape(exponents)
    rows = _settings(likelihood)
    if (term := _term_for(likelihood)) is not None:
        return (StatedInformation if _is_stated(model) else InformationSum)(likelihood, rows, term)
    if (outcomes := _outcomes(likelihood, rows)) is not None:
        return InformationSum(likelihood, outcomes, partial(_weighted_squared_score, model))
    if len(rows) > _MOST_INTEGRALS:
        raise InputError(
            f"Jeffreys' prior for {shorten(model)} needs an integral for each of {len(rows):,} distinct rows."
            f" The limit is {_MOST_INTEGRALS}."
        )
    integral = InformationIntegral(likelihood, rows)
    return _without_integrals(integral) or integral


def _is_stated(model: Model) -> bool:
    return (found := declared(model)) is not None and found[0].information is not None


def _settings(likelihood: Likelihood) -> Rows:
    """A row for each setting of the covariates, with any one of its observations."""
    rows = likelihood.rows
    merged = rows.merged(likelihood.model.covariates)
    observed = rows.columns[OBSERVED][np.searchsorted(rows.positions, merged.positions)]
    return attrs.evolve(merged, columns={**merged.columns, OBSERVED: observed})


def _outcomes(likelihood: Likelihood, settings: Rows) -> Rows | None:
    """A row for every value that an observation can take in each setting, if there are few enough."""
    model, value = likelihood.model, inner_point(likelihood.support.spans[0])
    if not (model.has_formula and likelihood.has_score):
        return None
    owners: list[int] = []
    outcomes: list[Exact] = []
    for index in range(len(settings)):
        for run in model.member(value, settings.row(index)).support().spans:
            if not run.step or len(outcomes) + run.count > _MOST_OUTCOMES:
                return None
            owners += [index] * int(run.count)
            outcomes += [run.low + k * run.step for k in range(int(run.count))]
    rows = settings[owners]
    return attrs.evolve(rows, columns={**rows.columns, OBSERVED: ExactArray.of(outcomes)})


def _weighted_squared_score(
    model: Model, value: Number, columns: Mapping[str, Number], m: Arithmetic
) -> Number:
    duals = DualArithmetic(m)
    log = model.log_density(duals.variable(value), columns, duals)
    return m.exp(duals.value_of(log)) * m.square(duals.slope_of(log))


def _term_for(likelihood: Likelihood) -> Term | None:
    """One row's information as a formula, if there is one."""
    model, found = likelihood.model, declared(likelihood.model)
    # A declared prior leaves out a factor, which must be the same in every row.
    shared = not any(free_names(number) for number in model.family.numbers() if not model.involves(number))
    if found is not None and (found[0].information or (found[0].jeffreys and shared)):
        return partial(_by_chain_rule, found[0], found[1], model.parameter)
    if not (model.has_formula and likelihood.has_score):
        return None
    columns = {name: column[0] for name, column in likelihood.rows[:1].numbers(FLOATS)[0].items()}
    columns[OBSERVED] = FLOATS.broadcast(columns[OBSERVED], (2,))
    with working():
        curvature = _curvature(
            model, FLOATS.number(inner_point(likelihood.support.spans[0])), columns, FLOATS
        )
    # In a natural exponential family the observations never reach it, so it is its own expectation.
    return partial(_curvature, model) if not FLOATS.shape(curvature) else None


def _by_chain_rule(
    stated: Conjugacy,
    formula: Exact,
    parameter: str,
    value: Number,
    columns: Mapping[str, Number],
    m: Arithmetic,
) -> Number:
    def argument(value: Number, m: Arithmetic) -> Number:
        return evaluate(formula, m, {**columns, parameter: value})

    t, information = argument(value, m), m.square(m.derivative(argument, value))
    if (prior := stated.jeffreys) is None:
        return information * stated.information(t, m)  # type: ignore[misc]
    for base, power in ((t, prior.power), (1 - t, prior.complement)):
        information = information * m.power(base, m.number(2 * power)) if power else information
    return information


def _score(model: Model, value: Number, columns: Mapping[str, Number], m: Arithmetic) -> Number:
    return m.derivative(lambda t, duals: model.log_density(t, columns, duals), value)


def _curvature(model: Model, value: Number, columns: Mapping[str, Number], m: Arithmetic) -> Number:
    return -m.derivative(lambda t, duals: _score(model, t, columns, duals), value)


def _without_integrals(integral: InformationIntegral) -> Factor | None:
    """The information of an exponential family, which is told by its agreeing with the integral."""
    likelihood, rows = integral.likelihood, integral.rows
    model, (span, *others) = likelihood.model, likelihood.support.spans
    if others or likelihood.support.breaks or not (model.has_formula and likelihood.has_score):
        return None
    first = inner_point(span)
    trials = [inner_point(Span(span.low, first)), first, inner_point(Span(first, span.high))]
    trials += [far for far in (first - 9, first + 9) if span.low < far < span.high]
    sample = model.member(first, rows.row(0)).support().spans[0]
    x = sample.low if sample.step and sample.low > -math.inf else inner_point(sample)
    found = InformationSum(likelihood, rows, partial(_curvature_at_zero_score, model, x))
    with working(), suppress(ComputationError):
        points = Points(FLOATS, 0, FLOATS.array(trials), span)
        gap = found.log(points) - integral.log(points)
        return found if np.all((FLOATS.sign(gap) == 0) & (FLOATS.log2_error(gap) < -32)) else None
    return None


def _curvature_at_zero_score(
    model: Model, x: Exact, value: Number, columns: Mapping[str, Number], m: Arithmetic
) -> Number:
    """Where the curvature is linear in the score, its mean is its value at the score's mean, which is 0."""
    duals = DualArithmetic(m)
    row = {**columns, OBSERVED: duals.variable(m.number(x))}
    score, curvature = (f(model, value, row, duals) for f in (_score, _curvature))
    rate = duals.slope_of(curvature) / duals.slope_of(score)
    return duals.value_of(curvature) - rate * duals.value_of(score)


@attrs.frozen(slots=False)
class _Information(Factor):
    likelihood: Likelihood
    rows: Rows = attrs.field(eq=False)

    def own_digits(self) -> int:
        return self.likelihood.own_digits()


@attrs.frozen(slots=False)
class InformationSum(_Information):
    term: Term = attrs.field(eq=False)

    @property
    def cost(self) -> int:  # type: ignore[override]
        return len(self.rows)

    @property
    def support(self) -> Support:  # type: ignore[override]
        return self.likelihood.support

    @once_per_points
    def _sum(self, points: Points, slope: bool) -> Number:
        return sum_over_rows(self.term, self.rows, points, slope=slope)

    def log(self, points: Points) -> Number:
        return points.m.log(self._sum(points, False)) / 2

    def slope(self, points: Points) -> Number:
        return self._sum(points, True) / self._sum(points, False) / 2


class StatedInformation(InformationSum):
    """A formula whose terms may cancel as the parameter grows: tabulated from values in multiprecision."""

    differentiable, cost = False, COST_OF_A_LAW

    def log(self, points: Points) -> Number:
        return point_by_point(self, self._finely, points)

    def _finely(self, value: Exact, m: Numeric) -> Number:
        if (size := max(log_magnitude(value or 1), 0)) > 2 * m.bits:
            return math.nan
        fine = precise(m.bits + 16 + math.ceil(_BITS_LOST_PER_E * size))
        log = super().log(Points.at(value, fine))
        return (
            carried(log, fine, m)
            if m.vectorised
            else m.widen(m.number(fine.fraction(log)), fine.log2_error(log))
        )


class InformationIntegral(_Information):
    """The variance of the score, by an integral or a sum at each value of the parameter."""

    differentiable = False

    @property
    def cost(self) -> int:  # type: ignore[override]
        return len(self.rows) * COST_OF_A_LAW

    @property
    def support(self) -> Support:  # type: ignore[override]
        return Support(self.likelihood.support.spans)

    def log(self, points: Points) -> Number:
        return point_by_point(self, self._by_integration, points)

    def _by_integration(self, value: Exact, m: Numeric) -> Number:
        model = self.likelihood.model
        score = self._score if self.likelihood.has_score else self._quotient

        def information(row: Mapping[str, Exact]) -> Number:
            law = model.law_at(value, row)
            f = score(law, value, row, m)
            expect = partial(law.expect, m=m, depth=m.depth_bits, dominated=True)
            # A core's score lacks the slope of the constant, which is minus its mean.
            mean = expect(f) if self.likelihood.has_score and not model.has_formula else 0
            return expect(lambda points: m.square(f(points) - mean))

        rows = self.rows
        return m.log(sum(information(rows.row(i)) * m.number(rows.weight(i)) for i in range(len(rows)))) / 2

    def _score(self, law: Law, value: Exact, row: Mapping[str, Exact], _: Numeric) -> Integrand:
        model = self.likelihood.model

        def score(_: object, x: Number, m: Arithmetic) -> Number:
            columns = {name: m.number(number) for name, number in row.items()} | {OBSERVED: x}
            return _score(model, m.number(value), columns, m)

        return lambda points: law.evaluate(score, points)

    def _quotient(self, _: Law, value: Exact, row: Mapping[str, Exact], m: Numeric) -> Integrand:
        """The score from central differences. How two of them differ is the error."""
        room = min((abs(value - knot) for knot in self.likelihood.support.knots), default=1)
        if not room:
            return lambda points: points.full(math.nan)
        step = Fraction(2) ** (math.floor(log_magnitude(room) / math.log(2)) - m.bits // 3)
        laws = {k: self.likelihood.model.law_at(value + k * step, row) for k in (-2, -1, 1, 2)}

        def score(points: Points) -> Number:
            fine, coarse = (
                (laws[k].log_density(points) - laws[-k].log_density(points)) / points.m.number(2 * k * step)
                for k in (1, 2)
            )
            return points.m.widen(fine, points.m.log2(fine - coarse))

        return score
