"""Deciding that a difference between two laws is exactly 0, which no integral of its noise could show."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.bounds.budget import check_time
from steinreg.core.errors import Unresolved
from steinreg.core.family import Number
from steinreg.numerics.accuracy import FLOATS, Computation, OwnDigits, precise, zero_test_bits
from steinreg.numerics.chart import Cell
from steinreg.numerics.points import Integrand
from steinreg.numerics.survey import probe_points

_SHORT_RUN = 50


def vanishes(quantities: Computation, own_digits: OwnDigits) -> bool:
    """Whether some numbers are shown to be 0, at a precision far beyond the parameters' own digits."""
    with suppress(Unresolved):
        if np.any(FLOATS.sign(quantities(FLOATS))):
            return False
    check_time()
    m = precise(zero_test_bits(own_digits) + 40)
    values = quantities(m)
    return not np.any(m.sign(values)) and bool(np.any(m.log2_bound(values) < -m.bits / 3))


def cells_where_nonzero(f: Integrand, cells: Iterable[Cell], own_digits: OwnDigits) -> list[Cell]:
    """The cells in which f is not 0 throughout. A short run is quicker to sum than to test, and stays."""
    return [
        cell
        for cell in cells
        if (cell.span.step and cell.span.count < _SHORT_RUN)
        or not vanishes(partial(_samples, f, cell), own_digits)
    ]


def _samples(f: Integrand, cell: Cell, m: Numeric) -> Number:
    places = [probe_points(chart, m.array(chart.grid(0.5, 40)), m) for chart in cell.charts]
    return m.concatenate([points.full(f(points)) for points in places])
