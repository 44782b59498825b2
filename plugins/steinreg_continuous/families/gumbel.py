import attrs

import steinreg as sr
from steinreg import Arithmetic, Number
from steinreg_continuous.location_scale import LocationScale


@attrs.frozen
class Gumbel(LocationScale):
    """The Gumbel law of maxima."""

    name = "gumbel"
    aliases = ("gumbel_r",)
    examples = ("gumbel(loc=0, scale=1)", "gumbel(loc=0.5, scale=1.5)")

    loc: Number = sr.parameter(sr.REAL, default=0)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    def standard_log_density(self, z: Number, m: Arithmetic) -> Number:
        return -z - m.exp(-z)

    def standard_cdf(self, z: Number, m: Arithmetic) -> Number:
        return m.exp(-m.exp(-z))

    def standard_sf(self, z: Number, m: Arithmetic) -> Number:
        return -m.expm1(-m.exp(-z))

    def mean(self, m: Arithmetic) -> Number:
        return self.loc + m.euler * self.scale

    def variance(self, m: Arithmetic) -> Number:
        return m.square(m.pi * self.scale) / 6
