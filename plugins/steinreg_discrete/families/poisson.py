import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class Poisson(sr.Family):
    """The Poisson law with mean mu."""

    name = "poisson"
    aliases = ("pois",)
    scipy = sr.scipy_names(poisson="poisson(mu={mu})")
    examples = ("poisson(mu=3)", "poisson(mu=40.5)")

    mu: Number = sr.parameter(sr.NON_NEGATIVE)

    def support(self) -> sr.Support:
        return sr.integers(0, 0) if self.mu == 0 else sr.integers(0)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return m.xlogy(x, self.mu) - self.mu - m.log_gamma(x + 1)

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return m.gamma_upper(x + 1, self.mu)

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.gamma_lower(x + 1, self.mu)

    def score(self, x: Number, m: Arithmetic) -> Number:
        return self.mu / (x + 1) - 1

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return x

    def mean(self, m: Arithmetic) -> Number:
        return self.mu

    def variance(self, m: Arithmetic) -> Number:
        return self.mu

    bulk = sr.mean_and_deviation
