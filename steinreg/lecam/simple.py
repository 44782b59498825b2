"""One law against one other: the likelihood-ratio test, with Le Cam's bound on its errors."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.errors import InputError, Unresolved, shorten
from steinreg.core.expression import own_digits, spell
from steinreg.core.family import Number
from steinreg.core.value import ZERO, Value
from steinreg.distances.divergences import squared_hellinger
from steinreg.distances.metrics import settled_distance
from steinreg.distances.pair import Pair
from steinreg.laws.law import once_per_arithmetic
from steinreg.lecam.decision import Decision
from steinreg.lecam.event import Event
from steinreg.lecam.hoeffding import checked_level, checked_size, decayed, size_for_decay
from steinreg.lecam.sample import Group, sample_of
from steinreg.numerics.accuracy import escalate, settle
from steinreg.numerics.integrate import integrate
from steinreg.numerics.points import Points

_RATIO_DIGITS = 6


class LikelihoodRatioTest:
    """Rejects the null hypothesis when the data are likelier under the alternative."""

    def __init__(self, event: Event, digits: int) -> None:
        self._event, self._pair, self.digits = event, event.pair, digits

    @cached_property
    def hellinger(self) -> Value:
        return settled_distance(self._pair, "hellinger", self.digits)

    def error_bound(self, n: object) -> Value:
        """(1 − hellinger²)ⁿ, rounded up: neither error is larger."""
        size = checked_size(n)
        return (
            decayed(self._rate, size, self.digits, self._pair.own_digits) if self._pair.shared_cells else ZERO
        )

    def exponential_bound(self, n: object) -> Value:
        """exp(−n·hellinger²), rounded up: the looser form of `error_bound`."""
        return decayed(self._squared_hellinger, checked_size(n), self.digits, self._pair.own_digits)

    def sample_size(self, level: object) -> int:
        """The least n at which `error_bound` is within the level."""
        wanted = checked_level(level)
        if not self._pair.shared_cells:
            return 1
        return size_for_decay(self._rate, wanted, lambda: max(self._pair.own_digits(), own_digits(wanted)))

    @once_per_arithmetic
    def _squared_hellinger(self, m: Numeric) -> Number:
        return m.number(squared_hellinger(self._pair, m))

    @once_per_arithmetic
    def _rate(self, m: Numeric) -> Number:
        """−log(1 − hellinger²)."""
        if m.floats(squared := self._squared_hellinger(m)) < 0.9:
            return -m.log1p(-squared)
        pair = self._pair

        def overlap(points: Points) -> Number:
            return points.m.exp((pair.p.log_density(points) + pair.q.log_density(points)) / 2)

        return -m.log(integrate(overlap, pair.shared_cells, m, dominated=True))

    def decide(self, data: object, weights: object = None, *, column: str | None = None) -> Decision:
        """The statistic is the log of the likelihood ratio, to six digits. Its sign is exact."""
        sample, pair = sample_of(data, weights, column), self._pair

        def subtlety() -> int:
            return max(pair.own_digits(), sample.values.own_digits())

        groups, outside = sample.split(pair.cells)
        if len(outside):
            raise InputError(
                f"The observation {shorten(spell(outside.item(0)))} is impossible under both hypotheses."
            )
        verdicts = {escalate(lambda m: _verdict(pair, group, m), subtlety) for group in groups} - {0}  # noqa: B023
        if len(verdicts) > 1:
            raise InputError("The data are impossible under both hypotheses: each rules out an observation.")

        def log_ratio(m: Numeric) -> Number:
            if verdicts:
                return max(verdicts) * math.inf
            return -sum(m.sum(pair.log_ratio(g.points(m)) * m.array(g.counts)) for g in groups)

        statistic = settle(log_ratio, _RATIO_DIGITS, subtlety)
        return Decision(statistic > 0, sample.size, statistic, 0)


def _verdict(pair: Pair, group: Group, m: Numeric) -> int:
    """1 if these observations rule the null hypothesis out, −1 if the alternative, and otherwise 0."""
    laws = pair.p, pair.q
    if group.cell is not None:
        has_p, has_q = (law.support.covers(group.hull) for law in laws)
        return has_q - has_p
    logs = [law.log_density(group.points(m))[0] for law in laws]
    if m.vectorised and not all(np.isfinite(m.floats(log)) for log in logs):
        raise Unresolved("a density may have overflowed")
    first, second = (m.floats(log) if m.log2(log) == math.inf else 0 for log in logs)
    if first == second != 0:
        cause = "impossible under both hypotheses" if first < 0 else "at a pole of both densities"
        raise InputError(f"The observation {shorten(spell(group.hull.low))} is {cause}.")
    return int(np.sign(second - first))
