import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class DiscreteUniform(sr.Family):
    """Equal mass on the whole numbers from low to high, both included."""

    name = "discrete_uniform"
    scipy = sr.scipy_names(randint="discrete_uniform(low={low}, high={high} - 1)")
    examples = ("discrete_uniform(low=1, high=6)", "discrete_uniform(low=-7, high=20)")

    low: Number = sr.parameter(sr.INTEGER)
    high: Number = sr.parameter(sr.INTEGER, at_least="low")

    def support(self) -> sr.Support:
        return sr.integers(self.low, self.high)

    def _count(self) -> Number:
        return self.high - self.low + 1

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return -m.log(self._count())

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return (x - self.low + 1) / self._count()

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return (self.high - x) / self._count()

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return (x - self.low) * (self.high - x + 1) / 2

    def mean(self, m: Arithmetic) -> Number:
        return (self.low + self.high) / 2

    def variance(self, m: Arithmetic) -> Number:
        return (m.square(self._count()) - 1) / 12

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        return self.mean(m), self._count()
