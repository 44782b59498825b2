"""The impact of priors, and the concentration of a posterior, as tables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from steinreg.core.errors import shorten
from steinreg.core.results import Bound
from steinreg.core.value import Value
from steinreg.render.table import Row, Table

if TYPE_CHECKING:
    from steinreg.bayes import Concentration, PriorImpact

_LONGEST_NAME = 90


def posteriors_table(model: str, impacts: Sequence[PriorImpact]) -> Table:
    """Each prior's posterior by name, the baseline's first."""
    rows = {f"{impacts[0].baseline.prior_name} (baseline)": impacts[0].p} | {i.prior: i.q for i in impacts}
    named = [
        Row(
            (
                shorten(prior, _LONGEST_NAME),
                "numerical" if spec.startswith("posterior(") else shorten(spec, 200),
            )
        )
        for prior, spec in rows.items()
    ]
    return Table(f"model = {model}", ("prior", "posterior"), named)


def impact_table(*impacts: PriorImpact) -> Table:
    """The impacts in one metric, a row for each prior."""
    has_units = impacts[0].metric == "wasserstein"
    columns = ("prior", "lower", "distance", "upper", "upper by", *(["distance ÷ sd"] * has_units))
    rows = [
        Row(
            (
                shorten(impact.prior, _LONGEST_NAME),
                *map(_text, (impact.lower, impact.distance, impact.upper)),
                _method(impact.best("upper")),
                *([percentage(impact.share)] * has_units),
            )
        )
        for impact in impacts
    ]
    notes = [f"{shorten(impact.prior)}: {impact.reason}" for impact in impacts if impact.reason]
    return Table(impacts[0].metric, columns, rows, notes)


def concentration_table(result: Concentration) -> Table:
    title = (
        f"{result.model}, prior {shorten(result.prior, _LONGEST_NAME)}\n"
        f"ball = radius {result.radius} in {result.metric} around {result.center}"
    )
    numbers = [step.as_dict() for step in result.steps]
    rows = [
        Row((f"{n['n']:,}", *(n[key] or "" for key in ("mass", "center", "radius", "impact"))))
        for n in numbers
    ]
    notes = [f"n = {step.n:,}: {step.reason}" for step in result.steps if step.reason]
    return Table(title, ("n", "mass of the ball", "estimate", "its radius", "impact"), rows, notes)


def _text(value: Value | None) -> str:
    return "unknown" if value is None else str(value)


def _method(bound: Bound | None) -> str:
    return "" if bound is None else bound.method


def percentage(share: float | None) -> str:
    return "" if share is None else f"{float(format(100 * share, '.3g')):g}%"
