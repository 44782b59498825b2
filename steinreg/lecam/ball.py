"""Birgé's test of one law against every law within a total-variation ball around another."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.core.arguments import checked
from steinreg.core.display import html_from, text_from
from steinreg.core.errors import ComputationError, InputError, Unresolved, shorten
from steinreg.core.expression import Exact, own_digits, spell
from steinreg.core.family import Number
from steinreg.core.limits import DEFAULT_DIGITS, checked_digits
from steinreg.core.parameters import NON_NEGATIVE
from steinreg.core.registry import Registry
from steinreg.core.value import Value
from steinreg.distances.pair import Pair
from steinreg.laws.distribution import Distribution, distributions
from steinreg.lecam.decision import Decision
from steinreg.lecam.event import Event, Region
from steinreg.lecam.hoeffding import checked_level, checked_size, decayed, never, size_for_decay
from steinreg.lecam.linear import Linear
from steinreg.lecam.sample import Group, sample_of
from steinreg.lecam.sample_size import CountingError, last_failure
from steinreg.lecam.simple import LikelihoodRatioTest
from steinreg.numerics.accuracy import FLOATS, settle, working

_LARGEST_SEARCH = 10**18


def lecam_test(
    null: object,
    alternative: object,
    *,
    radius: object = None,
    digits: int = DEFAULT_DIGITS,
    registry: Registry | None = None,
) -> LeCamTest:
    """The test of `null` against every law within total variation `radius` of `alternative`.

    The radius defaults to half the distance between the two. `.simple` is the test against `alternative` alone.
    """
    exact_radius = None if radius is None else checked(radius, NON_NEGATIVE, "The radius")
    first, second = distributions(null, alternative, registry)
    return LeCamTest(first, second, exact_radius, checked_digits(digits))


class LeCamTest:
    """Rejects the null hypothesis when the share of observations in `rejection_set` exceeds `threshold`."""

    def __init__(
        self, null: Distribution, alternative: Distribution, radius: Exact | None, digits: int
    ) -> None:
        self.null, self.alternative, self.digits, self._given_radius = null, alternative, digits, radius
        pair = Pair(null.law, alternative.law)
        if pair.same:
            raise InputError(
                f"The two hypotheses are identical: {shorten(null)} and {shorten(alternative)} are one law,"
                " so no test can tell them apart."
            )
        self._event = Event(pair)
        self.simple = LikelihoodRatioTest(self._event, digits)
        self._alpha, beta = Linear(self._event, 0, 1, 0), Linear(self._event, 1, 0, -1)
        self._tv = beta - self._alpha
        self._radius = self._tv / 2 if radius is None else Linear(self._event, radius, 0, 0)
        self._gamma = beta - self._radius
        self._threshold = (self._alpha + self._gamma) / 2
        if radius and (self._tv - self._radius).sign() <= 0:
            raise InputError(
                f"The radius {shorten(spell(radius))} must be less than the distance between the hypotheses,"
                f" {self.tv}: otherwise the ball holds the null hypothesis."
            )

    def __repr__(self) -> str:
        return f"<test of {self.null} against the ball of radius {self.radius} around {self.alternative}>"

    def with_digits(self, digits: int) -> LeCamTest:
        """The same test, with its figures to another number of digits."""
        return LeCamTest(self.null, self.alternative, self._given_radius, checked_digits(digits))

    @cached_property
    def rejection_set(self) -> Region:
        """Where the alternative has more mass, or more density, than the null hypothesis."""
        return self._event.region(self.digits)

    @cached_property
    def tv(self) -> Value:
        return self._tv.value(self.digits)

    @cached_property
    def radius(self) -> Value:
        return self._radius.value(self.digits)

    @cached_property
    def alpha(self) -> Value:
        """The chance of the rejection set under the null hypothesis."""
        return self._alpha.value(self.digits)

    @cached_property
    def gamma(self) -> Value:
        """The least chance of the rejection set under any member of the ball."""
        return self._gamma.value(self.digits)

    @cached_property
    def threshold(self) -> Value:
        """(α + γ)/2."""
        return self._threshold.value(self.digits)

    def critical_count(self, n: object) -> int:
        """The most observations out of n that may fall in the rejection set without a rejection."""
        size = checked_size(n)
        return math.floor(size * self._threshold.stand_in(size))

    def errors(self, n: object) -> tuple[Value, Value]:
        """The exact type I error, and the type II error at the worst member of the ball."""
        size = checked_size(n)
        first, second = (
            settle(error.at(size), self.digits, self._subtlety(size), is_zero=never)
            for error in self._counting_errors(size)
        )
        return first, second

    def error_bound(self, n: object) -> Value:
        """Hoeffding's exp(−n(γ − α)²/2), rounded up: neither error is larger."""
        size = checked_size(n)
        return decayed(self._hoeffding_rate, size, self.digits, self._subtlety(size))

    def sample_size(self, level: object, type_ii: object = None) -> int:
        """The least n from which both exact errors stay within the level; `type_ii` gives that error its own."""
        levels = [checked_level(level), checked_level(level if type_ii is None else type_ii)]
        limit = self.hoeffding_sample_size(min(levels))
        if limit > _LARGEST_SEARCH:
            raise ComputationError(
                f"The exact sample size is not searched for beyond 10^18. Hoeffding's bound asks for {limit:,}."
            )
        errors = self._counting_errors(limit)
        return last_failure(list(zip(errors, levels, strict=True)), limit, self._subtlety(limit, *levels)) + 1

    def hoeffding_sample_size(self, level: object) -> int:
        """The least n at which `error_bound` is within the level."""
        wanted = checked_level(level)
        return size_for_decay(self._hoeffding_rate, wanted, self._subtlety(wanted))

    def decide(self, data: object, weights: object = None, *, column: str | None = None) -> Decision:
        """The statistic is the number of observations in the rejection set. `weights` say how often each occurs."""
        sample = sample_of(data, weights, column)
        groups, _ = sample.split(self._event.pair.cells)
        count, critical = sum(map(self._count_inside, groups)), self.critical_count(sample.size)
        return Decision(count > critical, sample.size, count, critical)

    def _count_inside(self, group: Group) -> int:
        partition = self._event.partition
        if group.cell in partition.constant_signs:
            return int(group.counts.sum()) * (partition.constant_signs[group.cell] > 0)
        with working():
            try:
                points = group.points(FLOATS)
                signs = FLOATS.sign(points.full(partition.log_ratio(points)))
            except Unresolved:
                signs = np.zeros(len(group.counts), int)
        for i in np.flatnonzero(signs == 0).tolist():
            signs[i] = partition.sign_at(group.values.item(i), group.hull.step)
        return int(group.counts[signs > 0].sum())

    def _counting_errors(self, limit: int) -> tuple[CountingError, CountingError]:
        """A type II error is too many observations outside the set, so both are upper tails."""
        share, outside = self._threshold.stand_in(limit), Linear(self._event, 1, 0, 0) - self._gamma
        return CountingError(share, self._alpha), CountingError(1 - share, outside)

    def _hoeffding_rate(self, m: Numeric) -> Number:
        return m.square((self._gamma - self._alpha)(m)) / 2

    def _subtlety(self, *numbers: Exact) -> Callable[[], int]:
        return lambda: self._threshold.own_digits() + sum(map(own_digits, numbers))

    def as_dict(self) -> dict[str, Any]:
        """Plain data for JSON, with numbers as decimal strings."""
        names = "null", "alternative", "rejection_set", "tv", "radius", "alpha", "gamma", "threshold"
        return {"digits": self.digits, **{name: str(getattr(self, name)) for name in names}}

    _repr_html_ = html_from("lecam:design_table")
    __str__ = text_from("lecam:design_table")
