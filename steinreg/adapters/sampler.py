"""Calls of a log-density on arrays of floats, and what they show of its error and its breaks."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from fractions import Fraction

import attrs
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from steinreg.arithmetic.floats import EPSILON
from steinreg.arithmetic.numeric import Floats, Plain
from steinreg.core.errors import ComputationError

MOST_BREAKS = 400
_WINDOW = np.linspace(0, 1, 49)
_MOST_ZOOMS = 24
_BREAK_FROM_ZOOM = 3
"""What still stands out after this many zooms is a break, even if rounding then hides it."""
_NOISE_ORDER = 8
_NOISE_GAIN = 113
"""By how much differences of that order magnify independent errors."""


@attrs.frozen
class Sampler:
    log: Callable[[Floats], Floats]
    whole: bool

    def __call__(self, x: Floats) -> Floats:
        with warnings.catch_warnings(action="ignore"):
            return np.asarray(self.log(x.ravel()), float).reshape(x.shape)

    def noise(self, x: Floats, room: Floats, trend: Floats) -> Floats:
        """The scatter of the values about a smooth curve, in short runs of points next to each x.

        Values that stand still despite a `trend` further out have been rounded to steps about that high.
        """
        spacing = np.maximum(np.exp2(np.floor(np.log2(room)) - 9), 2 * np.spacing(abs(x)))
        values = self((np.rint(x / spacing)[:, None] + np.arange(-5, _NOISE_ORDER - 3)) * spacing[:, None])
        scatter = abs(np.diff(values, _NOISE_ORDER)).max(1) / _NOISE_GAIN
        stands_still = (np.diff(values) == 0).sum(1) > 1
        return np.asarray(np.nan_to_num(np.fmax(scatter, trend * stands_still), posinf=0))

    def last_finite(self, inner: Floats, outer: Floats) -> tuple[Floats, Floats]:
        """Close in, from each pair of points, on where the value stops being finite."""
        rows = np.arange(len(inner))
        for _ in range(_MOST_ZOOMS // 2):
            x = inner[:, None] + (outer - inner)[:, None] * _WINDOW
            x[:, -1] = outer
            x = np.rint(x) if self.whole else x
            first_lost = np.maximum(np.argmin(np.isfinite(self(x)), axis=1), 1)
            inner, outer = x[rows, first_lost - 1], x[rows, first_lost]
            if (abs(outer - inner) <= np.maximum(np.spacing(abs(inner)), self.whole)).all():
                break
        return inner, outer

    def breaks(self, x: Floats, values: Floats) -> list[Fraction]:
        """The jumps, kinks and poles among sampled points: where no zoom makes the function look smooth."""
        found: list[tuple[float, float]] = []
        windows = _rough_windows(x, values)
        for zoom in range(_MOST_ZOOMS + 1):
            if len(windows) > 2 * MOST_BREAKS:
                raise ComputationError("The density has too many jumps and kinks.")
            if not windows:
                break
            grids = np.array([low + (high - low) * _WINDOW for low, high in windows])
            finer = []
            for (low, high), grid, sampled in zip(windows, grids, self(grids), strict=True):
                has_room = zoom < _MOST_ZOOMS and high - low > 4 * len(_WINDOW) * np.spacing(abs(low))
                rough = _rough_windows(grid, sampled) if has_room else []
                finer += rough
                # A window that spans decades closes in on its low end whatever the function is.
                if not rough and zoom >= _BREAK_FROM_ZOOM and (low * high <= 0 or 0.99 < low / high < 1.01):
                    found.append((low, high))
            windows = finer
        # The flanks of a pole look rough too, until the zooms have left them behind.
        return [
            shortest_between(low, high)
            for i, (low, high) in enumerate(found)
            if not any(abs(finer - low) < len(_WINDOW) * (high - low) for finer, _ in found[i + 1 :])
        ]


def _rough_windows(x: Floats, values: Floats) -> list[tuple[float, float]]:
    """The stretches in which a fourth difference stands far above those around it and above rounding."""
    if len(x) < len(_WINDOW) // 2:
        return []
    nodes, heights = sliding_window_view(x, 5), sliding_window_view(np.clip(values, -1e6, 1e6), 5)
    nodes = (nodes - nodes[:, :1]) / (nodes[:, -1:] - nodes[:, :1])
    weights = 1 / (nodes[:, :, None] - nodes[:, None, :] + np.eye(5)).prod(2)
    bend = abs((weights * heights).sum(1)) / abs(weights).sum(1)
    typical = np.median(sliding_window_view(np.pad(bend, 9, mode="reflect"), 19), axis=1)
    rough: Plain = ~(bend <= 30 * typical + 16 * EPSILON * (1 + abs(heights).max(1))) & ~np.isnan(typical)
    starts, stops = np.flatnonzero(np.diff(rough, prepend=False, append=False)).reshape(-1, 2).T
    return list(zip(x[starts].tolist(), x[stops + 3].tolist(), strict=True))


def shortest_between(first: float, second: float) -> Fraction:
    """The decimal with the fewest digits from one float to another."""
    low, high = sorted((first, second))
    if low <= 0 <= high:
        return Fraction(0)
    decimals = (f"{(low + high) / 2:.{digits}e}" for digits in range(17))
    return Fraction(next(text for text in decimals if low <= float(text) <= high))
