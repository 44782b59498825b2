"""Where two positive functions cross on a grid, for every row at once."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from steinreg.arithmetic.floats import EPSILON, Float
from steinreg.arithmetic.numeric import Floats, Plain, some
from steinreg.distances.batch.grid import Grid
from steinreg.numerics.roots import suspect_cells

_NEGLIGIBLE = 2.0**-60
_CLOSE = 2.0**-27
"""A relative gap from which one more secant step leaves far less than the square root of the rounding error."""
_MOST_STEPS = 8


class Turns(NamedTuple):
    """Crossings from left to right. Rows with fewer are padded with points that are not `real`."""

    x: Floats
    real: Plain
    cell: Floats
    """The length of the grid's cell around each."""
    swing: Floats
    """By how much the relative gap changes over that cell."""
    missed: Plain
    """The most area between the two functions that crossings not found could hold."""

    def doubt(self, first: Float, second: Float) -> Plain:
        """`missed`, and what the crossings cost by being only nearly right, given both functions there."""
        residual = abs(first.value - second.value) + EPSILON * (first.size + second.size)
        share = np.fmin(4 * residual / ((first.value + second.value) * self.swing), 1)
        return self.missed + np.where(self.real, residual * share * self.cell, 0).sum(-1)


def find_turns(grid: Grid, first: Floats, second: Floats, gap_at: Callable[[Floats, Plain], Floats]) -> Turns:
    """`first` and `second` are the functions on the grid, and `gap_at(x, columns)` their relative gap anywhere."""
    total = first + second
    gap, masses = (first - second) / total, np.fmax(total * grid.dx, 0)
    weight = np.fmax(np.fmax(total[..., :-1], total[..., 1:]) * (grid.x[..., 1:] - grid.x[..., :-1]), 0)
    suspect, bend = suspect_cells(1.0, gap)
    size = abs(gap)
    at_stake = weight * np.fmin(np.maximum(size[..., :-1], size[..., 1:]) + bend + 4 * EPSILON, 1)
    floor = _NEGLIGIBLE * masses.sum(-1, keepdims=True)
    missed = (at_stake * suspect).sum(-1) + grid.at_ends(masses) + 8 * floor[..., 0]
    weighty = (weight.cumsum(-1) > floor) & (weight[..., ::-1].cumsum(-1)[..., ::-1] > floor)
    positive = gap > 0
    index, real = _padded((positive[..., :-1] != positive[..., 1:]) & weighty)

    x = grid.x if grid.x.shape == gap.shape else np.broadcast_to(grid.x, gap.shape)
    low, high, at_low, at_high = x[index], x[..., 1:][index], gap[index], gap[..., 1:][index]
    swing = at_high - at_low
    last, last_gap, place = low, at_low, low - at_low * (high - low) / swing
    place = np.where(real, place, x[..., x.shape[-1] // 2, None])
    for _ in range(_MOST_STEPS if some(real) else 0):
        here = gap_at(place, index[-1]) * real
        change = here - last_gap
        step = here * (place - last) * change / (change * change + 1e-300)
        last, place = place, np.where(real, np.minimum(np.maximum(place - step, low), high), place)
        if not some(abs(here * last_gap) > _CLOSE / 8 * abs(swing)):
            break
        last_gap = here
    return Turns(place, real, high - low, abs(swing), np.where(floor[..., 0] > 0, missed, math.inf))


def _padded(marked: Plain) -> tuple[tuple[Plain, ...], Plain]:
    """An index of the marked columns, as many for each row as the fullest has, and which of them are marked."""
    if marked.ndim == 1:
        index: tuple[Plain, ...] = marked.nonzero()
    else:
        columns = np.argsort(~marked, -1, stable=True)[:, : marked.sum(-1).max()]
        index = np.arange(len(marked))[:, None], columns
    return index, marked[index]
