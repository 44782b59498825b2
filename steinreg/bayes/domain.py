"""The values of the parameter that a model's constraints and the data allow, and the likelihood's kinks."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import pairwise
from typing import Any, TypeGuard

import attrs
import numpy as np

from steinreg.arithmetic.numeric import Plain
from steinreg.bayes.model import Model
from steinreg.bayes.rationals import NotRational, rationals
from steinreg.bayes.rows import OBSERVED, Rows
from steinreg.builtin.families.density import Density
from steinreg.core.errors import ComputationError, InputError, shorten
from steinreg.core.expression import (
    Exact,
    Expression,
    evaluate,
    free_names,
    is_infinite,
    spell,
    substitute,
    symbol,
)
from steinreg.core.family import Family
from steinreg.core.parameters import ListOf, Range, parameters_of
from steinreg.core.support import Span, Support, atom, ordered, plain
from steinreg.core.zeros import singular_points
from steinreg.numerics.accuracy import FLOATS, escalate, working
from steinreg.numerics.points import Points

MOST_KINKS = 500
_MOST_TRIED = 2000
_MOST_ROUNDS = 60
_FARTHEST_DOUBLING = 200
_INNER = Fraction(37, 61)
"""A share of the way along a stretch at which a formula is unlikely to do anything special."""
_FINE = Fraction(1, 256)
_X = symbol(OBSERVED)


@attrs.frozen
class _Condition:
    """That a formula is positive, or at least 0 if not `strict`; or, if `whole`, that it is a whole number."""

    formula: Exact
    strict: bool = False
    whole: bool = False

    def at(self, row: Mapping[str, Exact]) -> _Condition:
        exact = {name: Fraction(x) if isinstance(x, int) else x for name, x in row.items()}
        return attrs.evolve(self, formula=substitute(self.formula, exact))

    def holds(self, bindings: Mapping[str, Exact]) -> bool:
        try:
            value = self.at(bindings).formula
            return bool(
                value == math.floor(value) if self.whole else value > 0 if self.strict else value >= 0
            )
        except InputError:
            return False

    def fails(self, rows: Rows) -> Plain:
        """In which rows it fails, for a formula in their columns alone."""
        try:
            top, bottom = rationals(self.formula, rows)
        except NotRational:
            with working():
                value = evaluate(self.formula, FLOATS, rows.numbers(FLOATS)[0])
                value = value - FLOATS.floor(value + 0.5) if self.whole else value
                return np.isnan(value.value) | (
                    FLOATS.sign(value) != 0 if self.whole else FLOATS.sign(value) < 0
                )
        return top % bottom != 0 if self.whole else top <= 0 if self.strict else top < 0


def inner_point(span: Span) -> Exact:
    if is_infinite(span.low):
        point = _INNER if is_infinite(span.high) else span.high - _INNER
    else:
        point = span.low + _INNER * (1 if is_infinite(span.high) else span.high - span.low)
    return span.floor(point) if span.step else plain(point)


def where(holds: Callable[[Exact], bool], cuts: Iterable[Exact]) -> list[Span]:
    """The intervals on which a test holds, given every point at which its outcome may change."""
    spans: list[Span] = []
    for low, high in pairwise([-math.inf, *ordered(map(plain, cuts)), math.inf]):
        if holds(inner_point(Span(low, high))):
            spans.append(Span(spans.pop().low if spans and spans[-1].high == low else low, high))
    return spans


def domain(model: Model, rows: Rows) -> Support:
    """Where the likelihood is positive. Rows that no value of the parameter can give are refused."""
    sample_space = symbolic_support(model)
    conditions = [*_constraints(model.family), *_within(sample_space)]
    for condition in conditions:
        if not model.involves(condition.formula):
            merged = rows.merged(free_names(condition.formula)) if condition.whole else rows
            if np.any(failed := np.concatenate([condition.fails(block) for block in merged.blocks()])):
                raise _impossible(model, rows, int(merged.positions[failed].min()))
    varying = [condition for condition in conditions if model.involves(condition.formula)]
    if not (spans := _solve(model, rows, [condition for condition in varying if not condition.whole])):
        raise _no_value(model)
    if counts := [condition.formula for condition in varying if condition.whole]:
        spans = _on_whole_numbers(model, rows, spans, counts)
    else:
        spans = spans if model.has_formula else _where_defined(model, rows.row(0), spans)
        spans = _by_trial(model, rows, spans) if sample_space is None else spans
    suspects = rows[rows.extremes] if _is_one_piece(sample_space) else rows.merged(rows.columns)[:_MOST_TRIED]
    for index in range(len(suspects)):
        if not _can_give(model, inner_point(spans[0]), suspects.row(index)):
            raise _impossible(model, rows, int(suspects.positions[index]))
    breaks = [] if counts else _kinks(model, rows, sample_space)
    return Support(tuple(spans), tuple(x for x in breaks if any(span.low < x < span.high for span in spans)))


def needs_whole_numbers(model: Model) -> bool:
    return any(
        condition.whole and model.involves(condition.formula) for condition in _constraints(model.family)
    )


def allows(model: Model, rows: Rows, value: Exact) -> bool:
    """Whether the data can arise at exactly this value, as far as the most extreme rows tell."""
    return all(_can_give(model, value, rows.row(index)) for index in rows.extremes)


def _can_give(model: Model, value: Exact, row: Mapping[str, Exact]) -> bool:
    try:
        law, x = model.law_at(value, row), row[OBSERVED]
    except InputError:
        return False
    if law.support.covers(atom(x)) or any(span.low < x < span.high for span in law.support.intervals):
        return True
    # On an edge the density may be 0 or infinite.
    return escalate(lambda m: bool(np.isfinite(m.floats(law.log_density(Points.at(x, m))))), law.own_digits)


def symbolic_support(model: Model) -> Support | None:
    """The support of an observation, with formulas for its ends; None if the family needs numbers to tell."""
    try:
        return model.family.support()
    except InputError:
        return None


def _constraints(family: Family) -> Iterator[_Condition]:
    for field in parameters_of(type(family)):
        value, constraint = getattr(family, field.name), field.constraint
        for item in value if isinstance(value, tuple) else [value]:
            if isinstance(item, Family):
                yield from _constraints(item)
            elif free_names(item):
                yield from _in_range(item, constraint.item if isinstance(constraint, ListOf) else constraint)
        for relation, name in field.relations:
            other = getattr(family, name)
            if not (is_infinite(value) or is_infinite(other)) and free_names(gap := value - other):
                yield _Condition(-gap if relation == "at_most" else gap, strict=relation == "above")


def _in_range(formula: Exact, allowed: Any) -> Iterator[_Condition]:
    if not is_infinite(allowed.low):
        yield _Condition(formula - allowed.low, not allowed.closed_low)
    if not is_infinite(allowed.high):
        yield _Condition(allowed.high - formula, not allowed.closed_high)
    if allowed.whole:
        yield _Condition(formula, whole=True)


def _is_one_piece(support: Support | None) -> TypeGuard[Support]:
    return support is not None and len(support.spans) == 1


def _within(support: Support | None) -> Iterator[_Condition]:
    """That an observation lies in a support of one piece. Others are left to the laws themselves."""
    if _is_one_piece(support):
        (span,) = support.spans
        yield from _in_range(_X, Range(span.low, span.high, closed_low=True, closed_high=True))
        if span.step:
            yield _Condition((_X - span.origin) / span.step, whole=True)


def _solve(model: Model, rows: Rows, conditions: list[_Condition]) -> list[Span]:
    """Solve for the extreme rows, then add whichever row rules out most of that solution, until none does."""
    chosen = set(rows.extremes)
    for _ in range(_MOST_ROUNDS):
        stated = {condition.at(rows.row(index)) for condition in conditions for index in chosen}
        spans = where(
            lambda x: all(condition.holds({model.parameter: x}) for condition in stated),  # noqa: B023
            [x for condition in stated for x in singular_points(condition.formula)],
        )
        ends = [
            end for span in spans for end in (span.low, inner_point(span), span.high) if not is_infinite(end)
        ]
        worst = {index for c in conditions for x in ends for index in _worst_row(c, model.parameter, x, rows)}
        if worst <= chosen:
            return spans
        chosen |= worst
    raise ComputationError(f"The range of {model.parameter} that the data allows could not be found.")


def _worst_row(condition: _Condition, parameter: str, value: Exact, rows: Rows) -> list[int]:
    names = free_names(condition.formula) - {parameter}
    if len(names) < 2:
        return []
    with working():
        slack = evaluate(
            condition.formula, FLOATS, {**rows.numbers(FLOATS)[0], parameter: FLOATS.number(value)}
        )
        return [int(np.nanargmin(slack.value))] if np.any(FLOATS.sign(slack) < 0) else []


def moving_ends(model: Model, row: Mapping[str, Exact], value: Exact) -> list[Exact]:
    """Formulas for the ends of the support that move with the parameter, as they are near one value of it.

    A family that branches on the parameter is given the value in a wrapping, which is then found in the ends.
    """
    wrapped = Expression("neg", (-value,))

    def unwrapped(part: Exact) -> Exact:
        if not isinstance(part, Expression) or part is wrapped:
            return symbol(model.parameter) if part is wrapped else part
        return Expression(part.operation, tuple(map(unwrapped, part.operands)))

    spans = model.member(wrapped, row).support().spans
    return list(filter(model.involves, (unwrapped(end) for span in spans for end in (span.low, span.high))))


def _where_defined(model: Model, row: Mapping[str, Exact], spans: list[Span]) -> list[Span]:
    """A family may refuse values that no constraint states, as a density does those that give it infinite mass."""

    def defined(x: Exact) -> bool:
        try:
            model.member(x, row)
        except InputError:
            return False
        return any(span.low < x < span.high for span in spans)

    cuts = [end for span in spans for end in (span.low, span.high)]
    for span in spans:
        probes = sorted(sign * _INNER * Fraction(4) ** k for sign in (-1, 1) for k in (-1, 1, 3))
        sides = [(x, defined(x)) for x in probes if span.low < x < span.high]
        for (low, before), (high, after) in pairwise(sides):
            if before != after:
                cuts.append(_edge(defined, *((low, high) if before else (high, low))))
    if not (found := where(defined, cuts)):
        raise _no_value(model)
    return found


def _edge(holds: Callable[[Exact], bool], inside: Exact, outside: Exact) -> Exact:
    """Where a test stops holding: exactly if that is at a simple fraction, and else just beyond it."""
    while abs(outside - inside) > _FINE:
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    simple, hair = middle.limit_denominator(12), (outside - inside) / 1000
    return simple if holds(simple - hair) and not (holds(simple) and holds(simple + hair)) else outside


def _by_trial(model: Model, rows: Rows, spans: list[Span]) -> list[Span]:
    """For a family whose support takes one form or another, depending on the parameter."""
    if model.covariates and len(rows) > _MOST_TRIED:
        raise InputError(f"With columns in {shorten(model)}, the limit is {_MOST_TRIED:,} rows.")
    tried = [rows.row(index) for index in (range(len(rows)) if model.covariates else rows.extremes)]
    cuts = [0, *(end for span in spans for end in (span.low, span.high))]
    for ends in pairwise([-math.inf, *ordered(cuts), math.inf]):
        if any(span.covers(Span(*ends)) for span in spans):
            for row in tried:
                formulas = moving_ends(model, row, inner_point(Span(*ends)))
                cuts += [x for end in formulas for x in singular_points(end - row[OBSERVED])]
    if not (found := where(lambda x: all(_can_give(model, x, row) for row in tried), cuts)):
        raise _no_value(model)
    return found


def _on_whole_numbers(model: Model, rows: Rows, spans: list[Span], counts: list[Exact]) -> list[Span]:
    """The run of whole numbers at which the data can arise, its ends found by bisection."""
    for index in rows.extremes:
        for formula in counts:
            whole = _Condition(formula, whole=True).at(rows.row(index))
            if [whole.holds({model.parameter: Fraction(k, 6)}) for k in (6, 12, 8, 9)] != [
                True,
                True,
                False,
                False,
            ]:
                raise InputError(
                    f"{shorten(spell(formula))} must be whole: make it the free parameter itself."
                )
    hull = Span(-math.inf, math.inf, 1).clipped(spans[0].low, spans[-1].high)
    if hull is None:
        raise _no_value(model)

    def possible(value: int) -> bool:
        return hull.low <= value <= hull.high and allows(model, rows, value)

    observed = [math.floor(rows.row(index)[OBSERVED]) for index in rows.extremes]
    guesses = [hull.low, hull.high, *observed, *(2**k for k in range(_FARTHEST_DOUBLING))]
    inside = next((guess for guess in guesses if not is_infinite(guess) and possible(guess)), None)
    if inside is None:
        raise _no_value(model)
    return [Span(_last(possible, inside, -1), _last(possible, inside, 1), 1)]


def _last(possible: Callable[[int], bool], inside: int, direction: int) -> Exact:
    if possible(inside + direction * 2**_FARTHEST_DOUBLING):
        return direction * math.inf
    stride = 1
    while possible(inside + direction * stride):
        inside, stride = inside + direction * stride, 2 * stride
    while stride := stride // 2:
        inside += direction * stride * possible(inside + direction * stride)
    return inside


def _kinks(model: Model, rows: Rows, sample_space: Support | None) -> list[Exact]:
    """Where a formula for a parameter has a kink, or a break of the density passes an observation."""
    formulas = list(model.family.numbers())
    if isinstance(core := model.core, Density):
        formulas.append(substitute(core.formula, {core.variable: _X}))
    formulas = [formula for formula in formulas if "abs(" in spell(formula)]
    if sample_space is not None:
        pieces = sample_space.spans if len(sample_space.spans) > 1 else ()
        knots = [*sample_space.breaks, *(end for span in pieces for end in (span.low, span.high))]
        formulas += [knot - _X for knot in knots if model.involves(knot)]
    found: list[Exact] = []
    for formula in filter(model.involves, formulas):
        distinct = rows.merged(free_names(formula) - {model.parameter})
        if len(distinct) > MOST_KINKS:
            raise InputError(
                f"The likelihood of {shorten(model)} has a kink at each of {len(distinct):,} distinct"
                f" observations. The limit is {MOST_KINKS}."
            )
        for index in range(len(distinct)):
            found += singular_points(_Condition(formula).at(distinct.row(index)).formula)
    return ordered(map(plain, found))


def _no_value(model: Model) -> InputError:
    return InputError(f"No value of {model.parameter} lets {shorten(model)} give all of the data.")


def _impossible(model: Model, rows: Rows, position: int) -> InputError:
    row = rows.row(int(np.flatnonzero(rows.positions == position)[0]))
    try:
        family = model.family.substitute({name: Fraction(row[name]) for name in model.covariates})
    except InputError as error:
        return InputError(f"Row {position + 1} of the data does not fit the model. {error}")
    support = symbolic_support(attrs.evolve(model, family=family))
    fixed = support is not None and not any(free_names(s.low) | free_names(s.high) for s in support.spans)
    return InputError(
        f"Observation {position + 1} is {shorten(spell(row[OBSERVED]))}, which is outside the support of"
        f" {shorten(family)}{f', {shorten(support)}' if fixed else ''}."
    )
