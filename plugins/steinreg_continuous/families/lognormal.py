import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class Lognormal(sr.Family):
    """The law of exp(X), for X normal with mean mu and standard deviation sigma."""

    name = "lognormal"
    aliases = ("lnorm",)
    scipy = sr.scipy_names(
        lognorm="lognormal(mu=log({scale}), sigma={s})", gibrat="lognormal(mu=log({scale}), sigma=1)"
    )
    examples = ("lognormal(mu=0, sigma=1)", "lognormal(mu=1.6, sigma=0.55)")

    mu: Number = sr.parameter(sr.REAL, default=0)
    sigma: Number = sr.parameter(sr.POSITIVE, default=1)

    def support(self) -> sr.Support:
        return sr.interval(0)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        log = m.log(x)
        return m.square((log - self.mu) / self.sigma) / -2 - log - m.log(self.sigma * m.sqrt(2 * m.pi))

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return m.normal_cdf((m.log(x) - self.mu) / self.sigma)

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.normal_cdf((self.mu - m.log(x)) / self.sigma)

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        # Φ(z) − Φ(z − sigma), reflected so that both terms are small tails.
        half = self.sigma / 2
        middle = -m.abs((m.log(x) - self.mu) / self.sigma - half)
        window = m.normal_cdf(middle + half) - m.normal_cdf(middle - half)
        return self.mean(m) * window * m.exp(-self.log_density(x, m))

    def mean(self, m: Arithmetic) -> Number:
        return m.exp(self.mu + m.square(self.sigma) / 2)

    def variance(self, m: Arithmetic) -> Number:
        return m.expm1(m.square(self.sigma)) * m.square(self.mean(m))

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        return m.exp(self.mu), m.exp(self.mu) * self.sigma
