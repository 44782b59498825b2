import attrs

import steinreg as sr
from steinreg import Arithmetic, Number
from steinreg_continuous.size_biased import SizeBiased


class PowerOfGamma(SizeBiased):
    """The formulas for unit·G^(1/power), where G is gamma with shape `order`."""

    __slots__ = ()

    order: Number
    power: Number
    scale: Number

    def unit(self, m: Arithmetic) -> Number:
        return self.scale

    def variate(self, x: Number, m: Arithmetic) -> Number:
        """The value of G."""
        return m.power(x / self.unit(m), self.power)

    def support(self) -> sr.Support:
        return sr.interval(0)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        unit = self.unit(m)
        constant = m.log(m.abs(self.power) / unit) - m.log_gamma(self.order)
        return m.xlogy(self.order * self.power - 1, x / unit) - self.variate(x, m) + constant

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return m.gamma_lower(self.order, self.variate(x, m))

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.gamma_upper(self.order, self.variate(x, m))

    def biased_tails(self, x: Number, m: Arithmetic) -> tuple[Number, Number]:
        order, variate = self.order + 1 / m.number(self.power), self.variate(x, m)
        return m.gamma_lower(order, variate), m.gamma_upper(order, variate)

    def _log_moment(self, degree: int, m: Arithmetic) -> Number:
        return m.log_rising(self.order, degree / m.number(self.power))

    def mean(self, m: Arithmetic) -> Number:
        return self.unit(m) * m.exp(self._log_moment(1, m))

    def variance(self, m: Arithmetic) -> Number:
        return m.square(self.mean(m)) * m.expm1(self._log_moment(2, m) - 2 * self._log_moment(1, m))

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        centre = self.unit(m) * m.power(self.order, 1 / m.number(self.power))
        return centre, centre / (m.abs(self.power) * m.sqrt(self.order))


@attrs.frozen
class GeneralisedGamma(PowerOfGamma):
    """Stacy's law: that of scale·G^(1/power), for G gamma with this shape."""

    name = "generalised_gamma"
    aliases = ("generalized_gamma",)
    scipy = sr.scipy_names(gengamma="generalised_gamma(shape={a}, power={c}, scale={scale})")
    examples = ("generalised_gamma(shape=2, power=1.5)", "generalised_gamma(shape=0.5, power=0.8, scale=3)")

    shape: Number = sr.parameter(sr.POSITIVE)
    power: Number = sr.parameter(sr.POSITIVE)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    order = property(lambda self: self.shape)
