"""Bounds that follow from the means, and from the inequalities between metrics."""

from __future__ import annotations

from typing import TYPE_CHECKING

from steinreg.core.errors import NotApplicable
from steinreg.core.family import Number

if TYPE_CHECKING:
    from steinreg.arithmetic.numeric import Numeric
    from steinreg.bounds.stein_pair import SteinPair


def mean_difference(pair: SteinPair, metric: str, m: Numeric) -> Number:
    if not (pair.target.has_moment(1) and pair.other.has_moment(1)):
        raise NotApplicable("a mean is not finite")
    return abs(pair.mean_gap(m))


def tv_from_kolmogorov(pair: SteinPair, metric: str, m: Numeric) -> Number:
    return pair.distance("kolmogorov", m)


def tv_from_hellinger(pair: SteinPair, metric: str, m: Numeric) -> Number:
    return pair.distance("hellinger", m) ** 2


def tv_by_le_cam(pair: SteinPair, metric: str, m: Numeric) -> Number:
    hellinger = pair.distance("hellinger", m)
    return 1 if isinstance(hellinger, int) else hellinger * m.sqrt(2 - hellinger**2)


def hellinger_from_tv(pair: SteinPair, metric: str, m: Numeric) -> Number:
    tv = pair.distance("tv", m)
    # √(1 − √(1 − tv²)), without the cancellation.
    return 1 if isinstance(tv, int) else tv / m.sqrt(1 + m.sqrt(abs(1 - tv**2)))


def hellinger_by_root_tv(pair: SteinPair, metric: str, m: Numeric) -> Number:
    tv = pair.distance("tv", m)
    return 1 if isinstance(tv, int) else m.sqrt(tv)


def pinsker(pair: SteinPair, metric: str, m: Numeric) -> Number:
    return 2 * pair.distance("tv", m) ** 2
