import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class Uniform(sr.Family):
    """The uniform law from low to high."""

    name = "uniform"
    aliases = ("unif",)
    scipy = sr.scipy_names(uniform="uniform(low={loc}, high={loc} + {scale})")
    examples = ("uniform(low=0, high=1)", "uniform(low=-1.7, high=0.3)")

    low: Number = sr.parameter(sr.REAL, default=0)
    high: Number = sr.parameter(sr.REAL, default=1, above="low")

    def support(self) -> sr.Support:
        return sr.interval(self.low, self.high)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return -m.log(self.high - self.low)

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return (x - self.low) / (self.high - self.low)

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return (self.high - x) / (self.high - self.low)

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return (x - self.low) * (self.high - x) / 2

    def mean(self, m: Arithmetic) -> Number:
        return (self.low + self.high) / 2

    def variance(self, m: Arithmetic) -> Number:
        return m.square(self.high - self.low) / 12

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        return self.mean(m), self.high - self.low
