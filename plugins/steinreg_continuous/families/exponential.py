import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class Exponential(sr.Family):
    """The exponential law."""

    name = "exponential"
    lookalikes = sr.lookalikes(exp="R's exp(r) is exponential(rate=r).")
    scipy = sr.scipy_names(expon="exponential(scale={scale})", truncexpon="truncate(exponential, high={b})")
    examples = ("exponential(scale=2)", "exponential(rate=3)")

    scale: Number = sr.parameter(sr.POSITIVE, default=1, reciprocal="rate")

    def support(self) -> sr.Support:
        return sr.interval(0)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return -x / self.scale - m.log(self.scale)

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return -m.expm1(-x / self.scale)

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.exp(-x / self.scale)

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return self.scale * x

    def mean(self, m: Arithmetic) -> Number:
        return self.scale

    def variance(self, m: Arithmetic) -> Number:
        return m.square(self.scale)

    bulk = sr.mean_and_deviation
