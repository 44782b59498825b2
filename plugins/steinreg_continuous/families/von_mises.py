import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class VonMises(sr.Family):
    """The von Mises law with concentration kappa, as a law on the interval from loc − π to loc + π."""

    name = "von_mises"
    aliases = ("vonmises",)
    scipy = sr.scipy_names(vonmises="von_mises(kappa={kappa})", vonmises_line="von_mises(kappa={kappa})")
    examples = ("von_mises(kappa=4)", "von_mises(kappa=0.5, loc=1)")

    kappa: Number = sr.parameter(sr.NON_NEGATIVE)
    loc: Number = sr.parameter(sr.REAL, default=0)

    def support(self) -> sr.Support:
        return sr.interval(self.loc - sr.PI, self.loc + sr.PI)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        # cos − 1 cancels near the mode.
        drop = 2 * self.kappa * m.square(m.sin((x - self.loc) / 2))
        return -drop - (m.log(2 * m.pi) + m.log_bessel(0, self.kappa))

    def mean(self, m: Arithmetic) -> Number:
        return self.loc

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        return self.loc, 1 / m.sqrt(1 + self.kappa)
