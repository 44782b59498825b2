"""A comparison as a table: the true distance, the bounds around it, and why any does not apply."""

from __future__ import annotations

from collections.abc import Iterable

import attrs

from steinreg.core.results import Bound, Comparison
from steinreg.core.value import INFINITY, Value
from steinreg.render.table import Row, Table

_BEST_UPPER = 4
_BEST_LOWER = 1
_MOST_REASONS = 2
_SHORT_REASON = 80

Said = dict[str, str]
"""The reasons that earlier tables gave, each with its table's metric. A table adds its own."""


def comparison_table(result: Comparison, *, every_bound: bool = False, said: Said | None = None) -> Table:
    said = {} if said is None else said
    if result.reason in said:
        notes = [f"distance: as for {said[result.reason]}."]
    else:
        notes = [f"distance: {result.reason}"] * (result.reason is not None)

    def ranked(side: str) -> list[Bound]:
        found = [(b.value, b) for b in result.bounds if b.side == side and b.value is not None]
        return [bound for _, bound in sorted(found, key=lambda entry: entry[0], reverse=side == "lower")]

    lower, upper = ranked("lower"), ranked("upper")
    refused = [b for b in result.bounds if b.value is None]
    if result.reason:
        said.setdefault(result.reason, result.metric)
        echoes = [b for b in refused if result.reason in str(b.reason)]
        refused = [b for b in refused if b not in echoes]
        refused += [attrs.evolve(b, reason="not computed, like the distance") for b in echoes] * every_bound
    if not every_bound:
        lower, upper = lower[:_BEST_LOWER], upper[:_BEST_UPPER]
        finite = sum(b.value != INFINITY for b in upper)
        # Why a bound is missing matters only where the good ones run short.
        first_reasons = list(dict.fromkeys(b.reason for b in refused if b.reason not in said))[
            : _MOST_REASONS * (finite < _BEST_UPPER)
        ]
        refused = [b for b in refused if b.reason in first_reasons]
    true = Row(
        ("distance", "", "", "unknown" if result.distance is None else str(result.distance), ""), strong=True
    )
    rows = [
        *(_row(b, result.distance) for b in reversed(lower)),
        true,
        *(_row(b, result.distance) for b in upper),
    ]
    notes += reasons(refused, said, result.metric)
    if result.distance is not None and result.distance.enclosure:
        notes.insert(0, f"The distance is {proved_range(result.distance)}.")
    if hidden := len(result.bounds) - len(lower) - len(upper) - len(refused):
        notes.append(f"{hidden} more, looser or not applicable: see --all.")
    return Table(result.metric, ("", "method", "target", "value", "÷ distance"), rows, notes)


def proved_range(value: Value) -> str:
    """What is proved about a value; nothing for an estimate."""
    return f"proved to lie in [{', '.join(value.enclosure)}]" if value.enclosure else ""


def _row(bound: Bound, distance: Value | None) -> Row:
    return Row(
        (bound.side, bound.method, bound.target or "", repr(bound.value), _tightness(bound.value, distance))
    )


def _tightness(bound: Value | None, distance: Value | None) -> str:
    if bound is None or not distance or not (bound.decimal.is_finite() and distance.decimal.is_finite()):
        return ""
    ratio = float(bound.decimal / distance.decimal)
    return f"{ratio:.2f}" if 0.1 <= ratio < 1000 else f"{ratio:.2g}"


def reasons(bounds: Iterable[Bound], said: Said, metric: str) -> list[str]:
    """One line for each reason, naming the bounds that it rules out."""
    methods: dict[str, dict[str, list[str]]] = {}
    for bound in bounds:
        if bound.reason is not None:
            methods.setdefault(bound.reason, {}).setdefault(bound.method, []).append(bound.target or "")
    lines = []
    for reason, ruled_out in methods.items():
        first = said.setdefault(reason, metric)
        # A short reason is quicker to read again than to look up.
        text = reason.rstrip(".") if first == metric or len(reason) <= _SHORT_REASON else f"as for {first}"
        lines.append(
            f"{', '.join(_label(method, targets) for method, targets in ruled_out.items())}: {text}."
        )
    return lines


def _label(method: str, targets: list[str]) -> str:
    return f"{method} (target {targets[0]})" if len(targets) == 1 and targets[0] else method
