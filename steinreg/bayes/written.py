"""A log-likelihood that the user has written as a Python function."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeGuard

import attrs
import numpy as np

from steinreg.arithmetic.base import Arithmetic
from steinreg.bayes.domain import MOST_KINKS, where
from steinreg.bayes.factor import COST_OF_A_LAW, Factor
from steinreg.bayes.likelihood import argument, data_hints, sum_over_rows
from steinreg.bayes.rows import OBSERVED, Rows
from steinreg.calculus.callables import Adapted, adapt
from steinreg.calculus.evaluation import Site
from steinreg.calculus.outline import Outline
from steinreg.calculus.rebinding import rebound
from steinreg.calculus.terms import Term, term
from steinreg.core.errors import InputError
from steinreg.core.expression import Exact
from steinreg.core.family import Number
from steinreg.core.support import Span, Support, ordered
from steinreg.numerics.accuracy import escalate
from steinreg.numerics.points import Points, once_per_points

_FEW_ROWS = 8
_FEW_DIGITS = 18
_MOST_SEPARATE_ROWS = 20_000
_BRANCHING = {"choose", "floor", "opaque"}


def is_function(given: object) -> TypeGuard[Callable[..., Any]]:
    """SciPy's distributions and families' classes can be called too."""
    return callable(given) and not isinstance(given, type) and not hasattr(given, "cdf")


class _SiteOfRows(Site):
    """A site at which one term stands for a whole array of observations."""

    def __init__(self, x: Number, m: Arithmetic, datum: Term, observed: Number) -> None:
        super().__init__(x, m)
        self._datum, self._observed = datum, observed

    def value(self, term: Term) -> Number:
        return self._observed if term is self._datum else super().value(term)


@attrs.frozen(slots=False)
class WrittenLikelihood(Factor):
    """`function(theta, x)` for each observation, or `function(theta)` if there are no rows."""

    function: Callable[..., Any]
    rows: Rows | None
    within: Span

    def __str__(self) -> str:
        name = getattr(self.function, "__name__", "")
        return name if name.isidentifier() else "<function>"

    @cached_property
    def _distinct(self) -> Rows | None:
        return None if self.rows is None else self.rows.merged(self.rows.columns)

    @cached_property
    def _recordable(self) -> Any:
        return rebound(self.function)

    def _for_row(self, x: Exact, stand_in: Term | None = None) -> Adapted:
        exact = stand_in if stand_in is not None else x if isinstance(x, int) else term(x)
        plain = x if isinstance(x, int) else float(x)
        return adapt(lambda t: self._recordable(t, exact) if isinstance(t, Term) else self.function(t, plain))

    @cached_property
    def _shared(self) -> tuple[Term, Adapted] | None:
        """One record for all the rows, and the term in it that is the observation, if the code has no branch."""
        if self._distinct is None or len(self._distinct) <= _FEW_ROWS:
            return None
        first = self._distinct.row(0)[OBSERVED]
        datum = Term("constant", detail=first)
        recorded = self._for_row(first, datum)
        pending, seen = [recorded.term], set()
        while pending:
            if (part := pending.pop()).operation in _BRANCHING:
                return None
            seen.add(id(part))
            pending += [operand for operand in part.operands if id(operand) not in seen]
        return datum, recorded

    @cached_property
    def _separate(self) -> list[tuple[Exact, Adapted]]:
        """Weights and records: of every row, or of the extreme ones if a shared record does the sums."""
        if (rows := self._distinct) is None:
            return [(1, adapt(self.function))]
        if self._shared is None and len(rows) > _MOST_SEPARATE_ROWS:
            raise InputError(
                f"A log-likelihood that branches, or runs only on floats, takes at most {_MOST_SEPARATE_ROWS:,}"
                f" distinct observations, not {len(rows):,}."
            )
        chosen = rows.extremes if self._shared else range(len(rows))
        return [(rows.weight(i), self._for_row(rows.row(i)[OBSERVED])) for i in chosen]

    @cached_property
    def _outline(self) -> Outline:
        found = Outline()
        for _, record in self._separate:
            found |= record.outline
            if len(found.breaks) > MOST_KINKS:
                raise InputError(f"The log-likelihood has too many kinks. The limit is {MOST_KINKS}.")
        return found

    @cached_property
    def support(self) -> Support:  # type: ignore[override]
        """The stretches between the function's breaks on which it is finite."""
        low, high = self.within.low, self.within.high
        cuts = ordered(x for x in self._outline.breaks if low < x < high)
        if not (spans := where(lambda x: low < x < high and self.allows(x), [low, *cuts, high])):
            raise InputError(
                "The log-likelihood has no finite value. Give the parameter's range with low= and high=."
            )
        return Support(
            tuple(spans), tuple(x for x in cuts if any(span.low < x < span.high for span in spans))
        )

    @property
    def cost(self) -> int:  # type: ignore[override]
        if self._shared and self._distinct:
            return len(self._distinct)
        return COST_OF_A_LAW if self._outline.noisy else 16 * len(self._separate)

    @property
    def limited_by(self) -> str:  # type: ignore[override]
        return self._outline.limited_by if self._outline.most_digits < _FEW_DIGITS else ""

    @property
    def differentiable(self) -> bool:  # type: ignore[override]
        return not self._outline.noisy

    def _term(self, value: Number, columns: Mapping[str, Number], m: Arithmetic) -> Number:
        assert self._shared is not None
        datum, record = self._shared
        return _SiteOfRows(value, m, datum, columns[OBSERVED]).value(record.term)

    def _sum(self, value: Number, m: Arithmetic) -> Number:
        return sum(record(value, m) * m.number(weight) for weight, record in self._separate)

    @once_per_points
    def log(self, points: Points) -> Number:
        if self._shared and self._distinct:
            return sum_over_rows(self._term, self._distinct, points)
        return points.full(self._sum(argument(points), points.m))

    @once_per_points
    def slope(self, points: Points) -> Number:
        if self._shared and self._distinct:
            return sum_over_rows(self._term, self._distinct, points, slope=True)
        return points.full(points.m.derivative(self._sum, argument(points)))

    def own_digits(self) -> int:
        return self._outline.own_digits

    def hints(self) -> Sequence[Exact]:
        return () if self._distinct is None else data_hints(self._distinct, self.cost)

    def allows(self, value: Exact) -> bool:
        return escalate(lambda m: bool(np.isfinite(m.floats(self.log(Points.at(value, m))))), self.own_digits)
