"""What a bound method is given: two laws, one of them the target, and the hypotheses that it may ask for."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import InputError, NotApplicable
from steinreg.core.expression import Exact
from steinreg.core.family import Number
from steinreg.core.setting import Setting
from steinreg.distances.metrics import distance_in
from steinreg.distances.pair import Pair
from steinreg.laws.in_setting import InSetting, Operators
from steinreg.laws.law import Law
from steinreg.numerics.chart import Cell


class SteinPair:
    """`target` is the law whose operator is used. Each `require_…` raises `NotApplicable` with the reason."""

    def __init__(self, pair: Pair, target: Law, setting: Setting | None = None) -> None:
        self.pair, self.target, self._setting = pair, target, setting
        self.other = pair.q if target is pair.p else pair.p

    def distance(self, metric: str, m: Numeric) -> Number:
        """The true distance in another metric."""
        return distance_in(self.pair, m, metric)

    @cached_property
    def step(self) -> Exact:
        """0 for two densities, or the step of the one lattice that holds both laws."""
        if self.pair.continuous:
            return 0
        if self.pair.lattice is None:
            raise NotApplicable("the laws neither both have densities nor share a lattice")
        return self.pair.lattice.step

    @cached_property
    def operators(self) -> Operators:
        setting = self._setting or self.target.registry.standard_setting(self.step)
        try:
            operators = Operators(setting, self.target.registry)
        except InputError:
            raise NotApplicable(f"no plugin supplies a setting with step {self.step}") from None
        lowest = min(self.target.support.low, self.other.support.low)
        if not setting.step == abs(operators.shift) == self.step or lowest < setting.low:
            raise NotApplicable(f"the setting {setting.name} does not fit these laws")
        return operators

    @cached_property
    def target_view(self) -> InSetting:
        return InSetting(self.target, self.operators)

    @cached_property
    def other_view(self) -> InSetting:
        return InSetting(self.other, self.operators)

    def shared_cells(self, low: Exact, high: Exact) -> Sequence[Cell]:
        """The cells where both laws have mass, within [low, high]."""
        return [
            part
            for cell in self.pair.shared_cells
            if (part := cell if low <= cell.span.low and cell.span.high <= high else cell.part(low, high))
        ]

    def require_unbroken(self, law: Law) -> None:
        if law.support.has_gaps:
            raise NotApplicable(f"the support of {self._role(law)} has gaps")

    def require_mean(self, law: Law) -> None:
        if not law.has_moment(1):
            raise NotApplicable(f"{self._role(law)} has no finite mean")

    def require_nested(self) -> None:
        if self.pair.cells_only_of(self.other):
            raise NotApplicable("the other law has mass outside the target's support")

    def _role(self, law: Law) -> str:
        return "the target" if law is self.target else "the other law"
