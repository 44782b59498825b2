"""Where to look at some laws: the stretch that holds their bulk, and the points at which to draw them."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from steinreg.arithmetic.numeric import Floats
from steinreg.core.errors import ComputationError, shorten
from steinreg.core.exact import to_exact
from steinreg.core.expression import Exact
from steinreg.core.support import Span
from steinreg.laws.atoms import Scattered
from steinreg.laws.distribution import Distribution

DIGITS = 4
MOST_STEMS = 80
_CURVE_POINTS = 240
_TAIL = 0.001
_HEAVY_TAIL_REACH = 3
"""How many interquartile ranges the view extends beyond a quartile, at most."""


class Window:
    def __init__(self, laws: Sequence[Distribution]) -> None:
        self._laws, self._bulks = laws, [_bulk(law) for law in laws]
        low, high = float(np.min(self._bulks)), float(np.max(self._bulks))
        if low == high and all(law.support.low == law.support.high for law in laws):
            low, high = low - 1, high + 1
        if not 1e-11 * max(abs(low), abs(high)) < high - low < 1e300:
            raise ComputationError(f"Floats cannot show {shorten(laws[0])} on an axis. Shift or rescale it.")
        self.limits = self.low, self.high = low - (high - low) / 25, high + (high - low) / 25

    def grid(self, extra: Sequence[float] = ()) -> Floats:
        """Dense within each bulk however narrow, and on both sides of every jump."""
        jumps = [float(x) for law in self._laws for run in self.runs(law) for x in self.atoms(run)]
        for law in self._laws:
            if not isinstance(law.support, Scattered):
                jumps += [float(x) for x in law.support.knots if self.low < x < self.high]
        hair = (self.high - self.low) / 4000
        even = (np.linspace(*ends, _CURVE_POINTS + 2)[1:-1] for ends in (self.limits, *self._bulks))
        return np.unique(np.concatenate([*even, np.subtract(jumps, hair), np.add(jumps, hair), extra]))

    def runs(self, law: Distribution) -> list[Span]:
        if isinstance(law.support, Scattered):
            return []
        low, high = map(to_exact, self.limits)
        return [part for run in law.support.runs if (part := run.clipped(low, high))]

    @staticmethod
    def atoms(run: Span) -> list[Exact]:
        """Every atom of a short run, and an even selection from a long one."""
        stride = math.ceil(run.count / _CURVE_POINTS)
        return [run.low + run.step * k for k in range(0, int(run.count), stride)]


def _bulk(law: Distribution) -> tuple[float, float]:
    low, first, third, high = law.quantile([_TAIL, 0.25, 0.75, 1 - _TAIL])
    reach = _HEAVY_TAIL_REACH * (third - first) or math.inf
    return max(low, first - reach), min(high, third + reach)
