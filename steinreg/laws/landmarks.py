"""Finding the humps of a density whose family does not say where they are."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from steinreg.arithmetic.numeric import Floats, Numeric, Plain
from steinreg.core.errors import Unresolved
from steinreg.core.expression import Exact, log_magnitude, rational
from steinreg.core.family import Number
from steinreg.core.support import Span, Support, plain
from steinreg.laws.cells import spans_of
from steinreg.numerics.accuracy import OwnDigits, escalate
from steinreg.numerics.chart import Cell, Chart, Landmark
from steinreg.numerics.points import Integrand, Points
from steinreg.numerics.survey import probe_points

SEARCH_STEP = 1 / 64
_LOST_HUMP = "a narrow hump, or a pole that is not among the breaks, could not be located"
_ZOOM = 8
_MOST_HUMPS = 200
_MOST_ZOOMS = 4000
_NEGLIGIBLE_DROP = 3000
"""A hump whose log-density is this far below the highest cannot matter, even to 1,000 digits."""


def landmark_from(bulk: tuple[Number, Number], m: Numeric, least_log_width: float = -math.inf) -> Landmark:
    """The landmark for a computed centre and width, if the arithmetic has placed it well enough."""
    centre, width = map(m.number, bulk)
    log2_width = max(float(m.log2(width)) if m.sign(width) else -math.inf, least_log_width / math.log(2))
    if not (m.log2_error(centre) < log2_width - 6 and log2_width < math.inf):
        raise Unresolved("the bulk of the law could not be located")
    tiny = m.log2(centre) < log2_width - 60
    place = 0.0 if tiny else float(m.floats(centre)) if m.vectorised else m.fraction(centre)
    return Landmark(place, log2_width * math.log(2))


def find_landmarks(log_density: Integrand, support: Support, own_digits: OwnDigits) -> list[Landmark]:
    """Every local maximum that a fine grid shows, each zoomed in on until its width is seen."""
    cells = [Cell(span, [starting_mark(span)]) for span in spans_of([support])]
    return escalate(lambda m: _search(log_density, cells, m), own_digits)


def starting_mark(span: Span) -> Landmark:
    """Where to look from, when nothing is known of a function."""
    return Landmark(min(max(0, span.low), span.high), log_magnitude(span.step or 1))


def _search(log_density: Integrand, cells: Sequence[Cell], m: Numeric) -> list[Landmark]:
    steps = (SEARCH_STEP, 690) if m.vectorised else (4 * SEARCH_STEP, 25_000)
    found = [
        hump
        for cell in cells
        if not cell.span.is_atom
        for c in cell.charts
        for hump in humps_on(log_density, c, c.grid(*steps), m)
    ]
    atoms = [Landmark(cell.span.low, log_magnitude(cell.span.step)) for cell in cells if cell.span.is_atom]
    if not found and not atoms:
        raise Unresolved("the density has no finite value anywhere")
    highest = max((height for height, _ in found), default=0)
    marks = [
        mark
        for height, mark in sorted(found, key=lambda hump: -hump[0])
        if height > highest - _NEGLIGIBLE_DROP
    ]
    return sorted(marks[:_MOST_HUMPS] + atoms, key=lambda mark: mark.centre)


def humps_on(log_density: Integrand, chart: Chart, y: Floats, m: Numeric) -> list[tuple[float, Landmark]]:
    """Each local maximum on a grid of the mass per unit of y, with about the log of its mass."""
    points = probe_points(chart, m.array(y), m)
    step = log_magnitude(chart.step) if chart.step else -math.inf
    if chart.step:
        y, points = _distinct(y, points)
    values = points.full(log_density(points))
    stretch = np.maximum(chart.log2_jacobian(y) * math.log(2), step)
    height = _heights(values, m) + (0 if chart.step else stretch)
    noise = _noise(values, m)
    height = np.where(noise < math.inf, height, -math.inf)
    noise = np.where(height > -math.inf, noise, 0)
    # Far out a formula's terms may cancel to noise, whose peaks are no humps.
    padded, highest = (np.concatenate([[-math.inf], h, [-math.inf]]) for h in (height, height + 2 * noise))
    lowest = height - 2 * noise
    peaks = (height > -math.inf) & (height >= padded[:-2]) & (height > padded[2:])
    peaks &= (lowest > np.minimum(highest[:-2], highest[2:])) & (noise < abs(height) / 8 + 1)
    peaks[lowest.argmax()] |= lowest.max() > -math.inf
    humps = []
    for i in sorted(np.flatnonzero(peaks).tolist(), key=lambda i: -height[i])[:_MOST_HUMPS]:
        if m.log2(points.offset[i]) > 40_000 or -math.inf < m.log2(points.offset[i]) < -40_000:
            continue
        place = plain(rational(chart.anchor) + m.fraction(points.offset[i]))
        neighbours = [j for j in (i - 1, i + 1) if 0 <= j < len(y)]
        spacing = max((abs(y[j] - y[i]) for j in neighbours), default=1.0)
        drop = max([0.0, *(height[i] - height[j] for j in neighbours)])
        log_spacing = max(stretch[i] + math.log(spacing), step)
        if (drop > 1 or noise[i] > 0.05) and log_spacing > step + 1:
            humps.append(
                _zoom(log_density, chart.hull, place, stretch[i] + min(spacing, 700) + math.log(spacing), m)
            )
        else:
            log_width = max(min(log_spacing - math.log(2 * drop + 1e-9) / 2, stretch[i]), step)
            humps.append(
                (
                    height[i] + (log_width if chart.step else log_width - stretch[i]),
                    Landmark(place, log_width),
                )
            )
    return humps


def _distinct(y: Floats, points: Points) -> tuple[Floats, Points]:
    m = points.m
    keep = np.concatenate([[True], m.sign(points.offset[1:] - points.offset[:-1]) != 0])
    # A ray's first point stands for all y down to −∞. Its last one gives the true spacing.
    return np.concatenate([[y[np.argmax(np.append(keep[1:], True))]], y[keep][1:]]), points[keep]


def _heights(values: Number, m: Numeric) -> Floats:
    plain_values = np.atleast_1d(m.floats(values))
    return np.where(np.isnan(plain_values) | (plain_values == math.inf), -math.inf, plain_values)


def _noise(values: Number, m: Numeric) -> Plain:
    return np.nan_to_num(np.exp2(m.log2_error(values)), nan=math.inf, posinf=math.inf)


def _zoom(
    log_density: Integrand, hull: Span, place: Exact, log_reach: float, m: Numeric
) -> tuple[float, Landmark]:
    """Close in on a maximum within exp(log_reach) of `place`, re-anchoring exactly at each round."""
    exponent = math.ceil(log_reach / math.log(2)) - 3
    for _ in range(_MOST_ZOOMS):
        spacing = rational(2) ** exponent
        spacing = max(hull.step * math.floor(spacing), hull.step) if hull.step else spacing
        offsets = [
            k * spacing for k in range(-_ZOOM, _ZOOM + 1) if hull.low <= place + k * spacing <= hull.high
        ]
        offsets = [d for d in offsets if hull.step or hull.low < place + d < hull.high] or [0]
        values = log_density(points := Points(m, place, m.array(offsets), hull))
        values = points.full(values)
        best = int(np.argmax(_heights(values, m) - _noise(values, m)))
        relative = _heights(values - m.sharp(values[best]), m) - _noise(values, m)
        best = int(np.argmax(relative))
        drop = relative[best] - relative[max(best - 1, 0) : best + 2].min()
        if not m.log2_error(values[best]) < math.log2(max(drop, 1)) - 4:
            raise Unresolved(_LOST_HUMP)
        place = plain(place + offsets[best])
        if drop <= 1 or spacing == hull.step:
            log_width = log_magnitude(spacing) - math.log(min(max(2 * drop, 1 / 64), 1)) / 2
            return float(m.floats(values[best])) + log_width, Landmark(place, log_width)
        exponent -= 3 if 0 < best < len(offsets) - 1 or len(offsets) < 2 * _ZOOM + 1 else 0
    raise Unresolved(_LOST_HUMP)
