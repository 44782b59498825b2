"""The likelihood of the data under a model, by the quickest route that the model allows."""

from __future__ import annotations

import math
import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import attrs
import numpy as np

from steinreg.arithmetic.anchored import Anchored
from steinreg.arithmetic.base import Arithmetic
from steinreg.arithmetic.dual import DualArithmetic
from steinreg.arithmetic.numeric import Numeric
from steinreg.bayes import domain
from steinreg.bayes.conjugate import likelihood_exponents
from steinreg.bayes.factor import COST_OF_A_LAW, Factor, Shape
from steinreg.bayes.model import Model
from steinreg.bayes.rows import OBSERVED, Rows
from steinreg.bounds.budget import check_time
from steinreg.core.conjugacy import Exponents
from steinreg.core.errors import ComputationError, InputError, Unresolved
from steinreg.core.expression import Exact
from steinreg.core.family import Number
from steinreg.core.support import Span, Support
from steinreg.laws.at_places import at_places
from steinreg.laws.law import once_per_arithmetic
from steinreg.numerics.accuracy import FLOATS, no_finer_than, working
from steinreg.numerics.points import Points, once_per_points

Term = Callable[[Number, Mapping[str, Number], Arithmetic], Number]
"""One observation's log-likelihood, from the parameter and the columns."""

_BLOCK = 1 << 13
"""Terms at a time. This many stay in the processor's cache, and memory does not grow with the data."""
_MOST_PRECISE_TERMS = 10**6
_MOST_SECONDS = 10
_MOST_HINTS = 2000
_FEW_HINTS = 16


def argument(points: Points) -> Number:
    """The parameter for a formula. Next to 1 the offset is kept apart, so that 1 − p has every digit."""
    return Anchored(points.m, points.m.number(1), points.offset) if points.anchor == 1 else points.x


