"""A sweep and a solution as tables."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

from steinreg.core.errors import shorten
from steinreg.core.expression import spell
from steinreg.render.table import Row, Table

if TYPE_CHECKING:
    from steinreg.sweeps import Solution, Sweep
    from steinreg.sweeps.row import SweepRow

_MOST_ROWS = 60
_MOST_NOTES = 12
_AROUND_DIGITS = len("0.0000")


class SweepLayout:
    """The cells of a sweep's rows. Their widths are known beforehand, so each row can be shown as it finishes."""

    def __init__(self, sweep: Sweep, *, every_bound: bool = False) -> None:
        self._sweep, self._reasons = sweep, dict[str, None]()
        self._metric = len(sweep.metrics) > 1
        self._numbers = ["distance", "lower", "upper"] if sweep.methods else ["distance"]
        self._methods = sweep.methods if every_bound else []
        best = ["method"] * bool(sweep.methods)
        self.columns = [*sweep.axes, *["metric"] * self._metric, *self._numbers, *self._methods, *best]
        self.widths = [
            *(
                max(len(shorten(spell(x))) for x in [*islice(axis, _MOST_ROWS), getattr(axis, "last", 0)])
                for axis in sweep.axes.values()
            ),
            *[max(map(len, sweep.metrics))] * self._metric,
            *[sweep.digits + _AROUND_DIGITS] * len(self._numbers + self._methods),
            *[0] * len(best),
        ]

    def row(self, row: SweepRow) -> Row:
        result, found = row.comparison, row.numbers
        place = [*(shorten(spell(x)) for x in row.values.values()), *[result.metric] * self._metric]
        if row.failed:
            return Row([*place, f"failed: {result.reason}"])
        if result.reason and len(self._reasons) < _MOST_NOTES // 4:
            self._reasons[f"distance: {result.reason}"] = None
        best = result.best("upper")
        numbers = (str(found.get(column, "–")) for column in self._numbers + self._methods)
        return Row([*place, *numbers, *([best.method] if best else [])])

    def notes(self) -> list[str]:
        """The fitted rates, and why any distance in the rows so far is missing."""
        rates = [
            f"{trend.metric} {trend.column} ≈ {rate}" + f" at {trend.where}" * bool(trend.fixed)
            for trend, rate in self._sweep.fits()
        ]
        if len(rates) > _MOST_NOTES:
            rates[_MOST_NOTES - 1 :] = [f"{len(rates) - _MOST_NOTES + 1:,} more rates are not shown."]
        return [*rates, *self._reasons]


def sweep_table(sweep: Sweep) -> Table:
    layout, half = SweepLayout(sweep), _MOST_ROWS // 2
    if len(sweep.rows) > _MOST_ROWS:
        rows = [*map(layout.row, sweep.rows[:half]), Row(["…"]), *map(layout.row, sweep.rows[-half:])]
    else:
        rows = list(map(layout.row, sweep.rows))
    return Table(
        f"{shorten(sweep.p, 200)} against {shorten(sweep.q, 200)}", layout.columns, rows, layout.notes()
    )


def solution_table(solution: Solution) -> Table:
    reached = Row((solution.metric, solution.by, str(solution.reached)))
    return Table(f"{solution.parameter} = {solution.value}", ("",) * 3, [reached], solution.notes)
