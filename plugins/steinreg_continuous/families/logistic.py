import attrs

import steinreg as sr
from steinreg import Arithmetic, Number
from steinreg_continuous.location_scale import LocationScale


@attrs.frozen
class Logistic(LocationScale):
    """The logistic law."""

    name = "logistic"
    aliases = ("logis",)
    scipy = sr.scipy_names(logistic="logistic(loc={loc}, scale={scale})")
    examples = ("logistic(loc=0, scale=1)", "logistic(loc=1, scale=0.55)")

    loc: Number = sr.parameter(sr.REAL, default=0)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    def standard_log_density(self, z: Number, m: Arithmetic) -> Number:
        return -m.abs(z) - 2 * m.log1p(m.exp(-m.abs(z)))

    def standard_cdf(self, z: Number, m: Arithmetic) -> Number:
        return m.exp(-m.softplus(-z))

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        distance = m.abs(self.standardised(x))
        odds = m.exp(-distance)
        return m.square(self.scale) * (1 + odds) * (distance + (1 + odds) * m.log1p(odds) / odds)

    def mean(self, m: Arithmetic) -> Number:
        return self.loc

    def variance(self, m: Arithmetic) -> Number:
        return m.square(m.pi * self.scale) / 3
