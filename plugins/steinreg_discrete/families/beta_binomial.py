import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


class BetaBinomialShaped(sr.Family):
    """The beta-binomial law's formulas, for any family that has an `n`, an `a` and a `b`."""

    __slots__ = ()

    n: Number
    a: Number
    b: Number

    def support(self) -> sr.Support:
        return sr.integers(0, self.n)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        odds = (
            m.log_rising(self.a, x) + m.log_rising(self.b, self.n - x) - m.log_rising(self.a + self.b, self.n)
        )
        return m.log_choose(self.n, x) + odds

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return x * (self.n - x + self.b) / (self.a + self.b)

    def mean(self, m: Arithmetic) -> Number:
        return self.n * self.a / (self.a + self.b)

    def variance(self, m: Arithmetic) -> Number:
        total = self.a + self.b
        return self.mean(m) * self.b / total * (total + self.n) / (total + 1)

    bulk = sr.mean_and_deviation


@attrs.frozen
class BetaBinomial(BetaBinomialShaped):
    """The number of successes in n trials whose common probability is drawn from beta(a, b)."""

    name = "beta_binomial"
    aliases = ("betabinom",)
    scipy = sr.scipy_names(betabinom="beta_binomial(n={n}, a={a}, b={b})")
    examples = ("beta_binomial(n=12, a=2, b=3.5)", "beta_binomial(n=30, a=0.5, b=0.4)")

    n: Number = sr.parameter(sr.COUNT)
    a: Number = sr.parameter(sr.POSITIVE)
    b: Number = sr.parameter(sr.POSITIVE)
