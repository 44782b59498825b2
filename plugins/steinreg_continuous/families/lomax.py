import attrs

import steinreg as sr
from steinreg import Arithmetic, Number
from steinreg_continuous.families.beta_prime import BetaPrimeShaped


@attrs.frozen
class Lomax(BetaPrimeShaped):
    """The Pareto law moved to start at 0, with upper tail (1 + x/scale)^−shape."""

    name = "lomax"
    scipy = sr.scipy_names(lomax="lomax(shape={c}, scale={scale})")
    examples = ("lomax(shape=4, scale=1)", "lomax(shape=2.5, scale=3)")

    shape: Number = sr.parameter(sr.POSITIVE)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    a = 1
    b = property(lambda self: self.shape)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return m.log(self.shape / self.scale) - (self.shape + 1) * m.log1p(x / self.scale)

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return -m.expm1(-self.shape * m.log1p(x / self.scale))

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.exp(-self.shape * m.log1p(x / self.scale))
