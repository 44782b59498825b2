from collections import Counter
from typing import Any

import attrs

import steinreg as sr
from steinreg import Number
from steinreg_discrete.families.bernoulli import Bernoulli


@attrs.frozen
class PoissonBinomial(sr.Family):
    """The number of successes in independent trials, each with its own probability."""

    name = "poisson_binomial"
    aliases = ("poisson_binom",)
    scipy = sr.scipy_names(poisson_binom="poisson_binomial(p={p})")
    examples = (
        "poisson_binomial(p=[0.1, 0.6, 0.7, 0.25])",
        "poisson_binomial(p=[0.5, 0.5, 1, 0.03, 0, 0.9])",
    )

    p: tuple[Number, ...] = sr.parameter(sr.ListOf(sr.PROBABILITY))

    def support(self) -> sr.Support:
        return sr.integers(self.p.count(1), len(self.p) - self.p.count(0))

    def summands(self) -> sr.Summands:
        return sr.Summands({(Bernoulli(p), 1): count for p, count in Counter(self.p).items()})

    def law(self, registry: sr.Registry) -> Any:
        return sr.law_of_sum(self, self.summands(), registry)
