"""How a distance or a bound moves along a sweep, and the rate that fits it."""

from __future__ import annotations

import math
from array import array
from collections.abc import Mapping

import attrs
import numpy as np

from steinreg.arithmetic.numeric import Floats
from steinreg.core.expression import Exact, log_magnitude, spell
from steinreg.core.value import Value

_FEWEST_POINTS = 3
_WORST_MISFIT = 0.1
"""The share of the variance of the logs that a fit may leave unexplained."""


@attrs.frozen
class Rate:
    """constant·x^slope, or constant·exp(slope·x) if `exponential`. It is a fit, and has no promised digits."""

    parameter: str
    constant: float
    slope: float
    exponential: bool

    def __str__(self) -> str:
        x = self.parameter
        law = f"exp({self.slope:.3g}·{x})" if self.exponential else f"{x}^{self.slope:.2f}"
        return f"{self.constant:.3g}·{law}"


@attrs.frozen(eq=False)
class Trend:
    """One column of a sweep along its main parameter, with the other parameters fixed."""

    metric: str
    column: str
    side: str | None
    """Of a method's bounds; None for the distance and for the best bounds."""
    parameter: str
    fixed: Mapping[str, Exact]
    _coordinates: array[float] = attrs.field(factory=lambda: array("d"), repr=False)

    def add(self, x: Exact, value: Value) -> None:
        if log_magnitude(x) < 700:
            self._coordinates.extend((float(x), float(value)))

    @property
    def where(self) -> str:
        return ", ".join(f"{name} = {spell(value)}" for name, value in self.fixed.items())

    def points(self) -> tuple[Floats, Floats]:
        """In order of the parameter, and only where the value is positive and finite."""
        x, y = np.array(self._coordinates).reshape(-1, 2).T
        usable = (y > 0) & (y < math.inf)
        x, first = np.unique(x[usable], return_index=True)
        return x, y[usable][first]

    def rate(self) -> Rate | None:
        """The better of a power and an exponential, over the half of the points where the value is smaller."""
        x, y = self.points()
        if len(x) < _FEWEST_POINTS:
            return None
        count = max((len(x) + 1) // 2, _FEWEST_POINTS)
        half = slice(-count, None) if y[-1] < y[0] else slice(count)
        x, logs = x[half], np.log(y[half])
        fits = []
        with np.errstate(all="ignore"):
            for exponential, t in ((False, np.log(x)), (True, x)):
                (spread, joint), (_, variance) = np.cov(t, logs)
                slope = joint / spread
                constant = np.exp(logs.mean() - slope * t.mean())
                if (misfit := 1 - slope * joint / variance) < _WORST_MISFIT and 0 < constant < math.inf:
                    fits.append((misfit, Rate(self.parameter, float(constant), float(slope), exponential)))
        return min(fits, key=lambda fit: fit[0])[1] if fits and np.ptp(logs) > 1e-9 else None
