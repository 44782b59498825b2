import attrs

import steinreg as sr
from steinreg import Arithmetic, Number
from steinreg_continuous.extreme_value import ExtremeValue
from steinreg_continuous.families.gumbel import standard_kernel


@attrs.frozen
class GeneralisedExtremeValue(ExtremeValue):
    """The law of maxima, with CDF exp(−(1 + shape·z)^(−1/shape)). Shape 0 is the Gumbel; SciPy's c is −shape."""

    name = "generalised_extreme_value"
    aliases = ("generalized_extreme_value", "gev")
    scipy = sr.scipy_names(genextreme="generalised_extreme_value(shape=-{c}, loc={loc}, scale={scale})")
    examples = (
        "generalised_extreme_value(shape=0.2)",
        "generalised_extreme_value(shape=-0.3, loc=1, scale=2)",
        "generalised_extreme_value(shape=0, scale=3)",
    )

    shape: Number = sr.parameter(sr.REAL)
    loc: Number = sr.parameter(sr.REAL, default=0)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    def support(self) -> sr.Support:
        if self.shape == 0:
            return sr.interval()
        return sr.interval(low=self.edge()) if self.shape > 0 else sr.interval(high=self.edge())

    def standard_log_density(self, z: Number, m: Arithmetic) -> Number:
        reduced = self.reduced(z, m)
        return -m.times_log(1 + self.shape, reduced) - m.exp(-reduced)

    def standard_cdf(self, z: Number, m: Arithmetic) -> Number:
        return m.exp(-m.exp(-self.reduced(z, m)))

    def standard_sf(self, z: Number, m: Arithmetic) -> Number:
        return -m.expm1(-m.exp(-self.reduced(z, m)))

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        z, order = self.standardised(x), 1 - self.shape
        reduced = self.reduced(z, m)
        count = m.exp(-reduced)
        from_below = m.exp(-count) - m.gamma_upper(order, count)
        from_above = m.gamma_lower(order, count) + m.expm1(-count)
        weight = m.exp(m.log_gamma(order) + (1 + self.shape) * reduced + count) / self.shape
        general = m.piecewise(reduced, from_below, from_above) * weight
        return m.square(self.scale) * self.by_shape(general, standard_kernel(z, m), m)

    def mean(self, m: Arithmetic) -> Number:
        general = m.expm1(m.log_gamma(1 - self.shape)) / self.shape
        return self.loc + self.scale * self.by_shape(general, m.euler, m)

    def variance(self, m: Arithmetic) -> Number:
        log_square = 2 * m.log_gamma(1 - self.shape)
        spread = m.exp(log_square) * m.expm1(m.log_gamma(1 - 2 * self.shape) - log_square)
        return m.square(self.scale) * self.by_shape(spread / m.square(self.shape), m.square(m.pi) / 6, m)
