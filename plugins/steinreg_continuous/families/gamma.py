import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


class GammaShaped(sr.Family):
    """The gamma law's formulas, for any family that has a `shape` and a `scale`."""

    __slots__ = ()

    shape: Number
    scale: Number

    def support(self) -> sr.Support:
        return sr.interval(0)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        z = x / self.scale
        return m.xlogy(self.shape - 1, z) - z - (m.log_gamma(self.shape) + m.log(self.scale))

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return m.gamma_lower(self.shape, x / self.scale)

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.gamma_upper(self.shape, x / self.scale)

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return self.scale * x

    def mean(self, m: Arithmetic) -> Number:
        return self.shape * self.scale

    def variance(self, m: Arithmetic) -> Number:
        return self.shape * m.square(self.scale)

    bulk = sr.mean_and_deviation


@attrs.frozen
class Gamma(GammaShaped):
    """The gamma law."""

    name = "gamma"
    scipy = sr.scipy_names(
        gamma="gamma(shape={a}, scale={scale})",
        erlang="gamma(shape={a}, scale={scale})",
        pearson3="affine(gamma(shape=4/{skew}**2), shift=-2/{skew}, scale={skew}/2)",
    )
    examples = ("gamma(shape=3, scale=2)", "gamma(shape=0.5, rate=3)")

    shape: Number = sr.parameter(sr.POSITIVE)
    scale: Number = sr.parameter(sr.POSITIVE, default=1, reciprocal="rate")
