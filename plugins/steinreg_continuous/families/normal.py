import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class Normal(sr.Family):
    """The normal law with mean mu and standard deviation sigma."""

    name = "normal"
    aliases = ("norm", "gaussian")
    scipy = sr.scipy_names(
        norm="normal(mu={loc}, sigma={scale})", truncnorm="truncate(normal, low={a}, high={b})"
    )
    examples = ("normal(mu=0, sigma=1)", "normal(mu=-3, sigma=0.2)")

    mu: Number = sr.parameter(sr.REAL, default=0)
    sigma: Number = sr.parameter(sr.POSITIVE, default=1)

    def support(self) -> sr.Support:
        return sr.interval()

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return m.square((x - self.mu) / self.sigma) / -2 - m.log(self.sigma * m.sqrt(2 * m.pi))

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return m.normal_cdf((x - self.mu) / self.sigma)

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.normal_cdf((self.mu - x) / self.sigma)

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return m.square(self.sigma)

    def mean(self, m: Arithmetic) -> Number:
        return self.mu

    def variance(self, m: Arithmetic) -> Number:
        return m.square(self.sigma)

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        return self.mu, self.sigma
