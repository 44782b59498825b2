"""The posterior of one parameter: a named family where the pair is conjugate, and else a numerical law."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any, Self

import attrs

from steinreg.bayes.factor import Factor
from steinreg.bayes.likelihood import Likelihood
from steinreg.bayes.model import Model
from steinreg.bayes.posterior_law import posterior_law, weighty_kinks
from steinreg.bayes.priors import LawPrior, read_prior
from steinreg.bayes.reading import read_rows
from steinreg.bayes.rows import OBSERVED
from steinreg.bayes.written import WrittenLikelihood, is_function
from steinreg.core.arguments import checked
from steinreg.core.errors import InputError, shorten
from steinreg.core.expression import Exact, is_infinite, spell
from steinreg.core.family import Family, Number, spell_value
from steinreg.core.parameters import EXTENDED_REAL
from steinreg.core.registry import Registry, default_registry
from steinreg.core.support import Span, Support
from steinreg.laws.distribution import Distribution, distribution
from steinreg.laws.law import Law

_MOST_SPELT = 1000


class ImproperPosterior(InputError):
    """The likelihood times the prior has infinite mass."""


@attrs.frozen(slots=False, repr=False, eq=False)
class Posterior(Distribution):
    """A distribution like any other, which remembers what it came from."""

    likelihood: Factor = attrs.field(kw_only=True)
    prior: Factor = attrs.field(kw_only=True)
    prior_name: str = attrs.field(kw_only=True)

    @property
    def parameter(self) -> str:
        return self.likelihood.parameter

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Distribution) and self.family == other.family

    __hash__ = Distribution.__hash__

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (attrs.asdict(self, recurse=False),)


def _restore(fields: dict[str, Any]) -> Posterior:
    return Posterior(**fields)


@attrs.frozen(slots=False)
class Unnamed(Family):
    """The family of a posterior that is not conjugate. It has no parameters: the data is part of it."""

    name = "posterior"

    likelihood: Factor
    prior: Factor
    prior_name: str = attrs.field(eq=False)

    def __attrs_post_init__(self) -> None:
        pass

    def __reduce__(self) -> tuple[Any, ...]:
        return Unnamed, (self.likelihood, self.prior, self.prior_name)

    def __str__(self) -> str:
        return (
            f"posterior({', '.join([str(self.likelihood), *self._spelt_data, f'prior={self.prior_name}'])})"
        )

    @cached_property
    def _spelt_data(self) -> list[str]:
        """The arguments that make the name a spec, where a spec can hold the data."""
        likelihood = self.likelihood
        if (
            not isinstance(likelihood, Likelihood)
            or likelihood.model.covariates
            or len(likelihood.rows) > _MOST_SPELT
        ):
            return []
        lists = {"data": likelihood.rows.columns[OBSERVED], "weights": likelihood.rows.weights}
        return [f"{name}={spell_value(tuple(column.tolist()))}" for name, column in lists.items() if column]

    def arguments(self) -> dict[str, Any]:
        return {}

    def numbers(self) -> Iterator[Exact]:
        yield Fraction(10 ** max(self.likelihood.own_digits(), self.prior.own_digits()))

    def free_parameters(self) -> list[str]:
        return []

    def substitute(self, bindings: Mapping[str, Exact]) -> Self:
        return self

    def converted(self, convert: Callable[[Exact], Number]) -> Self:
        return self

    def support(self) -> Support:
        return self._support

    @cached_property
    def _support(self) -> Support:
        return _common_support(self.likelihood, self.prior)

    def law(self, registry: Registry) -> Law:
        """One law for all who ask, since it is costly to find."""
        if registry not in (laws := vars(self).setdefault("_laws", {})):
            laws[registry] = posterior_law(self, registry, self.support(), (self.likelihood, self.prior))
        return laws[registry]  # type: ignore[no-any-return]


def posterior(
    model: object,
    data: object = None,
    prior: object = "flat",
    *,
    weights: object = None,
    column: str | int | None = None,
    columns: Mapping[str, object] | None = None,
    low: object = -math.inf,
    high: object = math.inf,
    registry: Registry | None = None,
) -> Posterior:
    """The posterior of a model's one free parameter.

    `model` is a spec such as "poisson(mu=theta)", or a function `(theta, x)` that gives one observation's
    log-likelihood, with the parameter between `low` and `high`. `data` is an array, a table or a file; of a
    table, `column` holds the observations. Any other free name of the model is a column, of the table or of
    `columns`. `prior` is a distribution, an unnormalised density, "flat", "jeffreys" or "haldane".
    """
    registry = registry_for(model, registry)
    likelihood = read_likelihood(model, data, registry, weights, column, columns, low, high)
    return update(likelihood, prior, registry)


def registry_for(model: object, registry: Registry | None) -> Registry:
    return registry or getattr(model, "registry", None) or default_registry()


def read_likelihood(
    model: object,
    data: object,
    registry: Registry,
    weights: object = None,
    column: str | int | None = None,
    columns: Mapping[str, object] | None = None,
    low: object = -math.inf,
    high: object = math.inf,
) -> Factor:
    if is_function(model):
        rows = None if data is None else read_rows(data, (), column=column, weights=weights, columns=columns)
        return WrittenLikelihood(model, rows, _range(low, high))
    if (low, high) != (-math.inf, math.inf):
        raise InputError(
            "low= and high= are for a log-likelihood function. With a family, truncate the prior."
        )
    family = distribution(model, registry=registry).family
    if data is None:
        raise InputError(f"The model {shorten(family)} needs data.")
    rows = read_rows(data, family.free_parameters(), column=column, weights=weights, columns=columns)
    return Likelihood(Model.of(family, registry, rows.columns), rows)


def _range(low: object, high: object) -> Span:
    ends = checked(low, EXTENDED_REAL, "low"), checked(high, EXTENDED_REAL, "high")
    if not ends[0] < ends[1]:
        raise InputError(f"low must be below high, but they are {shorten(low)} and {shorten(high)}.")
    return Span(*ends)


def update(likelihood: Factor, given: object, registry: Registry) -> Posterior:
    """The posterior under a prior as the user gave it."""
    name, prior = read_prior(given, likelihood, registry)
    family: Family = Unnamed(likelihood, prior, name)
    if not (support := family.support()).spans:
        raise InputError(
            f"The prior {shorten(name)} has no mass where the likelihood has any: it lives on"
            f" {shorten(prior.support)}, and the model and the data allow only {shorten(likelihood.support)}."
        )
    if (named := _conjugate(likelihood, prior, support, registry)) is not None:
        family = named
    found = Posterior(family, registry, likelihood=likelihood, prior=prior, prior_name=name)
    if named is None and (end := getattr(found.law, "improper_at", lambda: None)()) is not None:
        raise ImproperPosterior(
            f"The posterior under the prior {shorten(name)} is improper: its mass is infinite as {found.parameter}"
            f" tends to {shorten(spell(end))}."
        )
    return found


def _conjugate(likelihood: Factor, prior: Factor, support: Support, registry: Registry) -> Family | None:
    if support.runs or len(support.spans) > 1 or prior.exponents is None or likelihood.exponents is None:
        return None
    exponents = likelihood.exponents * prior.exponents
    return registry.resolve("conjugate", exponents=exponents, low=support.low, high=support.high)  # type: ignore[no-any-return]


def _common_support(likelihood: Factor, prior: Factor) -> Support:
    spans = []
    for own, theirs in product(likelihood.support.spans, prior.support.spans):
        if own.step and isinstance(prior, LawPrior) and not Span(-math.inf, math.inf, 1).covers(theirs):
            raise InputError(
                f"{likelihood.parameter} is a whole number, but the prior lives on {shorten(prior.support)}."
            )
        part = theirs.clipped(own.low, own.high) if theirs.step else own.clipped(theirs.low, theirs.high)
        for end, inwards in ((own.low, 1), (own.high, -1)):
            if (
                part
                and part.step
                and end in (part.low, part.high)
                and not (is_infinite(end) or likelihood.allows(end))
            ):
                part = part.clipped(*(end + inwards * part.step, inwards * math.inf)[::inwards])
        spans += [part] if part else []
    kinks, knots = (
        [x for x in factor.support.breaks if any(span.low < x < span.high for span in spans)]
        for factor in (likelihood, prior)
    )
    return Support(tuple(dict.fromkeys(spans)), (*weighty_kinks(likelihood, prior, kinks), *knots))
