import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class LogUniform(sr.Family):
    """The law from low to high whose logarithm is uniform."""

    name = "log_uniform"
    aliases = ("loguniform", "reciprocal")
    scipy = sr.scipy_names(
        loguniform="log_uniform(low={a}*{scale}, high={b}*{scale})",
        reciprocal="log_uniform(low={a}*{scale}, high={b}*{scale})",
    )
    examples = ("log_uniform(low=1, high=10)", "log_uniform(low=0.001, high=2.5)")

    low: Number = sr.parameter(sr.POSITIVE)
    high: Number = sr.parameter(sr.POSITIVE, above="low")

    def support(self) -> sr.Support:
        return sr.interval(self.low, self.high)

    def _log_range(self, m: Arithmetic) -> Number:
        return m.log(self.high / self.low)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return -m.log(x * self._log_range(m))

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return m.log(x / self.low) / self._log_range(m)

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return -m.log(x / self.high) / self._log_range(m)

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        mean = self.mean(m)
        from_below, from_above = (mean * m.log(x / end) - (x - end) for end in (self.low, self.high))
        return x * m.piecewise(x - mean, from_below, from_above)

    def mean(self, m: Arithmetic) -> Number:
        return (self.high - self.low) / self._log_range(m)

    def variance(self, m: Arithmetic) -> Number:
        return self.mean(m) * ((self.low + self.high) / 2 - self.mean(m))

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        return self.low, m.minimum(self.low, self.high - self.low)
