import attrs

import steinreg as sr
from steinreg import Number
from steinreg_discrete.families.beta_binomial import BetaBinomialShaped


@attrs.frozen
class NegativeHypergeometric(BetaBinomialShaped):
    """The number of successes drawn without replacement from a population until this many failures are."""

    name = "negative_hypergeometric"
    aliases = ("nhypergeom",)
    scipy = sr.scipy_names(nhypergeom="negative_hypergeometric(population={M}, successes={n}, failures={r})")
    examples = ("negative_hypergeometric(population=50, successes=20, failures=6)", "nhypergeom(20, 7, 13)")

    population: Number = sr.parameter(sr.COUNT)
    successes: Number = sr.parameter(sr.COUNT, at_most="population")
    failures: Number = sr.parameter(sr.Range(1, closed_low=True, whole=True))

    n = property(lambda self: self.successes)
    a = property(lambda self: self.failures)
    b = property(lambda self: self.population - self.successes - self.failures + 1)

    def check(self) -> None:
        if self.b < 1:
            held = self.population - self.successes
            raise sr.InputError(f"{self.name}: failures must be ≤ population − successes, which is {held}.")
