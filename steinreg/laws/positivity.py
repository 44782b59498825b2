"""The check that a function offered as a density is one: real, nowhere negative, and integrable."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import ComputationError, InputError, Unresolved
from steinreg.core.family import Number
from steinreg.core.log_form import Scaled
from steinreg.core.support import Support
from steinreg.laws.cells import spans_of
from steinreg.laws.landmarks import starting_mark
from steinreg.numerics.accuracy import Divergent, OwnDigits, escalate
from steinreg.numerics.chart import Cell, Chart
from steinreg.numerics.points import Points
from steinreg.numerics.roots import brackets_between
from steinreg.numerics.survey import Survey, probe_points

_GRID_STEP = 1 / 32
_REACH = 25.0
"""In a chart's y: near enough to the edges, and far enough out, yet short of where NaN means overflow."""
_LISTED = 2000

Signed = Callable[[Points], Scaled]

_improper_allowed = ContextVar("improper_allowed", default=False)


@contextmanager
def allowing_improper() -> Iterator[None]:
    """A density that is made inside this block may have infinite mass, as a prior may."""
    token = _improper_allowed.set(True)
    try:
        yield
    finally:
        _improper_allowed.reset(token)


def check_density(function: Signed, support: Support, own_digits: OwnDigits, name: str) -> None:
    """Raise `InputError` for a point where the function is negative or not real, or a tail with infinite mass."""
    if not support.spans:
        raise InputError(f"{name} is 0 everywhere in its range.")
    cells = [Cell(span, [starting_mark(span)]) for span in spans_of([support])]

    def search(m: Numeric) -> None:
        for cell in cells:
            for points in _samples(function, cell, m):
                _check_at(function, points, name)

    def size(points: Points) -> Number:
        log, factor = function(points)
        return points.m.exp(log) * (1 if factor is None else factor)

    def follow_tails(m: Numeric) -> None:
        try:
            for chart in (chart for cell in cells if not cell.span.is_atom for chart in cell.charts):
                Survey.take(size, chart, m).check_convergence()
        except Divergent:
            raise Unresolved("floats may have overflowed") if m.vectorised else infinite_mass(name) from None

    escalate(search, own_digits)
    # A tail that cannot be judged here is left to the integration itself.
    with suppress(ComputationError):
        if not _improper_allowed.get():
            escalate(follow_tails, own_digits)


def infinite_mass(name: object) -> InputError:
    return InputError(f"{name} cannot be normalised: its total mass is infinite.")


def _samples(function: Signed, cell: Cell, m: Numeric) -> Iterator[Points]:
    if cell.span.step and cell.span.count <= _LISTED:
        yield Points.along(cell.span, m)
        return
    for chart in cell.charts:
        y = chart.grid(_GRID_STEP if m.vectorised else 8 * _GRID_STEP)
        y = y[abs(y) < _REACH]
        yield probe_points(chart, m.array(y[np.argsort(abs(y))]), m)
        if not chart.step and (dips := _beside_sign_changes(function, chart, m)):
            yield chart.points(m.array(dips), m)


def _beside_sign_changes(function: Signed, chart: Chart, m: Numeric) -> list[float]:
    """Values of y on both sides of each root, found by a search that looks into every dip."""

    def factor(points: Points) -> object:
        found = function(points).factor
        return points.full(1 if found is None else found)

    brackets = brackets_between(factor, chart, m, -_REACH, _REACH)
    return [float(end) for bracket in brackets for end in (bracket.low, bracket.high)]


def _check_at(function: Signed, points: Points, name: str) -> None:
    m, (log, factor) = points.m, function(points)
    log, factor = points.full(log), points.full(1 if factor is None else factor)
    negative, undefined = m.sign(factor) < 0, np.isnan(m.floats(log)) | np.isnan(m.floats(factor))
    # Overflow and rounding give NaN too, but not at the points nearest to the middle, which come first.
    undefined[max(len(undefined) // 4, 1) :] &= undefined.all()
    for fault, found in (("negative", negative), ("not a real number", undefined)):
        if found.any():
            raise fault_at(name, fault, m.floats(points.x)[np.argmax(found)])


def fault_at(name: str, fault: str, x: float) -> InputError:
    return InputError(f"{name} is {fault} at {x:.6g}. Mend it, or narrow the range with low= and high=.")
