import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class Semicircle(sr.Family):
    """Wigner's semicircle law, centred on loc."""

    name = "semicircle"
    scipy = sr.scipy_names(semicircular="semicircle(radius={scale}, loc={loc})")
    examples = ("semicircle(radius=2)", "semicircle(radius=0.7, loc=1)")

    radius: Number = sr.parameter(sr.POSITIVE, default=1)
    loc: Number = sr.parameter(sr.REAL, default=0)

    def support(self) -> sr.Support:
        return sr.interval(self.loc - self.radius, self.loc + self.radius)

    def _shares(self, x: Number) -> tuple[Number, Number]:
        """The shares of the diameter to the left and to the right of x."""
        z = (x - self.loc) / self.radius
        return (1 + z) / 2, (1 - z) / 2

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        left, right = self._shares(x)
        return m.log(left * right) / 2 - m.log(self.radius * m.pi / 4)

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return m.beta_lower(m.number(3) / 2, m.number(3) / 2, *self._shares(x))

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.beta_lower(m.number(3) / 2, m.number(3) / 2, *reversed(self._shares(x)))

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        left, right = self._shares(x)
        return left * right * (4 * m.square(self.radius) / 3)

    def mean(self, m: Arithmetic) -> Number:
        return self.loc

    def variance(self, m: Arithmetic) -> Number:
        return m.square(self.radius) / 4

    bulk = sr.mean_and_deviation
