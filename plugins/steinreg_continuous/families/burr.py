import attrs

import steinreg as sr
from steinreg import Arithmetic, Number
from steinreg_continuous.size_biased import SizeBiased


class BurrShaped(SizeBiased):
    """The formulas for the upper tail (1 + (x/scale)^c)^−k."""

    __slots__ = ()

    c: Number
    k: Number
    scale: Number

    def support(self) -> sr.Support:
        return sr.interval(0)

    def _log_power(self, x: Number, m: Arithmetic) -> Number:
        return self.c * m.log(x / self.scale)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        decay = (self.k + 1) * m.softplus(self._log_power(x, m))
        return m.xlogy(self.c - 1, x / self.scale) - decay + m.log(self.c * self.k / self.scale)

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return -m.expm1(-self.k * m.softplus(self._log_power(x, m)))

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.exp(-self.k * m.softplus(self._log_power(x, m)))

    def biased_tails(self, x: Number, m: Arithmetic) -> tuple[Number, Number]:
        a, b, log = 1 + 1 / self.c, self.k - 1 / self.c, self._log_power(x, m)
        share, rest = m.exp(-m.softplus(-log)), m.exp(-m.softplus(log))
        return m.beta_lower(a, b, share, rest), m.beta_lower(b, a, rest, share)

    def _log_moment(self, degree: int, m: Arithmetic) -> Number:
        return m.log_gamma(1 + degree / self.c) + m.log_rising(self.k, -degree / self.c)

    def mean(self, m: Arithmetic) -> Number:
        return self.scale * m.exp(self._log_moment(1, m))

    def variance(self, m: Arithmetic) -> Number:
        return m.square(self.mean(m)) * m.expm1(self._log_moment(2, m) - 2 * self._log_moment(1, m))

    def tail_index(self) -> Number:
        return self.c * self.k

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        mode = self.scale * m.power(self.k, -1 / self.c)
        centre = m.minimum(mode, self.scale)
        return centre, centre / self.c


@attrs.frozen
class Burr(BurrShaped):
    """Burr's type XII, or the Singh–Maddala law, with upper tail (1 + (x/scale)^c)^−k."""

    name = "burr_xii"
    scipy = sr.scipy_names(burr12="burr_xii(c={c}, k={d}, scale={scale})")
    examples = ("burr_xii(c=2, k=3)", "burr_xii(c=0.8, k=6, scale=2)")

    c: Number = sr.parameter(sr.POSITIVE)
    k: Number = sr.parameter(sr.POSITIVE)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)
