"""How much a prior matters: the distance between its posterior and the baseline's, with bounds around it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import attrs

from steinreg.bayes.factor import Factor
from steinreg.bayes.posteriors import (
    ImproperPosterior,
    Posterior,
    read_likelihood,
    registry_for,
    update,
)
from steinreg.comparison import compare_each
from steinreg.core.display import html_from
from steinreg.core.errors import InputError
from steinreg.core.limits import DEFAULT_DIGITS, checked_digits
from steinreg.core.registry import Registry
from steinreg.core.results import Comparison, checked_metric
from steinreg.core.value import Value
from steinreg.numerics.accuracy import settle


@attrs.frozen(slots=False)
class PriorImpact(Comparison):
    """A comparison in which p is the baseline's posterior, and q the prior's."""

    baseline: Posterior = attrs.field(kw_only=True, repr=False)
    posterior: Posterior = attrs.field(kw_only=True, repr=False)

    _repr_html_ = html_from("impact:impact_table")

    @property
    def prior(self) -> str:
        return self.posterior.prior_name

    @cached_property
    def sd(self) -> Value:
        """The standard deviation of the posterior under the prior."""
        law = self.posterior.law
        if not law.has_moment(2):
            return self.posterior.variance()
        return settle(lambda m: m.sqrt(law.variance(m)), self.digits, law.own_digits)

    @property
    def share(self) -> float | None:
        """A Wasserstein distance over `sd`. The other metrics have no units, and give None."""
        if self.metric != "wasserstein" or self.distance is None or not 0 < self.sd < math.inf:
            return None
        return float(self.distance.decimal / self.sd.decimal)

    def as_dict(self) -> dict[str, Any]:
        # Each of the two numbers may be one unit off, which costs their ratio two digits.
        share = None if self.share is None else f"{self.share:.{min(max(self.digits - 2, 1), 12)}g}"
        return {"prior": self.prior, "q": self.q, **super().as_dict(), "sd": str(self.sd), "share": share}


def prior_impact(
    model: object,
    data: object = None,
    prior: object = "jeffreys",
    baseline: object = "flat",
    *,
    metric: str = "wasserstein",
    digits: int = DEFAULT_DIGITS,
    registry: Registry | None = None,
    **reading: Any,
) -> Any:
    """The distance between the posteriors under `baseline` and under `prior`, beside its bounds.

    A list of priors gives a list of results. The other arguments are those of `posterior`.
    """
    metric, digits, registry = checked_metric(metric), checked_digits(digits), registry_for(model, registry)
    several = isinstance(prior, list | tuple)
    priors = prior if isinstance(prior, list | tuple) else [prior]
    found = impacts(
        read_likelihood(model, data, registry, **reading), priors, baseline, [metric], digits, registry
    )
    return found if several else found[0]


def impacts(
    likelihood: Factor,
    priors: Sequence[object],
    baseline: object,
    metrics: Sequence[str],
    digits: int,
    registry: Registry,
) -> list[PriorImpact]:
    """For each prior in turn, the impact in each metric."""
    if not priors:
        raise InputError("Give at least one prior.")
    posteriors = [update(likelihood, prior, registry) for prior in priors]
    first = baseline_posterior(likelihood, baseline, registry)
    # A uniform bound is never the tightest, and its supremum takes longer than all the rest.
    methods = [name for name in registry.bounds if not name.endswith("-uniform")]
    return [
        PriorImpact(**attrs.asdict(result, recurse=False), baseline=first, posterior=second)
        for second in posteriors
        for result in compare_each(first, second, metrics, digits=digits, methods=methods)
    ]


def baseline_posterior(likelihood: Factor, baseline: object, registry: Registry) -> Posterior:
    try:
        return update(likelihood, baseline, registry)
    except ImproperPosterior as error:
        raise ImproperPosterior(
            f"{error} That is only the baseline: choose another with baseline= (--baseline)."
        ) from None
