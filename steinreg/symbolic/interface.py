"""A distribution's formulas, and bounds as formulas, as users hold them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import attrs

from steinreg.core.display import html_from, text_from
from steinreg.core.extras import require
from steinreg.core.registry import Registry
from steinreg.core.results import Bound, Comparison, Side
from steinreg.core.setting import Setting
from steinreg.laws.distribution import Distribution, distribution


@attrs.frozen(kw_only=True)
class Formulas:
    """SymPy expressions in `variable` and the free parameters, on the support. One with no closed form is None."""

    distribution: str
    setting: str
    variable: Any = None
    support: Any = None
    density: Any = None
    """Against the setting's measure; only up to a constant unless `normalised`."""
    normalised: bool = True
    score: Any = None
    mean: Any = None
    kernel: Any = None
    operator: Any = None
    """The standard operator, applied to a function g."""
    conditions: tuple[Any, ...] = ()
    """What the free parameters must satisfy for the kernel to exist."""
    reason: str | None = None
    """Why a formula is missing, if one is."""

    _repr_html_ = html_from("formulas:formulas_table")
    __str__ = text_from("formulas:formulas_table")


@attrs.frozen
class FormulaBound(Bound):
    """A bound whose value is a SymPy expression, which holds where all the conditions do."""

    conditions: tuple[Any, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        return {**super().as_dict(), "conditions": list(map(str, self.conditions))}


@attrs.frozen
class FormulaComparison(Comparison):
    """A comparison with free parameters: it has no distance, and its bounds are formulas."""

    def best(self, side: Side) -> Bound | None:
        """Formulas have no order, but the methods come with the tightest first."""
        return next((b for b in self.bounds if b.side == side and b.value is not None), None)

    _repr_html_ = html_from("formulas:formula_comparison_table")
    __str__ = text_from("formulas:formula_comparison_table")


def formulas(
    target: object, setting: str | Setting | None = None, *, registry: Registry | None = None
) -> Formulas:
    """The density, score, kernel and standard operator of a distribution, which may have free parameters."""
    given = distribution(target, registry=registry)
    require("sympy")
    from steinreg.symbolic.calculus import formulas_in

    return formulas_in(given, setting)


def formula_comparisons(
    p: Distribution, q: Distribution, metrics: Iterable[str], digits: int
) -> Iterator[Comparison]:
    free = ", ".join(map(repr, sorted({*p.free_parameters, *q.free_parameters})[:5]))
    require("sympy", f"With {free} free, the bounds are formulas.")
    from steinreg.symbolic.bounds import formula_bounds

    bounds, reason = formula_bounds(p, q), f"the distance needs a number for {free}"
    for metric in metrics:
        yield FormulaComparison(str(p), str(q), metric, digits, None, bounds(metric), reason)
