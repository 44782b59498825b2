import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class Pareto(sr.Family):
    """The Pareto law on x ≥ scale, with upper tail (scale/x)^shape."""

    name = "pareto"
    scipy = sr.scipy_names(
        pareto="pareto(shape={b}, scale={scale})", truncpareto="truncate(pareto(shape={b}), high={c})"
    )
    examples = ("pareto(shape=3, scale=1)", "pareto(shape=4.5, scale=0.3)")

    shape: Number = sr.parameter(sr.POSITIVE)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    def support(self) -> sr.Support:
        return sr.interval(self.scale)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return m.log(self.shape / self.scale) - (self.shape + 1) * m.log(x / self.scale)

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return -m.expm1(-self.shape * m.log(x / self.scale))

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.exp(-self.shape * m.log(x / self.scale))

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return x * (x - self.scale) / (self.shape - 1)

    def mean(self, m: Arithmetic) -> Number:
        return self.scale * self.shape / (self.shape - 1)

    def variance(self, m: Arithmetic) -> Number:
        return m.square(self.scale / (self.shape - 1)) * self.shape / (self.shape - 2)

    def tail_index(self) -> Number:
        return self.shape

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        return self.scale, self.scale / self.shape
