import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


class BinomialShaped(sr.Family):
    """The binomial law's formulas, for any family that has an `n` and a `p`."""

    __slots__ = ()

    n: Number
    p: Number

    def support(self) -> sr.Support:
        return sr.integers(self.n if self.p == 1 else 0, 0 if self.p == 0 else self.n)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return m.log_choose(self.n, x) + m.xlogy(x, self.p) + m.xlog1py(self.n - x, -self.p)

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return m.beta_lower(self.n - x, x + 1, 1 - self.p, self.p)

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.beta_lower(x + 1, self.n - x, self.p, 1 - self.p)

    def score(self, x: Number, m: Arithmetic) -> Number:
        return (self.n - x) / (x + 1) * (self.p / (1 - self.p)) - 1

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return (1 - self.p) * x

    def mean(self, m: Arithmetic) -> Number:
        return self.n * self.p

    def variance(self, m: Arithmetic) -> Number:
        return self.n * self.p * (1 - self.p)

    bulk = sr.mean_and_deviation


@attrs.frozen
class Binomial(BinomialShaped):
    """The number of successes in n trials, each with probability p."""

    name = "binomial"
    aliases = ("binom",)
    scipy = sr.scipy_names(binom="binomial(n={n}, p={p})")
    examples = ("binomial(n=10, p=0.4)", "binomial(n=100, p=0.03)")

    n: Number = sr.parameter(sr.COUNT)
    p: Number = sr.parameter(sr.PROBABILITY)
