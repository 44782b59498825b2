import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class InverseGaussian(sr.Family):
    """Wald's law, with mean mu and variance mu³/shape."""

    name = "inverse_gaussian"
    scipy = sr.scipy_names(
        invgauss="inverse_gaussian(mu={mu}*{scale}, shape={scale})",
        wald="inverse_gaussian(mu={scale}, shape={scale})",
    )
    examples = ("inverse_gaussian(mu=1, shape=3)", "inverse_gaussian(mu=2.5, shape=0.8)")

    mu: Number = sr.parameter(sr.POSITIVE)
    shape: Number = sr.parameter(sr.POSITIVE, default=1)

    def support(self) -> sr.Support:
        return sr.interval(0)

    def _deviate(self, x: Number, m: Arithmetic) -> Number:
        return m.sqrt(self.shape / x) * (x / self.mu - 1)

    def _log_reflection(self, x: Number, m: Arithmetic) -> Number:
        """The log of the term that the reflection principle adds to the CDF."""
        return 2 * self.shape / self.mu + m.log_normal_cdf(-m.sqrt(self.shape / x) * (x / self.mu + 1))

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return (m.log(self.shape / (2 * m.pi)) - 3 * m.log(x) - m.square(self._deviate(x, m))) / 2

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return m.normal_cdf(self._deviate(x, m)) + m.exp(self._log_reflection(x, m))

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.normal_cdf(-self._deviate(x, m)) - m.exp(self._log_reflection(x, m))

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return 2 * self.mu * m.exp(self._log_reflection(x, m) - self.log_density(x, m))

    def mean(self, m: Arithmetic) -> Number:
        return self.mu

    def variance(self, m: Arithmetic) -> Number:
        return m.square(self.mu) * self.mu / self.shape

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        centre = 1 / (1 / self.mu + 1 / self.shape)
        return centre, centre * m.sqrt(centre / self.shape)
