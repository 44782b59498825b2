"""The posterior mass of a ball, and the smallest ball that holds a given mass."""

from __future__ import annotations

import math
from fractions import Fraction
from itertools import pairwise
from typing import Any

import attrs
import numpy as np

from steinreg.arithmetic.numeric import Numeric
from steinreg.bayes.domain import inner_point, moving_ends, needs_whole_numbers
from steinreg.bayes.likelihood import Likelihood
from steinreg.bayes.model import Model
from steinreg.bayes.places import nearest_exact, solve
from steinreg.bayes.rulers import LawRuler, Ruler
from steinreg.bayes.smallest import Search
from steinreg.bayes.stations import Stations
from steinreg.core.arguments import checked
from steinreg.core.errors import ComputationError, InputError, unknown
from steinreg.core.exact import to_exact
from steinreg.core.expression import Exact, is_infinite, own_digits
from steinreg.core.family import Number
from steinreg.core.limits import DEFAULT_DIGITS, checked_digits
from steinreg.core.parameters import NON_NEGATIVE, REAL, Range
from steinreg.core.support import Span, ordered
from steinreg.core.value import ONE, ZERO, Value
from steinreg.laws.distribution import Distribution, distribution
from steinreg.laws.law import Law
from steinreg.laws.pointwise import is_array
from steinreg.numerics.accuracy import escalate, settle, zero_test_bits
from steinreg.numerics.points import Points

BALL_METRICS = ("parameter", "tv", "hellinger")
_SAMPLED = 24
_MOST_STRIDES = 12


@attrs.frozen
class Ball:
    """The closed ball in `metric` around `center`."""

    center: Value
    radius: Value
    metric: str = "parameter"


def ruler_for(posterior: Distribution, metric: str, model: object) -> Ruler:
    if (name := str(metric).lower()) not in BALL_METRICS:
        raise unknown("metric for a ball", metric, BALL_METRICS)
    if name == "parameter":
        return Ruler()
    if model is not None:
        found = Model.of(distribution(model, registry=posterior.registry).family, posterior.registry)
    elif isinstance(likelihood := getattr(posterior, "likelihood", None), Likelihood):
        found = likelihood.model
    else:
        raise InputError(
            f"A ball in {name} needs the laws of an observation: give model=, as in 'poisson(mu=theta)'."
        )
    if found.covariates:
        raise InputError(
            f"The law of an observation varies with {found.covariates[0]}: give model= with a value for it."
        )
    if needs_whole_numbers(found):
        raise InputError(f"A ball in {name} needs a parameter that varies continuously.")
    return LawRuler(found, name, posterior.support)


def _are_draws(posterior: object, metric: str) -> bool:
    return is_array(posterior) and metric == "parameter"


def smallest_ball(
    posterior: object,
    mass: object = Fraction(1, 2),
    *,
    metric: str = "parameter",
    model: object = None,
    digits: int = DEFAULT_DIGITS,
) -> Any:
    """The smallest closed ball that holds `mass` or more. Its centre is an estimate of the parameter.

    `metric` is "parameter" for |θ − θ′|, or "tv" or "hellinger" between the laws of one observation under
    `model`, which a posterior remembers. Of equally small balls, the leftmost is given.
    An array of draws, in any dimension, gives estimates with their Monte Carlo errors instead of a `Ball`.
    """
    if _are_draws(posterior, metric):
        from steinreg.multivariate import smallest_ball_of_draws

        return smallest_ball_of_draws(posterior, mass)
    given, digits = distribution(posterior), checked_digits(digits)
    level, law, ruler = checked(mass, Range(0, 1), "mass"), given.law, ruler_for(given, metric, model)
    search = Search(law, level, ruler)
    best = search.best(digits)

    def subtlety() -> int:
        return max(law.own_digits(), own_digits(level))

    def middle(m: Numeric) -> Number:
        centre, radius, _ = best(m)
        return (
            0
            if not m.sign(centre) and m.log2_bound(centre) < m.log2(radius) - zero_test_bits(subtlety)
            else centre
        )

    radius = settle(lambda m: best(m).radius, digits, subtlety, is_zero=lambda: False)
    centre = settle(middle, digits, subtlety, is_zero=lambda: False)
    if isinstance(ruler, LawRuler):
        _require_one_piece(ruler, search.stations, to_exact(centre), to_exact(radius))
    return Ball(centre, radius, str(metric).lower())


def _require_one_piece(ruler: LawRuler, stations: Stations, centre: Exact, radius: Exact) -> None:
    if (
        np.count_nonzero(np.diff([0, *(inside for _, inside in _sides(ruler, stations, centre, radius))]) > 0)
        > 1
    ):
        raise ComputationError(
            f"A ball in {ruler.metric} falls into several intervals, since far values of {ruler.model.parameter}"
            " give nearly the same law. Restrict the prior to one of them."
        )


