"""All the mass at one point: where a family's formulas would divide by zero."""

from __future__ import annotations

import math
from collections.abc import Sequence

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import ComputationError
from steinreg.core.family import Formula, Number
from steinreg.core.setting import Setting
from steinreg.laws.law import Law
from steinreg.numerics.chart import Landmark
from steinreg.numerics.points import Points


class PointLaw(Law):
    @property
    def landmarks(self) -> Sequence[Landmark]:
        return [Landmark(self.support.low, 0.0)]

    def formula(self, hook: str, setting: Setting | None = None) -> Formula | None:
        return None

    def log_density(self, points: Points) -> Number:
        point = self.support.low
        if not points.hull.step:
            return points.full(-math.inf)
        return points.between(point, point, lambda inside: inside.full(0), -math.inf, -math.inf, closed=True)

    def log_slope(self, points: Points) -> Number:
        raise ComputationError("A one-point law has no density to differentiate.")

    def _mean(self, m: Numeric) -> Number:
        return m.number(self.support.low)

    def variance(self, m: Numeric) -> Number:
        return m.number(0)
