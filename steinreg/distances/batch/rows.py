"""Members of one family side by side, with a row of parameters each."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from steinreg.arithmetic.base import Arithmetic
from steinreg.arithmetic.doubled import DoubledArithmetic
from steinreg.arithmetic.numeric import Plain
from steinreg.arithmetic.rough import ROUGH
from steinreg.core.errors import Unresolved
from steinreg.core.exact import to_exact
from steinreg.core.expression import Exact, evaluate
from steinreg.core.family import Number
from steinreg.laws.formula_law import FormulaLaw
from steinreg.laws.law import Law


def fits_a_batch(law: Law) -> bool:
    """Whether the law is one hump on one span, given in full by formulas."""
    family = law.family
    return (
        type(law) is FormulaLaw
        and family.normalised
        and hasattr(family, "bulk")
        and len(law.support.spans) == 1
    )


class Rows:
    """A law whose free parameters are bound to columns of shape (rows, 1). Without any it is one member."""

    def __init__(self, law: Law, columns: Mapping[str, Plain] | None = None) -> None:
        self.law, self.columns = law, columns or {}
        self._bound: dict[Arithmetic, Any] = {}
        (self.span,) = law.support.spans
        self.low, self.high = self.rough(self.span.low), self.rough(self.span.high)
        self.centre, self.width = self.parameters(ROUGH).bulk(ROUGH)

    def __getitem__(self, rows: Plain) -> Rows:
        return Rows(self.law, {name: column[rows] for name, column in self.columns.items()})

    def rough(self, value: Exact) -> Plain:
        return evaluate(value, ROUGH, self._columns_in(ROUGH)) if self.columns else ROUGH.number(value)

    def parameters(self, m: Arithmetic) -> Any:
        if m not in self._bound:
            columns = self._columns_in(m)
            convert = (lambda value: evaluate(value, m, columns)) if columns else m.number
            self._bound[m] = self.law.family.converted(convert)
        return self._bound[m]

    def _columns_in(self, m: Arithmetic) -> dict[str, Number]:
        if isinstance(m, DoubledArithmetic):
            # At this precision it shows that a float means the decimal that it prints as.
            return {
                name: m.array([to_exact(v) for v in c[:, 0]])[:, None] for name, c in self.columns.items()
            }
        return {name: m.number(column.astype(float)) for name, column in self.columns.items()}

    def formula(self, hook: str, x: Number, m: Arithmetic) -> Number:
        if (formula := self.law.formula(hook)) is None:
            raise Unresolved(f"there is no formula for the {hook}")
        return formula(self.parameters(m), x, m)

    def tail(self, x: Number, upper: bool, m: Arithmetic) -> Number:
        """The CDF or the upper tail, at points inside the support."""
        if (formula := getattr(self.parameters(m), "sf" if upper else "cdf", None)) is None:
            raise Unresolved("there is no formula for the tail")
        return formula(x, m)

    def has_mean(self) -> Plain:
        if not hasattr(self.law.family, "mean"):
            return False
        index = self.law.tail_index()
        return np.isfinite(self.high - self.low) | (self.rough(-math.inf if index is None else index) > 1.001)
