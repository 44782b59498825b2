import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class LogitNormal(sr.Family):
    """The law of 1/(1 + exp(−X)), for X normal with mean mu and standard deviation sigma."""

    name = "logit_normal"
    aliases = ("logitnormal",)
    scipy = sr.scipy_names(johnsonsb="logit_normal(mu=-{a}/{b}, sigma=1/{b})")
    examples = ("logit_normal(mu=0.5, sigma=0.6)", "logit_normal(mu=-1, sigma=2.5)")

    mu: Number = sr.parameter(sr.REAL, default=0)
    sigma: Number = sr.parameter(sr.POSITIVE, default=1)

    def support(self) -> sr.Support:
        return sr.interval(0, 1)

    def _deviate(self, x: Number, m: Arithmetic) -> Number:
        return (m.log(x) - m.log1p(-x) - self.mu) / self.sigma

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        constant = m.log(self.sigma * m.sqrt(2 * m.pi))
        return m.square(self._deviate(x, m)) / -2 - m.log(x) - m.log1p(-x) - constant

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return m.normal_cdf(self._deviate(x, m))

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.normal_cdf(-self._deviate(x, m))

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        median, rest = m.exp(-m.softplus(-self.mu)), m.exp(-m.softplus(self.mu))
        return median, median * rest * self.sigma
