"""Stein factors, and the bound from a user's own c-operator."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

import attrs

from steinreg.arithmetic.numeric import Numeric
from steinreg.bounds.kernel import slope_envelope
from steinreg.bounds.stein_pair import SteinPair, cells_within
from steinreg.calculus.callables import Adapted
from steinreg.calculus.evaluation import value_at
from steinreg.calculus.membership import membership
from steinreg.calculus.operators import TermOperators
from steinreg.calculus.outline import Outline, exact_value, outline
from steinreg.calculus.partition import expectation, partition, sign_changes
from steinreg.calculus.terms import Term
from steinreg.core.errors import ComputationError, InputError, NotApplicable, Unresolved
from steinreg.core.family import Number
from steinreg.core.results import checked_metric
from steinreg.core.value import INFINITY, ZERO, Value
from steinreg.distances.pair import Pair
from steinreg.laws.law import Law
from steinreg.laws.tail_ratios import tail_ratios
from steinreg.numerics.accuracy import Computation, Rounding, settle
from steinreg.numerics.chart import Cell
from steinreg.numerics.points import Points
from steinreg.numerics.supremum import supremum

_GRID = 8
_PARAMETER_DIGITS = 6
_SEARCH_DIGITS = 10


@attrs.frozen
class BestBound:
    """The least bound found, and the parameter at which it holds."""

    value: Value
    parameter: Fraction


def _checked(operators: TermOperators, metric: str) -> str:
    """The metric, if the target has Stein factors for it."""
    metric, law = checked_metric(metric), operators.law
    if metric in ("hellinger", "kl"):
        raise InputError(f"Stein factors are for tv, kolmogorov and wasserstein, not {metric}.")
    if abs(operators.shift) != operators.view.setting.step:
        raise NotApplicable("the setting's difference does not step along the target's own lattice")
    if law.support.has_gaps:
        raise NotApplicable("the support of the target has gaps")
    if metric == "wasserstein" and not law.has_moment(1):
        raise NotApplicable("the target has no finite mean")
    return metric


def _positive(compute: Computation, term: Term, digits: int, rounding: Rounding = "nearest") -> Value:
    Adapted(term).require(digits)
    return settle(compute, digits, lambda: outline(term).own_digits, rounding=rounding, is_zero=lambda: False)


def _vanishes_inside(law: Law, f: Term, cells: Sequence[Cell], m: Numeric) -> bool:
    """Whether f is 0 where two cells meet, or changes sign anywhere, however little mass lies there."""
    if any(not m.sign(value_at(f, Points.at(cell.span.low, m))) for cell in cells[1:]):
        if m.vectorised:
            raise Unresolved("f may vanish")
        return True

    def far_reaching(points: Points) -> Number:
        return 1 / (1 + points.m.square(points.minus(law.centre)))

    return any(sign_changes([f], cell, far_reaching, m) for cell in cells)


def _largest_solution(operators: TermOperators, f: Term, metric: str, m: Numeric) -> Number:
    """κ(f) = sup M/(|f|·p), over the points where the solutions are not 0 by construction."""
    law, shift = operators.law, operators.shift
    inner = cells_within(law.cells, law.support.low - min(shift, 0), law.support.high - max(shift, 0))
    cells = partition(inner, outline(abs(f)), law.density, m)
    if shift:
        if any(cell.span.is_atom and exact_value(f, cell.span.low) == 0 for cell in cells):
            return math.inf
    elif not (law.has_moment(1) and f is operators.kernel):
        # Where |f| dips, the envelope has a pole, or a peak that may be too narrow for a grid.
        cells = partition(cells, Outline(switches=(f.slope,)), law.density, m)
        if _vanishes_inside(law, f, cells, m):
            return math.inf

    def envelope(points: Points) -> Number:
        ratios = tail_ratios(law, points)
        summed = (ratios.balance if metric == "wasserstein" else ratios.spread)(inclusive=shift > 0)
        return summed / abs(value_at(f, points) * operators.view.operators.gain(points))

    return supremum(envelope, cells, m) if cells else 0


def value_factor(operators: TermOperators, f: Term, metric: str, digits: int) -> Value:
    metric = _checked(operators, metric)
    return _positive(lambda m: _largest_solution(operators, f, metric, m), operators.restricted(f), digits)


def slope_factor(operators: TermOperators, metric: str, digits: int) -> Value:
    metric, law, step = _checked(operators, metric), operators.law, abs(operators.shift)
    cells = cells_within(law.cells, law.support.low + step, law.support.high - step)

    def largest(m: Numeric) -> Number:
        return (
            supremum(lambda points: slope_envelope(tail_ratios(law, points), metric), cells, m)
            if cells
            else 0
        )

    return _positive(largest, operators.kernel, digits)


class COperatorBound:
    """d ≤ κ(c)·E_q|T_p c − T_q c|, for two densities."""

    def __init__(self, target: TermOperators, other: TermOperators, metric: str) -> None:
        self.target, self.other, self.metric = target, other, _checked(target, metric)
        if target.shift:
            raise NotApplicable("the c-operator bound is for settings with a derivative")
        self.pair = Pair(target.law, other.law)
        SteinPair(self.pair, target.law).require_nested()

    def at(self, c: Term, digits: int) -> Value:
        self._require_in_both_classes(c)
        return self._value(c, digits)

    def _require_in_both_classes(self, c: Term) -> None:
        for role, operators in (("the target", self.target), ("the other law", self.other)):
            if not (verdict := membership(operators, c)):
                raise NotApplicable(
                    f"for {role}, c is {str(verdict).replace('f·p', 'c·p').replace('Tf', 'Tc')}"
                )

    def _value(self, c: Term, digits: int) -> Value:
        if self.pair.same:
            return ZERO
        if self.metric == "wasserstein" and not self.other.law.has_moment(1):
            return INFINITY
        gap = abs(c) * abs(self.target.score - self.other.score)

        def bound(m: Numeric) -> Number:
            factor = _largest_solution(self.target, c, self.metric, m)
            if isinstance(factor, float):
                return factor
            return factor * expectation(self.other.law, gap, m, self.pair.shared_cells)

        return _positive(bound, gap, digits, "up")

    def least(
        self, family: Callable[[Fraction], Term], low: Fraction, high: Fraction, digits: int
    ) -> BestBound:
        """Ever finer grids of round numbers about the best parameter so far, since the least often lies on one."""
        best, least, refusal = low, INFINITY, None
        tried: set[Fraction] = set()

        def consider(parameter: Fraction) -> None:
            nonlocal best, least, refusal
            if parameter in tried or not low <= parameter <= high:
                return
            tried.add(parameter)
            c = family(parameter)
            try:
                if (value := self._value(c, _SEARCH_DIGITS)) < least:
                    self._require_in_both_classes(c)
                    best, least = parameter, value
            except (NotApplicable, ComputationError) as error:
                refusal = error

        decade = Fraction(10) ** math.floor(math.log10((high - low) / _GRID))
        spacing = max(
            decade * k for k in (1, 2, 5) if decade * k * _GRID <= (high - low) * Fraction(1001, 1000)
        )
        for parameter in (
            *(k * spacing for k in range(math.ceil(low / spacing), high // spacing + 1)),
            low,
            high,
        ):
            consider(parameter)
        if least == INFINITY:
            raise NotApplicable(
                f"no parameter that was tried gives a finite bound{f': {refusal}' * bool(refusal)}"
            )
        while spacing > (high - low) / 10**_PARAMETER_DIGITS:
            spacing, middle = spacing / 2, best
            consider(middle - spacing)
            if best == middle:
                consider(middle + spacing)
        return BestBound(self._value(family(best), digits), best)
