import attrs

import steinreg as sr
from steinreg import Arithmetic, Number
from steinreg_continuous.location_scale import LocationScale


@attrs.frozen
class GeneralisedNormal(LocationScale):
    """The exponential power law, with density proportional to exp(−|(x − loc)/scale|^shape)."""

    name = "generalised_normal"
    aliases = ("generalized_normal", "gennorm")
    scipy = sr.scipy_names(gennorm="generalised_normal(shape={beta}, loc={loc}, scale={scale})")
    examples = ("generalised_normal(shape=3)", "generalised_normal(shape=1.3, loc=1, scale=2)")

    shape: Number = sr.parameter(sr.POSITIVE)
    loc: Number = sr.parameter(sr.REAL, default=0)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    def support(self) -> sr.Support:
        return sr.interval(breaks=[self.loc])

    def standard_log_density(self, z: Number, m: Arithmetic) -> Number:
        return -m.power(m.abs(z), self.shape) - (m.log(2) + m.log_gamma(1 + 1 / self.shape))

    def standard_cdf(self, z: Number, m: Arithmetic) -> Number:
        tail = m.gamma_upper(1 / self.shape, m.power(m.abs(z), self.shape)) / 2
        return m.piecewise(z, tail, 1 - tail)

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        order, variate = 2 / self.shape, m.power(m.abs(self.standardised(x)), self.shape)
        unregularised = m.gamma_upper(order, variate) * m.exp(variate + m.log_gamma(order))
        return m.square(self.scale) / self.shape * unregularised

    def mean(self, m: Arithmetic) -> Number:
        return self.loc

    def variance(self, m: Arithmetic) -> Number:
        return m.square(self.scale) * m.exp(m.log_rising(1 / self.shape, 2 / self.shape))
