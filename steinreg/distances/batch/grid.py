"""One grid for each pair, over the stretch where both laws have a density.

The points are equally spaced in a variable t in which edges and tails die away doubly exponentially, so a plain
sum over them is a quadrature rule.
"""

from __future__ import annotations

import math
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from steinreg.arithmetic.floats import EPSILON
from steinreg.arithmetic.numeric import Floats, Plain, every, some
from steinreg.distances.batch.rows import Rows

_FARTHEST_FROM_ZERO = 1e6
"""In widths. Beyond it rounding x costs more digits than there are to spare."""


class Grid(NamedTuple):
    x: Floats
    dx: Floats
    """The length that each point stands for."""
    cell_size: int
    fits: Plain
    """The rows whose pair the grid suits."""

    def at_ends(self, masses: Floats) -> Plain:
        """The sum over the first and last point of every cell, which outweighs all that lies beyond them."""
        size = self.cell_size
        return (masses[..., ::size] + masses[..., size - 1 :: size]).sum(-1)


def grid_for(p: Rows, q: Rows, points_per_unit: int) -> Grid:
    low, high, widths = np.maximum(p.low, q.low), np.minimum(p.high, q.high), p.width + q.width
    centre = (p.centre * q.width + q.centre * p.width) / widths
    apart = abs(p.centre - q.centre) / widths
    width = np.minimum(p.width, q.width) * np.maximum(apart, 1)
    # The farther apart the humps, the fewer points fall on each.
    fits, cells = (apart < points_per_unit / 2) & (abs(centre) < _FARTHEST_FROM_ZERO * width), []
    for a, b in pairwise([low, *_breaks(p, q, low, high), high]):
        fits = fits & (a < b)
        cells.append(_cell(a, b, centre, width, _template(points_per_unit)))
    x, dx = cells[0] if len(cells) == 1 else (side_by_side(parts) for parts in zip(*cells, strict=True))
    return Grid(x, dx, 16 * points_per_unit + 1, fits)


def side_by_side(parts: Plain) -> Floats:
    """Numbers, rows and matrices joined along the last axis, with shared rows repeated."""
    parts = [part if type(part) is np.ndarray and part.ndim else np.array([part]) for part in parts]
    if not (rows := max(part.shape[:-1] for part in parts)):
        return np.concatenate(parts)
    return np.hstack([np.broadcast_to(part, rows + part.shape[-1:]) for part in parts])


def _breaks(p: Rows, q: Rows, low: Plain, high: Plain) -> list[Plain]:
    found: list[Plain] = []
    for place in (rows.rough(place) for rows in (p, q) for place in rows.law.support.breaks):
        if some((low < place) & (place < high)) and not any(every(place == other) for other in found):
            found.append(place)
    return found if len(found) < 2 else list(np.sort(np.broadcast_arrays(*found), 0))


class _Template(NamedTuple):
    near: Floats
    """Distances from the centre in widths: even through the bulk, then ever faster."""
    near_step: Floats
    far: Floats
    """What is added to reach an edge or a heavy tail, however narrow the bulk."""
    far_step: Floats
    line: tuple[Floats, Floats]


@cache
def _template(points_per_unit: int) -> _Template:
    t = np.arange(-8 * points_per_unit, 8 * points_per_unit + 1) / points_per_unit
    near, near_step = t + 0.012 * np.sinh(1.2 * t), (1 + 0.012 * 1.2 * np.cosh(1.2 * t)) / points_per_unit
    far, far_step = 1e-4 * np.sinh(1.8 * t), 1e-4 * 1.8 * np.cosh(1.8 * t) / points_per_unit
    return _Template(near, near_step, far, far_step, (np.sinh(near), np.cosh(near) * near_step))


def _cell(low: Plain, high: Plain, centre: Plain, width: Plain, template: _Template) -> tuple[Floats, Floats]:
    open_low, open_high = low.flat[0] == -math.inf, high.flat[0] == math.inf
    if open_low and open_high:
        return centre + width * template.line[0], width * template.line[1]
    margin = np.minimum(width, (high - low) / 2)
    centre = np.minimum(np.maximum(centre, low + margin), high - margin)
    left, right = centre - low, high - centre
    stretch = np.minimum(width / left + width / right, 1)
    y, dy = stretch * template.near + template.far, stretch * template.near_step + template.far_step
    if open_high:
        above = left * np.exp(y)
        return low + np.maximum(above, 2 * EPSILON * abs(low)), above * dy
    if open_low:
        below = right * np.exp(-y)
        return high - np.maximum(below, 2 * EPSILON * abs(high)), below * dy
    odds, length = left / right * np.exp(y), high - low
    below = length / (1 + odds)
    above = below * odds
    from_low = low + np.maximum(above, 2 * EPSILON * abs(low))
    x = np.where(odds < 1, from_low, high - np.maximum(below, 2 * EPSILON * abs(high)))
    return x, above * below / length * dy
