"""A distribution's formulas, and bounds that are formulas, as tables."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from steinreg.core.errors import shorten
from steinreg.render.comparison import Said, reasons
from steinreg.render.table import Row, Table

if TYPE_CHECKING:
    from steinreg.symbolic import Formulas

FORMULAS = ("support", "density", "score", "mean", "kernel", "operator")


def formula_texts(found: Formulas, *, latex: bool = False) -> dict[str, Any]:
    from steinreg.symbolic.printing import printed

    expressions = {name: getattr(found, name) for name in FORMULAS}
    return {
        **{name: printed(f, latex=latex) for name, f in expressions.items() if f is not None},
        "normalised": found.normalised,
        "conditions": [printed(condition, latex=latex) for condition in found.conditions],
        "reason": found.reason,
    }


def shown_table(shown: dict[str, Any]) -> Table:
    """`shown` has the texts of the formulas that are known, and perhaps the parameters."""
    rows = [Row((p["name"], _parameter_text(**p))) for p in shown.get("parameters", ())]
    texts = {name: shown[name] for name in ("setting", *FORMULAS) if shown.get(name)}
    if "density" in texts and not shown["normalised"]:
        texts["density"] = f"∝ {texts['density']}"
    rows += [Row((name, shorten(text, 2000))) for name, text in texts.items()]
    notes = (
        [f"The mean and the kernel need {' and '.join(shown['conditions'])}."]
        if shown.get("conditions")
        else []
    )
    if reason := shown.get("reason"):
        notes.append(f"{reason[0].upper()}{reason[1:].rstrip('.')}.")
    return Table(shorten(shown["distribution"], 200), ("", ""), rows, notes)


def _parameter_text(name: str, value: str, allowed: str) -> str:
    return allowed if value == name else f"{shorten(value, 200)} ({allowed})"


def formulas_table(found: Formulas) -> Table:
    return shown_table({"distribution": found.distribution, "setting": found.setting, **formula_texts(found)})


def formula_comparison_table(result: Any, *, every_bound: bool = False, said: Said | None = None) -> Table:
    """Each formula once. Why a bound has none is said only if no other has, or on request."""
    found: dict[object, Any] = {}
    for bound in result.bounds:
        if bound.value is not None:
            found.setdefault(bound if every_bound else (bound.side, bound.value, bound.conditions), bound)
    rows = [
        Row((b.side, b.method, b.target or "", str(b.value), ", ".join(map(str, b.conditions))))
        for b in found.values()
    ]
    said, notes = {} if said is None else said, []
    if result.best("upper") is None:
        first = said.setdefault(result.reason, result.metric) == result.metric
        notes.append(f"No upper bound has a closed form{f', and {result.reason}' * first}.")
    if every_bound or notes:
        notes += reasons(
            [b for b in result.bounds if every_bound or b.reason not in said], said, result.metric
        )
    return Table(result.metric, ("", "method", "target", "formula", "if"), rows, notes)
