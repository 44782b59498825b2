import attrs

import steinreg as sr
from steinreg import Arithmetic, Number
from steinreg_continuous.families.weibull import PowerOfExponential


@attrs.frozen
class Frechet(PowerOfExponential):
    """The Fréchet law, with CDF exp(−(x/scale)^−shape)."""

    name = "frechet"
    scipy = sr.scipy_names(invweibull="frechet(shape={c}, scale={scale})")
    examples = ("frechet(shape=5, scale=1)", "frechet(shape=2.5, scale=0.4)")

    shape: Number = sr.parameter(sr.POSITIVE)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    power = property(lambda self: -self.shape)

    # A negative power turns each tail into the other.
    cdf, sf = PowerOfExponential.sf, PowerOfExponential.cdf

    def biased_tails(self, x: Number, m: Arithmetic) -> tuple[Number, Number]:
        above, below = super().biased_tails(x, m)
        return below, above

    def tail_index(self) -> Number:
        return self.shape
