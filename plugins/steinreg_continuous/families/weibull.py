import attrs

import steinreg as sr
from steinreg import Arithmetic, Number
from steinreg_continuous.families.generalised_gamma import PowerOfGamma


class PowerOfExponential(PowerOfGamma):
    """The case of order 1, whose tails are elementary."""

    __slots__ = ()

    order = 1

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return -m.expm1(-self.variate(x, m))

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.exp(-self.variate(x, m))


@attrs.frozen
class Weibull(PowerOfExponential):
    """The Weibull law, with upper tail exp(−(x/scale)^shape)."""

    name = "weibull"
    scipy = sr.scipy_names(
        weibull_min="weibull(shape={c}, scale={scale})",
        weibull_max="affine(weibull(shape={c}, scale={scale}), scale=-1)",
    )
    examples = ("weibull(shape=1.5, scale=0.75)", "weibull(shape=0.6, scale=2)")

    shape: Number = sr.parameter(sr.POSITIVE)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    power = property(lambda self: self.shape)
