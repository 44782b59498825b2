import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class YuleSimon(sr.Family):
    """The law of preferential attachment on 1, 2, …, with mass shape·B(x, shape + 1)."""

    name = "yule_simon"
    aliases = ("yulesimon",)
    scipy = sr.scipy_names(yulesimon="yule_simon(shape={alpha})")
    examples = ("yule_simon(shape=5)", "yule_simon(shape=2.5)")

    shape: Number = sr.parameter(sr.POSITIVE)

    def support(self) -> sr.Support:
        return sr.integers(1)

    def _log_sf(self, x: Number, m: Arithmetic) -> Number:
        return m.log_gamma(self.shape + 1) - m.log_rising(x + 1, self.shape)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return self._log_sf(x, m) + m.log(self.shape / x)

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return -m.expm1(self._log_sf(x, m))

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.exp(self._log_sf(x, m))

    def score(self, x: Number, m: Arithmetic) -> Number:
        return -(self.shape + 1) / (x + self.shape + 1)

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return (x - 1) * (x + self.shape) / (self.shape - 1)

    def mean(self, m: Arithmetic) -> Number:
        return self.shape / (self.shape - 1)

    def variance(self, m: Arithmetic) -> Number:
        return m.square(self.mean(m)) / (self.shape - 2)

    def tail_index(self) -> Number:
        return self.shape

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        return 1, 1
