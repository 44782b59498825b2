"""Priors: a distribution, an unnormalised density, or one of the rules that have names."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

import attrs

from steinreg.adapters import density
from steinreg.bayes.factor import Factor, Shape
from steinreg.bayes.jeffreys import jeffreys_prior
from steinreg.bayes.likelihood import Likelihood
from steinreg.bayes.sketch import first_charts
from steinreg.bayes.written import is_function
from steinreg.core.conjugacy import Exponents
from steinreg.core.errors import InputError, Unresolved, shorten, unknown
from steinreg.core.exact import to_exact
from steinreg.core.expression import Exact, free_names, needs_value
from steinreg.core.family import Number
from steinreg.core.registry import Registry
from steinreg.core.support import Span, Support
from steinreg.laws.distribution import Distribution, distribution
from steinreg.laws.landmarks import humps_on
from steinreg.laws.positivity import allowing_improper
from steinreg.numerics.accuracy import FLOATS, working
from steinreg.numerics.points import Points

RULES = ("flat", "jeffreys", "haldane")


@attrs.frozen(slots=False)
class LawPrior(Factor):
    """A distribution. One that is given by an unnormalised formula may be improper."""

    distribution: Distribution

    def __str__(self) -> str:
        return str(self.distribution)

    @property
    def support(self) -> Support:  # type: ignore[override]
        return self.distribution.support

    @cached_property
    def exponents(self) -> Exponents | None:  # type: ignore[override]
        found: Exponents | None = self.distribution.registry.resolve(
            "exponents", family=self.distribution.family
        )
        return found

    @property
    def smooth(self) -> bool:  # type: ignore[override]
        return self.distribution.law.smooth

    def log(self, points: Points) -> Number:
        return self.distribution.law.unscaled_log_density(points)

    def slope(self, points: Points) -> Number:
        return self.distribution.law.log_slope(points)

    def own_digits(self) -> int:
        return self.distribution.law.own_digits()

    def hints(self) -> Sequence[Exact]:
        law = self.distribution.law
        if law.family.normalised:
            return [mark.centre for mark in law.landmarks]
        # An improper prior may rise for ever, so its humps are sought in floats only.
        found: list[Exact] = []
        for chart in first_charts(law.support):
            with suppress(Unresolved), working():
                found += [
                    mark.centre for _, mark in humps_on(self.log, chart, chart.grid(1 / 64, 40), FLOATS)
                ]
        return found


def read_prior(prior: object, likelihood: Factor, registry: Registry) -> tuple[str, Factor]:
    """A prior's name, and the function that it stands for on this likelihood's parameter."""
    whole = likelihood.support.lattice or Span(likelihood.support.low, likelihood.support.high)
    if isinstance(prior, str) and (rule := prior.strip().lower()) in RULES:
        return rule, _by_rule(rule, likelihood, whole)
    with allowing_improper():
        found = _as_distribution(prior, likelihood.parameter, whole, registry)
    return str(found), LawPrior(found)


def _by_rule(rule: str, likelihood: Factor, whole: Span) -> Factor:
    if rule == "flat":
        return Shape(Exponents())
    if rule == "haldane":
        if whole.low < 0 or whole.high > 1:
            raise InputError(f"Haldane's prior is for a probability, but the parameter ranges over {whole}.")
        return Shape(Exponents(Fraction(-1), Fraction(-1)))
    if not isinstance(likelihood, Likelihood):
        raise InputError(
            "Jeffreys' prior needs a family as the model: a log-likelihood has no law to average over."
        )
    return jeffreys_prior(likelihood)


def _as_distribution(prior: object, parameter: str, whole: Span, registry: Registry) -> Distribution:
    if is_function(prior) or _is_formula_in(parameter, prior):
        return density(prior, whole.low, whole.high, step=whole.step, registry=registry)
    try:
        found = distribution(prior, registry=registry)
    except InputError as error:
        if isinstance(prior, str) and str(error).startswith("Unknown family") and prior.isidentifier():
            advice = f"A prior is {', '.join(RULES)}, a distribution, or a formula in {shorten(parameter)}."
            raise unknown("prior", prior, [*RULES, *registry.families], advice) from None
        raise
    if found.free_parameters:
        raise needs_value(found.free_parameters)
    return found


def _is_formula_in(parameter: str, prior: object) -> bool:
    with suppress(InputError):
        return isinstance(prior, str) and free_names(to_exact(prior)) == {parameter}
    return False
