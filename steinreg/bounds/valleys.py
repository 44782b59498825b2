"""The narrow valleys between the humps of a density.

A distance never looks there, since there is no mass. But the bounds divide by the density, and the whole of one
can come from the bottom of a valley. So each becomes a landmark, which no grid steps over.
"""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial
from itertools import pairwise

import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import Unresolved
from steinreg.core.expression import Exact, log_magnitude, rational
from steinreg.core.support import Span, ordered
from steinreg.laws.law import Law
from steinreg.numerics.accuracy import escalate
from steinreg.numerics.chart import Cell, Landmark
from steinreg.numerics.peaks import highest
from steinreg.numerics.points import Points

_GAPS = 16


def with_valleys(cell: Cell, laws: list[Law]) -> Cell:
    """The cell itself if these laws have no narrow valley in it."""
    found = [valley for law in laws if len(law.landmarks) > 1 for valley in _valleys(law, cell.span)]
    return Cell(cell.span, [*cell.landmarks, *found], cell.smooth) if found else cell


def _valleys(law: Law, span: Span) -> list[Landmark]:
    places = ordered(rational(min(max(mark.rounded(), span.low), span.high)) for mark in law.landmarks)
    found = (
        escalate(partial(_bottom, law, span, low, high), law.own_digits) for low, high in pairwise(places)
    )
    return [valley for valley in found if valley is not None]


def _bottom(law: Law, span: Span, low: Exact, high: Exact, m: Numeric) -> Landmark | None:
    """Zoom in on the lowest of evenly spaced points, until its neighbours are hardly higher."""
    for zoom in range(m.bits):
        spacing: Exact = Fraction(high - low) / _GAPS
        if span.step:
            low, spacing = span.floor(low), span.step * max(math.ceil(spacing / span.step), 1)
        count = min(_GAPS, math.ceil((high - low) / spacing)) - 1
        if count < 1:
            break
        points = Points(m, low, m.array(np.arange(1.0, count + 1)) * m.number(spacing), span)
        depths = -points.full(law.log_density(points))
        i = highest(depths, m)
        if not m.log2_error(depths[i]) < -3:
            raise Unresolved("a valley is too deep to see into")
        centre = low + (i + 1) * spacing
        rise = m.floats(depths[i] - depths[max(i - 1, 0) : i + 2]).max()
        low, high = centre - spacing, centre + spacing
        if rise < 2 or spacing == span.step:
            return Landmark(centre, log_magnitude(spacing)) if zoom else None
    return None
