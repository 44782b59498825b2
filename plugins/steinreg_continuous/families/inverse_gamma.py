import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class InverseGamma(sr.Family):
    """The law of scale/X, for X gamma with this shape."""

    name = "inverse_gamma"
    scipy = sr.scipy_names(invgamma="inverse_gamma(shape={a}, scale={scale})")
    examples = ("inverse_gamma(shape=3, scale=2)", "inverse_gamma(shape=7.5, scale=0.4)")

    shape: Number = sr.parameter(sr.POSITIVE)
    scale: Number = sr.parameter(sr.POSITIVE)

    def support(self) -> sr.Support:
        return sr.interval(0)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        z = self.scale / x
        return (self.shape + 1) * m.log(z) - z - (m.log_gamma(self.shape) + m.log(self.scale))

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return m.gamma_upper(self.shape, self.scale / x)

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.gamma_lower(self.shape, self.scale / x)

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return m.square(x) / (self.shape - 1)

    def mean(self, m: Arithmetic) -> Number:
        return self.scale / (self.shape - 1)

    def variance(self, m: Arithmetic) -> Number:
        return m.square(self.mean(m)) / (self.shape - 2)

    def tail_index(self) -> Number:
        return self.shape

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        centre = self.scale / (self.shape + 1)
        return centre, centre / m.sqrt(self.shape + 1)
