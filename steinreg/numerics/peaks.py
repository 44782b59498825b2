"""The height of one maximum, once a grid has bracketed it."""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import Unresolved
from steinreg.core.family import Number
from steinreg.core.support import Span
from steinreg.numerics.accuracy import FLOATS
from steinreg.numerics.chart import Chart
from steinreg.numerics.points import Integrand, Points


def highest(values: Number, m: Numeric) -> int:
    """Where the largest of some finite numbers is, however close together or far beyond floats they lie."""
    if m.vectorised:
        best = int(np.argmax(m.floats(values)))
        return best if m.bits == FLOATS.bits else int(np.argmax(m.floats(values - values[best])))
    best, sharp = 0, m.sharp(values)
    for i in range(1, len(values)):
        lead = m.sharp(sharp[i] - sharp[best])
        best = i if m.sign(lead) > 0 else best
    return best


def largest(values: Number, m: Numeric) -> Number:
    """The maximum of an array, with the error of every element that could be it."""
    _require_finite(values, m)
    best = values[highest(values, m)]
    contenders = m.sign(values - best) == 0
    return m.widen(m.sharp(best), np.max(m.log2_error(values), initial=m.log2_error(best), where=contenders))


def peak_between(
    f: Integrand, chart: Chart, y: tuple[float, float, float], heights: Number, m: Numeric
) -> Number:
    """The maximum between the outer two of three places, the middle one being the highest.

    Each round lays an even stencil around the vertex of a parabola, so the bracket shrinks quadratically. At
    a kink the vertex misleads, and the next stencil spans the whole bracket instead.
    """
    half = 8 if m.vectorised else 2
    low, middle, high = map(Fraction, y)
    first_width, steps = high - low, m.array(np.arange(-half, half + 1.0))
    centre, spacing = _vertex(low, middle, high, heights, m), first_width / (16 * half)
    for _ in range(2 * m.bits):
        spacing = min(spacing, (high - low) / (2 * half))
        centre = min(max(centre, low + half * spacing), high - half * spacing)
        points = chart.points(m.sharp(m.number(centre) + steps * m.number(spacing)), m)
        values = points.full(f(points))
        _require_finite(values, m)
        i = highest(values, m)
        place, interior = centre + (i - half) * spacing, 0 < i < 2 * half
        near = values[i - 1 : i + 2] if interior else values
        drop = float(m.log2(near - values[i]).max())
        tolerance = max(m.log2(values[i]) - m.goal - 6, m.log2_error(values[i]) - 1)
        if drop <= tolerance or spacing < abs(place) / 2 ** (m.bits - 4):
            return m.widen(values[i], drop)
        low, high = (place - spacing if i else low), (place + spacing if i < 2 * half else high)
        if interior:
            centre = _vertex(low, place, high, near, m)
            enough = Fraction(2) ** math.floor(max((tolerance - drop) / 2, -m.bits))
            spacing *= min(max(spacing / first_width / half, enough), Fraction(1, half))
        else:
            centre, spacing = (low + high) / 2, high - low
        centre, spacing = (m.fraction(m.number(exact)) for exact in (centre, spacing))
    raise Unresolved("a maximum could not be located")


def _vertex(low: Fraction, middle: Fraction, high: Fraction, heights: Number, m: Numeric) -> Fraction:
    left, right = middle - low, high - middle
    rise, fall = (heights[1] - heights[0]) / m.number(left), (heights[1] - heights[2]) / m.number(right)
    share = rise / (rise + fall)
    if not m.log2_bound(share) < 1:
        return middle
    return middle - left / 2 + m.fraction(share) * (left + right) / 2


def peak_on_lattice(f: Integrand, run: Span, m: Numeric) -> Number:
    """The maximum over a finite run on which f rises and then falls."""
    gaps = 32 if m.vectorised else 4
    while run.count > gaps + 1:
        last = int(run.count) - 1
        offsets = [run.step * (last * k // gaps) for k in range(gaps + 1)]
        points = Points(m, run.low, m.array(offsets), run)
        values = points.full(f(points))
        _require_finite(values, m)
        i = highest(values, m)
        if not np.any(m.sign(values - values[i])):
            return largest(values, m)
        run = Span(
            run.low + offsets[max(i - 1, 0)], run.low + offsets[min(i + 1, gaps)], run.step, run.origin
        )
    return largest_on_run(f, run, m)


def largest_on_run(f: Integrand, run: Span, m: Numeric) -> Number:
    points = Points.along(run, m)
    return largest(points.full(f(points)), m)


def _require_finite(values: Number, m: Numeric) -> None:
    if not np.all(m.log2_bound(values) < math.inf):
        raise Unresolved("a formula gave no finite value")
