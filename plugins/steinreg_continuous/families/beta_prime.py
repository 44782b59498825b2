import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


class BetaPrimeShaped(sr.Family):
    """The formulas for scale·B/(1 − B), where B is beta(a, b)."""

    __slots__ = ()

    a: Number
    b: Number
    scale: Number

    def support(self) -> sr.Support:
        return sr.interval(0)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        odds, constant = x / self.scale, m.log(self.scale) + m.log_beta(self.a, self.b)
        return m.xlogy(self.a - 1, odds) - (self.a + self.b) * m.log1p(odds) - constant

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        odds = x / self.scale
        return m.beta_lower(self.a, self.b, odds / (1 + odds), 1 / (1 + odds))

    def sf(self, x: Number, m: Arithmetic) -> Number:
        odds = x / self.scale
        return m.beta_lower(self.b, self.a, 1 / (1 + odds), odds / (1 + odds))

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return x * (x + self.scale) / (self.b - 1)

    def mean(self, m: Arithmetic) -> Number:
        return self.scale * self.a / (self.b - 1)

    def variance(self, m: Arithmetic) -> Number:
        return m.square(self.mean(m)) * (self.a + self.b - 1) / (self.a * (self.b - 2))

    def tail_index(self) -> Number:
        return self.b

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        centre = self.scale * self.a / self.b
        return centre, centre * m.sqrt((self.a + self.b) / (self.a * self.b))


@attrs.frozen
class BetaPrime(BetaPrimeShaped):
    """The law of scale·B/(1 − B), for B beta(a, b)."""

    name = "beta_prime"
    scipy = sr.scipy_names(betaprime="beta_prime(a={a}, b={b}, scale={scale})")
    examples = ("beta_prime(a=2, b=5)", "beta_prime(a=0.6, b=3.5, scale=2)")

    a: Number = sr.parameter(sr.POSITIVE)
    b: Number = sr.parameter(sr.POSITIVE)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)