def ball_mass(
    posterior: object,
    center: object,
    radius: object,
    *,
    metric: str = "parameter",
    model: object = None,
    digits: int = DEFAULT_DIGITS,
) -> Any:
    """The mass of the open ball around `center`. `metric` and `model` are those of `smallest_ball`."""
    if _are_draws(posterior, metric):
        from steinreg.multivariate import ball_mass_of_draws

        return ball_mass_of_draws(posterior, center, radius)
    given, digits = distribution(posterior), checked_digits(digits)
    centre, reach = checked(center, REAL, "center"), checked(radius, NON_NEGATIVE, "radius")
    law, ruler = given.law, ruler_for(given, metric, model)

    def subtlety() -> int:
        return max(law.own_digits(), own_digits(centre), own_digits(reach))

    if not reach:
        return ZERO
    if isinstance(ruler, LawRuler):
        ruler.model.law_at(centre)
        if reach == 1 and moving_ends(ruler.model, {}, inner_point(law.support.spans[0])):
            raise InputError("All laws without a common support are exactly 1 apart. Give a smaller radius.")
        sides = _sides(ruler, Stations(law), centre, reach) if reach < 1 else []
        if all(inside for _, inside in sides):
            return ONE
        return settle(lambda m: _mass_by_laws(law, ruler, centre, reach, sides, m), digits, subtlety)
    low, high = centre - reach, centre + reach
    inner = tuple(filter(None, (_inside(span, low, high) for span in law.support.spans)))
    if inner == law.support.spans or not inner:
        return ONE if inner else ZERO
    return settle(lambda m: _mass_between(law, low, high, m), digits, subtlety, is_zero=lambda: False)


def _inside(span: Span, low: Exact, high: Exact) -> Span | None:
    """The part that lies strictly between two places."""
    if (part := span.clipped(low, high)) is None:
        return None
    return part.clipped(part.low + part.step * (part.low == low), part.high - part.step * (part.high == high))


def _mass_between(law: Law, low: Exact, high: Exact, m: Numeric) -> Number:
    """Strictly between: from the tails, or by an integral where they cancel."""

    def tail(x: Exact, upper: bool, before: bool) -> Number:
        return (
            m.number(int(upper == (x < 0)))
            if is_infinite(x)
            else law.tail(Points.at(x, m, before=before), upper)
        )

    upper = bool(low > law.centre)
    mass = (tail(high, upper, True) - tail(low, upper, False)) * (-1 if upper else 1)
    if m.good_bits(mass) > m.goal - 4:
        return mass
    cells = [cell.part(span.low, span.high) for cell in law.cells if (span := _inside(cell.span, low, high))]
    return m.better(mass, law.expect(lambda points: 1, m, list(filter(None, cells)), dominated=True))


def _sides(ruler: LawRuler, stations: Stations, centre: Exact, radius: Exact) -> list[tuple[Exact, bool]]:
    """Places across the posterior and out from the centre, each with whether it lies in the ball."""
    support = ruler.support

    def inside(x: Exact) -> bool:
        return escalate(
            lambda m: bool(m.sign(ruler.distance(x, centre, m) - m.number(radius)) < 0),
            stations.law.own_digits,
        )

    picked = np.searchsorted(stations.through, np.linspace(1e-9, 1 - 1e-9, _SAMPLED)).clip(
        0, len(stations) - 1
    )
    places = ordered([centre, *(x for k in picked if support.low < (x := stations.places[k]) < support.high)])
    sides = {x: inside(x) for x in places}
    stride = (places[-1] - places[0]) or 1
    for last, edge in ((places[0], support.low), (places[-1], support.high)):
        start = last
        for k in range(_MOST_STRIDES if (edge - start) * (1 if edge == support.high else -1) > 0 else 0):
            if not sides[last]:
                break
            growth = Fraction(2) ** 2**k
            last = (
                start + stride * growth * (1 if edge > 0 else -1)
                if is_infinite(edge)
                else edge + (start - edge) / growth
            )
            sides[last] = inside(last)
    return sorted(sides.items())


def _mass_by_laws(
    law: Law, ruler: LawRuler, centre: Exact, radius: Exact, sides: list[tuple[Exact, bool]], m: Numeric
) -> Number:
    def excess(point: Points) -> Number:
        return ruler.distance(nearest_exact(point), centre, m) - m.number(radius)

    ends: list[Exact] = [-math.inf] * sides[0][1]
    doubt = -math.inf
    for (low, was_inside), (high, is_inside) in pairwise(sides):
        if was_inside != is_inside:
            root = solve(excess, low, high, (excess(Points.at(low, m)), excess(Points.at(high, m))), m)
            # What the root's own error puts at stake.
            level = law.tail(root, bool(nearest_exact(root) > law.centre))
            slip = (
                m.log2_error(level)
                if law.support.runs
                else m.log2(law.density(root)) + m.log2_error(root.x) + 2
            )
            ends, doubt = [*ends, nearest_exact(root)], np.logaddexp2(doubt, slip)
    ends += [math.inf] * sides[-1][1]
    parts = (_mass_between(law, low, high, m) for low, high in zip(ends[::2], ends[1::2], strict=True))
    return m.widen(sum(parts, m.number(0)), doubt)
