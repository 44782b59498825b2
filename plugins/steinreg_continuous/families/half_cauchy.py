import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class HalfCauchy(sr.Family):
    """The law of |X|, for X Cauchy about 0."""

    name = "half_cauchy"
    scipy = sr.scipy_names(halfcauchy="half_cauchy(scale={scale})")
    examples = ("half_cauchy(scale=1)", "half_cauchy(scale=2.5)")

    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    def support(self) -> sr.Support:
        return sr.interval(0)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return -m.log1p(m.square(x / self.scale)) - m.log(self.scale * m.pi / 2)

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return m.atan(x / self.scale) * (2 / m.pi)

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.atan(self.scale / x) * (2 / m.pi)

    def tail_index(self) -> Number:
        return 1

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        return 0, self.scale
