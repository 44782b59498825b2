import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class NegativeBinomial(sr.Family):
    """The number of failures before the n-th success. n need not be whole."""

    name = "negative_binomial"
    aliases = ("nbinom",)
    scipy = sr.scipy_names(
        nbinom="negative_binomial(n={n}, p={p})",
        planck="negative_binomial(n=1, p=1 - exp(-{lambda_}))",
        boltzmann="truncate(negative_binomial(n=1, p=1 - exp(-{lambda_})), high={N} - 1)",
    )
    examples = ("negative_binomial(n=6, p=0.6)", "negative_binomial(n=0.5, p=0.2)")

    n: Number = sr.parameter(sr.POSITIVE)
    p: Number = sr.parameter(sr.Range(0, 1, closed_high=True))

    def support(self) -> sr.Support:
        return sr.integers(0, 0) if self.p == 1 else sr.integers(0)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return m.log_rising(self.n, x) - m.log_gamma(x + 1) + self.n * m.log(self.p) + m.xlog1py(x, -self.p)

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return m.beta_lower(self.n, x + 1, self.p, 1 - self.p)

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.beta_lower(x + 1, self.n, 1 - self.p, self.p)

    def score(self, x: Number, m: Arithmetic) -> Number:
        return (x + self.n) / (x + 1) * (1 - self.p) - 1

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return x / self.p

    def mean(self, m: Arithmetic) -> Number:
        return self.n * (1 - self.p) / self.p

    def variance(self, m: Arithmetic) -> Number:
        return self.mean(m) / self.p

    bulk = sr.mean_and_deviation
