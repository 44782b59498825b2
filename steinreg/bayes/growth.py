"""How a posterior concentrates, and the prior fades, along growing prefixes of the data or of a simulation."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import Any

import attrs
import numpy as np

from steinreg.bayes.balls import Ball, ball_mass, smallest_ball
from steinreg.bayes.factor import Factor
from steinreg.bayes.model import Model
from steinreg.bayes.posteriors import ImproperPosterior, read_likelihood, registry_for, update
from steinreg.bayes.priors import read_prior
from steinreg.comparison import distance
from steinreg.core.arguments import checked
from steinreg.core.display import html_from
from steinreg.core.errors import ComputationError, InputError, shorten
from steinreg.core.exact import to_exact
from steinreg.core.expression import Exact, spell
from steinreg.core.limits import MAX_ROWS, checked_digits
from steinreg.core.parameters import COUNT, POSITIVE, REAL, Range
from steinreg.core.registry import Registry
from steinreg.core.value import Value
from steinreg.laws.distribution import distribution
from steinreg.laws.law import Law
from steinreg.numerics.accuracy import FLOATS, working
from steinreg.numerics.points import EVERYWHERE, Points

_SIMULATED = 1000
_MOST_STEPS = 1000
_BLOCK = 1 << 14


@attrs.frozen
class Step:
    """The first n rows. Whatever could not be had is None, and `reason` says why."""

    n: int
    mass: Value | None = None
    ball: Ball | None = None
    impact: Value | None = None
    reason: str | None = None

    def as_dict(self) -> dict[str, Any]:
        numbers = {"mass": self.mass, "impact": self.impact}
        numbers |= {name: getattr(self.ball, name, None) for name in ("center", "radius")}
        return {
            "n": self.n,
            **{k: v if v is None else str(v) for k, v in numbers.items()},
            "reason": self.reason,
        }


@attrs.frozen
class Concentration:
    """At each step: the mass of the ball of `radius` around `center`, the smallest ball, and the prior's impact."""

    model: str
    prior: str
    baseline: str
    metric: str
    center: str
    radius: str
    steps: tuple[Step, ...]

    _repr_html_ = html_from("impact:concentration_table")

    def as_dict(self) -> dict[str, Any]:
        return {**attrs.asdict(self, recurse=False), "steps": [step.as_dict() for step in self.steps]}


def concentration(
    model: object,
    data: object = None,
    prior: object = "jeffreys",
    baseline: object = "flat",
    *,
    truth: object = None,
    radius: object = None,
    metric: str = "parameter",
    sizes: Iterable[object] | None = None,
    seed: object = 0,
    digits: int = 6,
    registry: Registry | None = None,
    **reading: Any,
) -> Concentration:
    """The posterior after each of `sizes` rows. Without data, they are drawn from the model at `truth`.

    The ball lies around `truth`, or else around the last estimate; by default its radius is three times that
    of the last smallest ball. The impact is the Wasserstein distance from the baseline's posterior.
    """
    digits, registry = checked_digits(digits), registry_for(model, registry)
    centre = None if truth is None else checked(truth, REAL, "truth")
    reach = None if radius is None else checked(radius, POSITIVE, "radius")
    counts = None if sizes is None else _checked_sizes(sizes)
    if data is None:
        if centre is None or callable(model):
            raise InputError("Give data; or, to simulate some, a family as the model and truth=.")
        law = Model.of(distribution(model, registry=registry).family, registry).law_at(centre)
        data = draw(law, counts[-1] if counts else _SIMULATED, int(checked(seed, COUNT, "seed")))
    likelihood: Any = read_likelihood(model, data, registry, **reading)
    counts = counts or round_sizes(len(likelihood.rows))
    if counts[-1] > len(likelihood.rows):
        raise InputError(f"There are only {len(likelihood.rows):,} rows, not {counts[-1]:,}.")
    prefixes = {n: attrs.evolve(likelihood, rows=likelihood.rows[:n]) for n in counts}
    last = update(prefixes[counts[-1]], prior, registry)
    estimate = smallest_ball(last, metric=metric, digits=digits)
    centre = to_exact(estimate.center) if centre is None else centre
    reach = to_exact(f"{3 * estimate.radius.decimal:.1e}") if reach is None else reach

    def step(n: int, prefix: Factor) -> Step:
        found: dict[str, Any] = {}
        try:
            posterior = last if n == counts[-1] else update(prefix, prior, registry)
            found["mass"] = ball_mass(posterior, centre, reach, metric=metric, digits=digits)
            found["ball"] = (
                estimate if posterior is last else smallest_ball(posterior, metric=metric, digits=digits)
            )
            found["impact"] = distance(
                update(prefix, baseline, registry), posterior, "wasserstein", digits=digits
            )
        except (ImproperPosterior, ComputationError) as error:
            found["reason"] = str(error)
        return Step(n, **found)

    steps = tuple(step(n, prefix) for n, prefix in prefixes.items())
    names = last.prior_name, read_prior(baseline, likelihood, registry)[0]
    return Concentration(str(likelihood), *names, estimate.metric, spell(centre), spell(reach), steps)


def round_sizes(count: int) -> list[int]:
    """1, 2, 5, 10, 20, … up to the count, and the count itself."""
    return [n for k in range(len(str(count))) for n in (10**k, 2 * 10**k, 5 * 10**k) if n < count] + [count]


def _checked_sizes(sizes: Iterable[object]) -> list[int]:
    allowed = Range(1, MAX_ROWS, closed_low=True, closed_high=True, whole=True)
    if (
        not isinstance(sizes, Iterable)
        or not 0 < len(given := list(islice(sizes, _MOST_STEPS + 1))) <= _MOST_STEPS
    ):
        raise InputError(
            f"sizes must be a list of 1 to {_MOST_STEPS:,} sample sizes, not {shorten(repr(sizes))}."
        )
    return sorted({int(checked(size, allowed, "A size")) for size in given})


def draw(law: Law, count: int, seed: int) -> Any:
    """Seeded draws, by inverting the CDF. Bisecting the bits of floats serves every scale, and finds atoms."""
    levels, found = np.random.default_rng(seed).random(count), []
    for start in range(0, count, _BLOCK):
        wanted = levels[start : start + _BLOCK]
        low, high = (
            np.full(len(wanted), _rank(min(max(end, -1e150), 1e150)))
            for end in (law.support.low, law.support.high)
        )
        low -= 1
        for _ in range(64):
            middle = np.maximum((low >> 1) + (high >> 1) + (low & high & 1), low + 1)
            with working():
                points = Points(FLOATS, 0, FLOATS.array(_unranked(middle)), EVERYWHERE)
                tail = FLOATS.floats(points.full(law.tail(points, False)))
            reached = np.where(np.isnan(tail), _unranked(middle) > float(law.centre), tail > wanted)
            low, high = np.where(reached, low, middle), np.where(reached, middle, high)
        found.append(_unranked(high))
    draws = np.concatenate(found)
    # An atom is found to within a rounding, which would put it off its lattice.
    return np.char.mod("%.14g", draws).astype(float) * (abs(draws) > 1e-200) if law.support.runs else draws


def _rank(x: Exact) -> int:
    """A float's place among all floats."""
    return int(np.float64(abs(x)).view(np.int64)) * (-1 if x < 0 else 1)


def _unranked(ranks: Any) -> Any:
    return np.sign(ranks) * abs(ranks).view(np.float64)
