"""A law stripped of its shortcuts."""

from __future__ import annotations

from collections.abc import Sequence

from steinreg.core.expression import Exact
from steinreg.core.family import Formula, Number
from steinreg.core.setting import Setting
from steinreg.laws.law import Law
from steinreg.numerics.chart import Landmark
from steinreg.numerics.points import Points


class BareLaw(Law):
    """Another law's density, with everything else by the generic routes: integrals, and tables of them."""

    def __init__(self, base: Law) -> None:
        super().__init__(base.family, base.registry, base.support)
        self.base = base

    @property
    def landmarks(self) -> Sequence[Landmark]:
        return self.base.landmarks

    @property
    def smooth(self) -> bool:
        return self.base.smooth

    def log_density(self, points: Points) -> Number:
        return self.base.log_density(points)

    def log_slope(self, points: Points) -> Number:
        formula = self.base.formula("density")
        return self.base.log_slope(points) if formula is None else self.evaluate_slope(formula, points)

    def formula(self, hook: str, setting: Setting | None = None) -> Formula | None:
        return None

    def tail_index(self) -> Exact | None:
        return None