def sum_over_rows(term: Term, rows: Rows, points: Points, *, slope: bool = False) -> Number:
    """The weighted sum of a term, or of its derivative, at each point."""
    m, count = points.m, math.prod(points.shape)
    if not m.vectorised and count * len(rows) > _MOST_PRECISE_TERMS:
        raise ComputationError(f"{len(rows):,} distinct observations are too many to sum in multiprecision.")
    (columns, weights), duals = rows.numbers(m), DualArithmetic(m)
    width = min(len(rows), max(_BLOCK // max(count, 1), _BLOCK // 32))
    offsets, height = m.reshape(points.offset, (-1, 1)), _BLOCK // width

    def block_sum(offset: Number, block: slice) -> Number:
        check_time()
        value = argument(points.moved(offset))
        part = {name: column[block] for name, column in columns.items()}
        terms = duals.differentiate(lambda t, d: term(t, part, d), value) if slope else term(value, part, m)
        terms = m.broadcast(terms, (m.shape(offset)[0], len(rows.positions[block])))
        return m.sum(terms if weights is None else terms * weights[block])[:, None]

    blocks = [slice(start, start + width) for start in range(0, len(rows), width)]
    sums = [
        m.sum(m.concatenate([block_sum(offsets[start : start + height], block) for block in blocks]))
        for start in range(0, count, height)
    ]
    return m.reshape(m.concatenate(sums), points.shape) if sums else points.full(0)


def point_by_point(factor: Factor, value_at: Callable[[Exact, Numeric], Number], points: Points) -> Number:
    """A function that needs an exact parameter. It has no value where this arithmetic cannot reach one."""
    m, hull, offsets = points.m, points.hull, points.m.reshape(points.offset, (-1,))
    spent = vars(factor).setdefault("_seconds", Counter())
    tier = 0 if m.vectorised else math.ceil(m.bits / 512)

    def one(offset: Number) -> Number:
        check_time()
        if spent[tier] > _MOST_SECONDS * max(tier, 1) ** 2:
            raise ComputationError(
                f"The model needs an integral at each value of {factor.parameter}, and here those take too long."
                " Truncate the prior to the values that matter, or ask for fewer digits."
            )
        if not abs(m.log2_bound(offset)) < 4000 and not points.hull.is_atom:
            return m.number(math.nan)
        place, start = points.anchor + m.fraction(offset), time.thread_time()
        try:
            with no_finer_than(m):
                value = m.number(value_at(hull.floor(place + hull.step / 2) if hull.step else place, m))
        except (ComputationError, InputError):
            return m.number(math.nan)
        finally:
            spent[tier] += time.thread_time() - start
        # The point itself was rounded, by a few times what the law's own rounding of it accounts for.
        return m.widen(value, m.log2_error(value) + 2)

    return m.reshape(m.concatenate([one(offsets[i]) for i in range(m.shape(offsets)[0])]), points.shape)


def data_hints(rows: Rows, cost: int) -> Sequence[Exact]:
    """A location's likelihood may have a spike at any observation."""
    values = np.unique(rows.columns[OBSERVED].floats)
    return list(values if cost <= _MOST_HINTS else np.quantile(values, np.linspace(0, 1, _FEW_HINTS)))


@attrs.frozen(slots=False)
class Likelihood(Factor):
    model: Model
    rows: Rows

    def __str__(self) -> str:
        return str(self.model)

    @property
    def parameter(self) -> str:
        return self.model.parameter

    @cached_property
    def support(self) -> Support:  # type: ignore[override]
        return domain.domain(self.model, self.rows)

    @cached_property
    def exponents(self) -> Exponents | None:  # type: ignore[override]
        return likelihood_exponents(self.model, self.rows)

    @cached_property
    def _shape(self) -> Shape | None:
        return None if self.exponents is None else Shape(self.exponents)

    @cached_property
    def _distinct(self) -> Rows:
        return self.rows.merged(self.rows.columns)

    @cached_property
    def _groups(self) -> list[Rows]:
        """The rows that share their covariates, and so their law, each group sorted."""
        rows = self._distinct
        rows = rows[np.argsort(rows.columns[OBSERVED].sort_keys()[0])]
        members: dict[tuple[Exact, ...], list[int]] = {}
        for index in range(len(rows)) if self.model.covariates else ():
            members.setdefault(tuple(rows.columns[n].item(index) for n in self.model.covariates), []).append(
                index
            )
        return [rows[indices] for indices in members.values()] or [rows]

    @cached_property
    def cost(self) -> int:  # type: ignore[override]
        if self._shape:
            return 1
        return len(self._distinct) + (0 if self.model.has_formula else COST_OF_A_LAW * len(self._groups))

    @property
    def differentiable(self) -> bool:  # type: ignore[override]
        return self._shape is not None or (self.model.has_formula and self.has_score)

    @cached_property
    def has_score(self) -> bool:
        """Whether the model has a core, with a derivative in the parameter."""
        if self.model.core is None:
            return False
        try:
            with working():
                at = Points.at(domain.inner_point(self.support.spans[0]), FLOATS)
                sum_over_rows(self.model.log_density, self.rows[:1], at, slope=True)
        except ComputationError as error:
            return isinstance(error, Unresolved)
        return True

    @property
    def smooth(self) -> bool:  # type: ignore[override]
        return self.model.has_formula and self.model.family.smooth

    def _through_laws(self, value: Exact, m: Numeric) -> Number:
        total = m.number(0)
        for group in self._groups:
            law, weights = self.model.law_at(value, group.row(0)), group.numbers(m)[1]
            terms = at_places(law.log_density, law, group.columns[OBSERVED], m)
            total = total + m.sum(terms if weights is None else terms * weights)
        return total

    @once_per_arithmetic
    def _line(self, m: Numeric, hull: Span) -> tuple[Number, Number] | None:
        """The log at the start of a stretch between two kinks, and its slope, if it is straight there."""
        kinks = self.support.breaks
        after = bisect_right(kinks, hull.low)
        if hull.step or not (0 < after < len(kinks) and hull.low < hull.high <= kinks[after]):
            return None
        offsets = m.array(np.array([0.01, 0.4, 0.99])) * m.number(hull.high - hull.low)
        points = Points(m, hull.low, offsets, hull)
        logs, slopes = (
            sum_over_rows(self.model.log_density, self._distinct, points, slope=k) for k in (False, True)
        )
        if np.any(m.sign(bend := slopes - slopes[1])):
            return None
        slope = m.widen(slopes[1], m.log2_bound(bend).max())
        return logs[0] - slope * offsets[0], slope

    @once_per_points
    def log(self, points: Points) -> Number:
        if self._shape:
            return self._shape.log(points)
        if self.differentiable and (line := self._line(points.m, points.hull)):
            return line[0] + line[1] * points.minus(points.hull.low)
        if self.model.has_formula:
            return sum_over_rows(self.model.log_density, self._distinct, points)
        return point_by_point(self, self._through_laws, points)

    @once_per_points
    def slope(self, points: Points) -> Number:
        if self._shape:
            return self._shape.slope(points)
        if line := self._line(points.m, points.hull):
            return points.full(line[1])
        return sum_over_rows(self.model.log_density, self._distinct, points, slope=True)

    def own_digits(self) -> int:
        return (
            self._shape.own_digits()
            if self._shape
            else max(self.model.family.own_digits(), self.rows.own_digits)
        )

    def hints(self) -> Sequence[Exact]:
        return () if self._shape else data_hints(self._distinct, self.cost)

    def allows(self, value: Exact) -> bool:
        return domain.allows(self.model, self.rows, value)
