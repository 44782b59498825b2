"""Distances and bounds over a grid of free parameters."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from fractions import Fraction
from os import PathLike
from typing import Any

from steinreg.core.display import html_from, text_from
from steinreg.core.errors import InputError, unknown
from steinreg.core.exact import to_exact
from steinreg.core.limits import DEFAULT_DIGITS, checked_digits
from steinreg.core.registry import Registry
from steinreg.core.results import checked_metric
from steinreg.sweeps.axis import Axis, axis_of, check_size, decimal_text
from steinreg.sweeps.files import Writer, file_writer
from steinreg.sweeps.progress import progress_bar
from steinreg.sweeps.question import Question
from steinreg.sweeps.row import Job, SweepRow
from steinreg.sweeps.trend import Rate, Trend
from steinreg.sweeps.workers import Point, check_jobs, run_points

DEFAULT_RANGE = "10..10000:log"
SUMMARY = ("distance", "lower", "upper")


def sweep(
    p: object,
    q: object,
    /,
    metric: str | Iterable[str] = "tv",
    *,
    digits: int = DEFAULT_DIGITS,
    bounds: bool | str | Iterable[str] = True,
    jobs: int | None = None,
    output: str | PathLike[str] | None = None,
    progress: bool = True,
    registry: Registry | None = None,
    **values: object,
) -> Sweep:
    """Compare p and q at every combination of values of their free parameters, as in `n="10..1000:log"`.

    `bounds` may name the methods to use. `output` is a .csv or .json file that gets each row as it finishes.
    """
    result = Sweep(Question.about(p, q, registry), values, metric, digits, bounds)
    result.run([nullcontext(result.rows.append)], jobs=jobs, output=output, progress=progress)
    return result


class Sweep:
    """`rows` has every comparison, `columns` the numbers for a data frame, and `rate()` the fitted decay."""

    def __init__(
        self,
        question: Question,
        values: Mapping[str, object],
        metric: str | Iterable[str],
        digits: int,
        bounds: bool | str | Iterable[str],
    ) -> None:
        self.p, self.q, self.digits = str(question.p), str(question.q), checked_digits(digits)
        names = _listed(metric)
        if isinstance(metric, Mapping) or not all(isinstance(name, str) for name in names):
            raise InputError(
                f"A metric is a name. Give values by keyword, as in {question.free[0]}=[1, 2, 3]."
            )
        self.metrics = list(dict.fromkeys(map(checked_metric, names)))
        self.methods = _methods(question.registry, self.metrics, bounds)
        self.axes = _axes(question, values)
        self.rows: list[SweepRow] = []
        self._job = Job(question, self.metrics, self.digits, self.methods)
        self._trends: dict[tuple[object, ...], Trend] = {}
        self._numbers = [*SUMMARY, *self.methods] if self.methods else ["distance"]
        taken = {"metric", "reason", *self._numbers}
        self.headings = [
            *(name + "_" * (name in taken) for name in self.axes),
            "metric",
            *self._numbers,
            "reason",
        ]

    def __repr__(self) -> str:
        return f"<sweep of {self.p} against {self.q}: {len(self.rows)} rows>"

    _repr_html_ = html_from("sweep:sweep_table")
    __str__ = text_from("sweep:sweep_table")

    def run(
        self,
        outlets: Sequence[AbstractContextManager[Writer]],
        *,
        jobs: int | None,
        output: str | PathLike[str] | None,
        progress: bool,
    ) -> None:
        """Compute the rows and hand each on. Only their trends are kept here."""
        check_jobs(jobs)
        with ExitStack() as stack:
            files = [] if output is None else [file_writer(self, output)]
            writers = [*map(stack.enter_context, [*files, *outlets]), self._follow]
            advance = stack.enter_context(progress_bar(math.prod(map(len, self.axes.values())), progress))

            def receive(rows: list[SweepRow]) -> None:
                for row in rows:
                    for writer in writers:
                        writer(row)
                advance()

            run_points(self._job, _grid(list(self.axes.items())), jobs, receive)

    def _follow(self, row: SweepRow) -> None:
        *fixed, (name, x) = row.values.items()
        metric = row.comparison.metric
        for column, value in row.numbers.items():
            if (key := (metric, column, *fixed)) not in self._trends:
                method = self._job.question.registry.bounds.get(column)
                self._trends[key] = Trend(metric, column, method.side if method else None, name, dict(fixed))
            self._trends[key].add(x, value)

    @property
    def trends(self) -> list[Trend]:
        return list(self._trends.values())

    def fits(self) -> Iterator[tuple[Trend, Rate]]:
        """The rates of the distance and of the best upper bound, wherever one fits."""
        for trend in self.trends:
            if trend.column in ("distance", "upper") and (rate := trend.rate()):
                yield trend, rate

    def rate(self, column: str = "distance", metric: str | None = None, **fixed: object) -> Rate | None:
        """The decay of one column along the main parameter, with a value named for each of the others."""
        *others, main = self.axes
        if str(column) not in self._numbers:
            raise unknown("column", column, self._numbers)
        if fixed.keys() != set(others):
            raise InputError(
                f"A rate is taken along {main}. Name a value for: {', '.join(others) or 'nothing'}."
            )
        place = ((name, to_exact(fixed[name])) for name in others)
        trend = self._trends.get(
            (checked_metric(self.metrics[0] if metric is None else metric), column, *place)
        )
        return trend.rate() if trend else None

    def record(self, row: SweepRow) -> dict[str, str | None]:
        """A row by heading, with numbers as decimal strings and None for what is missing."""
        found, result = row.numbers, row.comparison
        numbers = (str(found[column]) if column in found else None for column in self._numbers)
        cells = [*map(decimal_text, row.values.values()), result.metric, *numbers, result.reason]
        return dict(zip(self.headings, cells, strict=True))

    @property
    def columns(self) -> dict[str, list[Any]]:
        """For `pandas.DataFrame`: numbers as floats, NaN where one is missing, and whole parameters as ints."""
        records = [self.record(row) for row in self.rows]
        table: dict[str, list[Any]] = {}
        for place, heading in enumerate(self.headings):
            cells: list[Any] = [record[heading] for record in records]
            whole = place < len(self.axes) and all(cell.lstrip("-").isdigit() for cell in cells)
            is_text = heading in ("metric", "reason")
            table[heading] = (
                cells if is_text else [(int if whole else float)(cell or "nan") for cell in cells]
            )
        return table


def _listed(names: str | Iterable[str]) -> list[Any]:
    listed = [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
    return listed or [""]


def _methods(registry: Registry, metrics: Sequence[str], bounds: bool | str | Iterable[str]) -> list[str]:
    fitting = [name for name, method in registry.bounds.items() if set(metrics) & set(method.metrics)]
    if isinstance(bounds, bool):
        return fitting if bounds else []
    for name in (chosen := list(dict.fromkeys(map(str, _listed(bounds))))):
        if name not in fitting:
            raise unknown(f"{' or '.join(metrics)} bound", name, fitting)
    return chosen


def _axes(question: Question, values: Mapping[str, object]) -> dict[str, Axis]:
    """The main parameter, which has the most values, comes last and varies fastest."""
    question.check_names(values)
    if not values and len(question.free) == 1 and question.allows({question.free[0]: Fraction(10000)}):
        values = {question.free[0]: DEFAULT_RANGE}
    if missing := [name for name in question.free if name not in values]:
        raise InputError(f"The free parameter {missing[0]!r} needs values, such as {missing[0]}=1..10.")
    axes = [(name, axis_of(name, given, question.is_whole(name))) for name, given in values.items()]
    check_size(math.prod(len(axis) for _, axis in axes))
    return dict(sorted(axes, key=lambda named: len(named[1])))


def _grid(axes: Sequence[tuple[str, Axis]]) -> Iterator[Point]:
    """Unlike `itertools.product`, this does not list each axis before it starts."""
    *outer, (name, axis) = axes
    for point in _grid(outer) if outer else [{}]:
        for value in axis:
            yield {**point, name: value}
