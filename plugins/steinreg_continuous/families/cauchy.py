import attrs

import steinreg as sr
from steinreg import Arithmetic, Number
from steinreg_continuous.location_scale import LocationScale


@attrs.frozen
class Cauchy(LocationScale):
    """The Cauchy law, with median loc and half-width scale."""

    name = "cauchy"
    scipy = sr.scipy_names(cauchy="cauchy(loc={loc}, scale={scale})")
    examples = ("cauchy(loc=0, scale=1)", "cauchy(loc=2, scale=0.3)")

    loc: Number = sr.parameter(sr.REAL, default=0)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    def standard_log_density(self, z: Number, m: Arithmetic) -> Number:
        return -m.log1p(m.square(z)) - m.log(m.pi)

    def standard_cdf(self, z: Number, m: Arithmetic) -> Number:
        # ½ + atan(z)/π cancels on the left.
        return m.piecewise(z + 1, m.atan(-1 / z), m.pi / 2 + m.atan(z)) / m.pi

    def tail_index(self) -> Number:
        return 1
