from fractions import Fraction

import attrs

import steinreg as sr
from steinreg import Arithmetic, Number
from steinreg_continuous.location_scale import LocationScale


@attrs.frozen
class Levy(LocationScale):
    """Lévy's law: that of loc + scale/Z², for Z standard normal."""

    name = "levy"
    scipy = sr.scipy_names(
        levy="levy(loc={loc}, scale={scale})", levy_l="affine(levy(scale={scale}), shift={loc}, scale=-1)"
    )
    examples = ("levy(loc=0, scale=1)", "levy(loc=-1, scale=0.4)")

    loc: Number = sr.parameter(sr.REAL, default=0)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    def support(self) -> sr.Support:
        return sr.interval(self.loc)

    def standard_log_density(self, z: Number, m: Arithmetic) -> Number:
        return (1 / z + 3 * m.log(z) + m.log(2 * m.pi)) / -2

    def standard_cdf(self, z: Number, m: Arithmetic) -> Number:
        return 2 * m.normal_cdf(-1 / m.sqrt(z))

    def standard_sf(self, z: Number, m: Arithmetic) -> Number:
        return m.gamma_lower(m.number(1) / 2, 1 / (2 * z))

    def tail_index(self) -> Number:
        return Fraction(1, 2)
