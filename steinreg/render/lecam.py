"""A test between two laws as tables: its design, the data that it needs, its errors, and its decision."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import attrs

from steinreg.core.errors import shorten
from steinreg.render.table import Row, Table

if TYPE_CHECKING:
    from steinreg.lecam import LeCamTest

_DESIGN = {
    "tv": "between the hypotheses",
    "radius": "of the ball around the alternative",
    "alpha": "the chance of the set under the null",
    "gamma": "its least chance in the ball",
    "threshold": "reject when the share of the data in the set is greater",
}
_ERRORS = {
    "type_i": ("ball", "type I error"),
    "type_ii": ("ball", "type II error, at worst"),
    "hoeffding": ("ball", "Hoeffding's bound"),
    "simple": ("simple", "(1 − hellinger²)ⁿ"),
    "simple_exponential": ("simple", "exp(−n·hellinger²)"),
}
_SIZES = {
    "exact": ("ball", "exact errors"),
    "hoeffding": _ERRORS["hoeffding"],
    "simple": _ERRORS["simple"],
}
_STATISTICS = {"ball": "count in the set", "simple": "log likelihood ratio"}


def design_table(test: LeCamTest) -> Table:
    laws = f"null = {shorten(test.null, 200)}\nalternative = {shorten(test.alternative, 200)}"
    title = f"{laws}\nrejection set = {test.rejection_set}"
    return Table(title, ("",) * 3, [Row((k, str(getattr(test, k)), said)) for k, said in _DESIGN.items()])


def report_tables(report: dict[str, Any]) -> list[Table]:
    sizes = report["sample_size"]
    levels = " and ".join(dict.fromkeys([sizes["type_i"], sizes["type_ii"]]))
    tables = [_labelled(f"sample size for errors within {levels}", _SIZES, sizes)]
    for errors in report["errors"]:
        title = f"n = {errors['n']}: reject when more than {errors['critical_count']} fall in the set"
        tables.append(_labelled(title, _ERRORS, errors))
    if report["decision"]:
        rows = [_decision_row(name, found) for name, found in report["decision"].items() if found]
        tables.append(Table("decision", ("",) * 3, rows))
    return [*tables[:-1], attrs.evolve(tables[-1], notes=report["notes"])]


def _labelled(title: str, labels: dict[str, tuple[str, str]], values: dict[str, Any]) -> Table:
    rows = [Row((*label, str(values[key]))) for key, label in labels.items() if values[key] is not None]
    return Table(title, ("",) * 3, rows)


def _decision_row(name: str, decision: dict[str, Any]) -> Row:
    verdict, sign = ("reject the null", ">") if decision["reject"] else ("keep the null", "≤")
    return Row((name, verdict, f"{_STATISTICS[name]} {decision['statistic']} {sign} {decision['critical']}"))
