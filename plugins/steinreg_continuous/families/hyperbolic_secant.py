import attrs

import steinreg as sr
from steinreg import Arithmetic, Number
from steinreg_continuous.location_scale import LocationScale


@attrs.frozen
class HyperbolicSecant(LocationScale):
    """The law with density sech(z)/π in z = (x − loc)/scale."""

    name = "hyperbolic_secant"
    aliases = ("hypsecant",)
    scipy = sr.scipy_names(hypsecant="hyperbolic_secant(loc={loc}, scale={scale})")
    examples = ("hyperbolic_secant(loc=0, scale=1)", "hyperbolic_secant(loc=1, scale=0.6)")

    loc: Number = sr.parameter(sr.REAL, default=0)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    def standard_log_density(self, z: Number, m: Arithmetic) -> Number:
        return -m.abs(z) - m.log1p(m.exp(-2 * m.abs(z))) - m.log(m.pi / 2)

    def standard_cdf(self, z: Number, m: Arithmetic) -> Number:
        tail = m.atan(m.exp(-m.abs(z))) * (2 / m.pi)
        return m.piecewise(z, tail, 1 - tail)

    def mean(self, m: Arithmetic) -> Number:
        return self.loc

    def variance(self, m: Arithmetic) -> Number:
        return m.square(m.pi * self.scale) / 4
