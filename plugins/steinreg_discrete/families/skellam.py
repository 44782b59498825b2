import math

import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class Skellam(sr.Family):
    """The difference of two independent Poisson counts, with means mu1 and mu2."""

    name = "skellam"
    scipy = sr.scipy_names(skellam="skellam(mu1={mu1}, mu2={mu2})")
    examples = ("skellam(mu1=3, mu2=1.5)", "skellam(mu1=20, mu2=35)")

    mu1: Number = sr.parameter(sr.POSITIVE)
    mu2: Number = sr.parameter(sr.POSITIVE)

    def support(self) -> sr.Support:
        # Two runs, since the formula has a kink at 0 when it is taken between whole numbers.
        return sr.integers(-math.inf, 0) | sr.integers(1)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        first, second = m.sqrt(self.mu1), m.sqrt(self.mu2)
        return (
            x * m.log(first / second) + m.log_bessel(m.abs(x), 2 * first * second) - m.square(first - second)
        )

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return self.mu2 + self.mu1 * m.exp(self.log_density(x - 1, m) - self.log_density(x, m))

    def mean(self, m: Arithmetic) -> Number:
        return self.mu1 - self.mu2

    def variance(self, m: Arithmetic) -> Number:
        return self.mu1 + self.mu2

    bulk = sr.mean_and_deviation
