import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class Weibull(sr.Family):
    """The Weibull law, with upper tail exp(−(x/scale)^shape)."""

    name = "weibull"
    lookalikes = sr.lookalikes(weibull_min="SciPy's weibull_min(c, scale=s) is weibull(shape=c, scale=s).")
    examples = ("weibull(shape=1.5, scale=0.75)", "weibull(shape=0.6, scale=2)")

    shape: Number = sr.parameter(sr.POSITIVE)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    def support(self) -> sr.Support:
        return sr.interval(0)

    def _hazard(self, x: Number, m: Arithmetic) -> Number:
        """The cumulative hazard."""
        return m.power(x / self.scale, self.shape)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return m.xlogy(self.shape - 1, x / self.scale) - self._hazard(x, m) + m.log(self.shape / self.scale)

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return -m.expm1(-self._hazard(x, m))

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.exp(-self._hazard(x, m))

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        hazard, order = self._hazard(x, m), 1 + 1 / self.shape
        from_below = self.cdf(x, m) - m.gamma_lower(order, hazard)
        from_above = m.gamma_upper(order, hazard) - self.sf(x, m)
        return self.mean(m) * m.piecewise(hazard - 1, from_below, from_above) * m.exp(-self.log_density(x, m))

    def mean(self, m: Arithmetic) -> Number:
        return self.scale * m.exp(m.log_gamma(1 + 1 / self.shape))

    def variance(self, m: Arithmetic) -> Number:
        log_ratio = m.log_gamma(1 + 2 / self.shape) - 2 * m.log_gamma(1 + 1 / self.shape)
        return m.square(self.mean(m)) * m.expm1(log_ratio)

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        return self.scale, self.scale / self.shape
