import attrs

import steinreg as sr
from steinreg import Arithmetic, Number
from steinreg_continuous.location_scale import LocationScale


def standard_kernel(z: Number, m: Arithmetic) -> Number:
    count = m.exp(-z)
    # On the right E₁(count) is about z − γ, and the first form cancels.
    from_below = m.euler - z + m.scaled_e1(count)
    from_above = m.ein(count) * m.exp(count) + (z - m.euler) * m.expm1(count)
    return m.piecewise(z, from_below, from_above) / count


@attrs.frozen
class Gumbel(LocationScale):
    """The Gumbel law of maxima."""

    name = "gumbel"
    aliases = ("gumbel_r",)
    scipy = sr.scipy_names(
        gumbel_r="gumbel(loc={loc}, scale={scale})",
        gumbel_l="affine(gumbel(scale={scale}), shift={loc}, scale=-1)",
    )
    examples = ("gumbel(loc=0, scale=1)", "gumbel(loc=0.5, scale=1.5)")

    loc: Number = sr.parameter(sr.REAL, default=0)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    def standard_log_density(self, z: Number, m: Arithmetic) -> Number:
        return -z - m.exp(-z)

    def standard_cdf(self, z: Number, m: Arithmetic) -> Number:
        return m.exp(-m.exp(-z))

    def standard_sf(self, z: Number, m: Arithmetic) -> Number:
        return -m.expm1(-m.exp(-z))

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return m.square(self.scale) * standard_kernel(self.standardised(x), m)

    def mean(self, m: Arithmetic) -> Number:
        return self.loc + m.euler * self.scale

    def variance(self, m: Arithmetic) -> Number:
        return m.square(m.pi * self.scale) / 6
