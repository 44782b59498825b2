import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class BetaNegativeBinomial(sr.Family):
    """The number of failures before the n-th success, when the chance of success is drawn from beta(a, b)."""

    name = "beta_negative_binomial"
    aliases = ("betanbinom",)
    scipy = sr.scipy_names(betanbinom="beta_negative_binomial(n={n}, a={a}, b={b})")
    examples = ("beta_negative_binomial(n=5, a=9, b=4)", "beta_negative_binomial(n=2, a=3.5, b=0.8)")

    n: Number = sr.parameter(sr.POSITIVE)
    a: Number = sr.parameter(sr.POSITIVE)
    b: Number = sr.parameter(sr.POSITIVE)

    def support(self) -> sr.Support:
        return sr.integers(0)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        constant = m.log_rising(self.a, self.n) - m.log_gamma(self.n) - m.log_beta(self.a, self.b)
        growth = m.log_rising(x + 1, self.n - 1) - m.log_rising(x + self.b, self.a + self.n)
        return growth + (constant + m.log_gamma(self.a))

    def score(self, x: Number, m: Arithmetic) -> Number:
        total = self.a + self.b + self.n
        return (self.n * self.b - total - (self.a + 1) * x) / ((x + 1) * (x + total))

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return x * (x + self.a + self.b + self.n - 1) / (self.a - 1)

    def mean(self, m: Arithmetic) -> Number:
        return self.n * self.b / (self.a - 1)

    def variance(self, m: Arithmetic) -> Number:
        return self.mean(m) * (self.a + self.n - 1) * (self.a + self.b - 1) / ((self.a - 1) * (self.a - 2))

    def tail_index(self) -> Number:
        return self.a

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        centre = self.n * self.b / self.a
        return centre, m.sqrt(centre * (1 + self.n / self.a) * (1 + self.b / self.a))
