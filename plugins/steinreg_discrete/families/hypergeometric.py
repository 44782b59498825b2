import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class Hypergeometric(sr.Family):
    """The number of successes among draws without replacement from a population."""

    name = "hypergeometric"
    aliases = ("hypergeom",)
    lookalikes = sr.lookalikes(
        hyper="R's hyper(m, n, k) is hypergeometric(population=m + n, successes=m, draws=k)."
    )
    scipy = sr.scipy_names(hypergeom="hypergeometric(population={M}, successes={n}, draws={N})")
    examples = ("hypergeometric(population=50, successes=20, draws=10)", "hypergeometric(20, 15, 12)")

    population: Number = sr.parameter(sr.COUNT)
    successes: Number = sr.parameter(sr.COUNT, at_most="population")
    draws: Number = sr.parameter(sr.COUNT, at_most="population")

    def support(self) -> sr.Support:
        return sr.integers(
            max(0, self.draws + self.successes - self.population), min(self.draws, self.successes)
        )

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        ways = m.log_choose(self.successes, x) + m.log_choose(
            self.population - self.successes, self.draws - x
        )
        return ways - m.log_choose(self.population, self.draws)

    def _failures_left(self, x: Number) -> Number:
        return self.population - self.successes - self.draws + x

    def score(self, x: Number, m: Arithmetic) -> Number:
        return (self.successes - x) / (x + 1) * (self.draws - x) / (self._failures_left(x) + 1) - 1

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return x * self._failures_left(x) / self.population

    def mean(self, m: Arithmetic) -> Number:
        return self.draws * self.successes / self.population

    def variance(self, m: Arithmetic) -> Number:
        failure = (self.population - self.successes) / self.population
        return self.mean(m) * failure * (self.population - self.draws) / (self.population - 1)

    bulk = sr.mean_and_deviation
