import attrs

import steinreg as sr
from steinreg import Arithmetic, Number
from steinreg_continuous.location_scale import LocationScale


@attrs.frozen
class Laplace(LocationScale):
    """The double exponential law."""

    name = "laplace"
    scipy = sr.scipy_names(laplace="laplace(loc={loc}, scale={scale})")
    examples = ("laplace(loc=0, scale=1)", "laplace(loc=0.3, scale=0.7)")

    loc: Number = sr.parameter(sr.REAL, default=0)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    def support(self) -> sr.Support:
        return sr.interval(breaks=[self.loc])

    def standard_log_density(self, z: Number, m: Arithmetic) -> Number:
        return -m.abs(z) - m.log(2)

    def standard_cdf(self, z: Number, m: Arithmetic) -> Number:
        tail = m.exp(-m.abs(z)) / 2
        return m.piecewise(z, tail, 1 - tail)

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return self.scale * (m.abs(x - self.loc) + self.scale)

    def mean(self, m: Arithmetic) -> Number:
        return self.loc

    def variance(self, m: Arithmetic) -> Number:
        return 2 * m.square(self.scale)
