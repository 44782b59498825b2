import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class HalfNormal(sr.Family):
    """The law of |X|, for X normal with mean 0 and standard deviation sigma."""

    name = "half_normal"
    scipy = sr.scipy_names(halfnorm="half_normal(sigma={scale})")
    examples = ("half_normal(sigma=1)", "half_normal(sigma=2.5)")

    sigma: Number = sr.parameter(sr.POSITIVE, default=1)

    def support(self) -> sr.Support:
        return sr.interval(0)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return m.square(x / self.sigma) / -2 - m.log(self.sigma * m.sqrt(m.pi / 2))

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return m.gamma_lower(m.number(1) / 2, m.square(x / self.sigma) / 2)

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return 2 * m.normal_cdf(-x / self.sigma)

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        half_square = m.square(x / self.sigma) / 2
        from_below = (self.cdf(x, m) + m.expm1(-half_square)) * m.exp(half_square)
        from_above = 1 - self.sf(x, m) * m.exp(half_square)
        return m.square(self.sigma) * m.piecewise(x - self.sigma, from_below, from_above)

    def mean(self, m: Arithmetic) -> Number:
        return self.sigma * m.sqrt(2 / m.pi)

    def variance(self, m: Arithmetic) -> Number:
        return m.square(self.sigma) * (1 - 2 / m.pi)

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        return 0, self.sigma
