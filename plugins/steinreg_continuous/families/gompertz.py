import math

import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class Gompertz(sr.Family):
    """Gompertz's law of mortality, with upper tail exp(−shape·(exp(x/scale) − 1))."""

    name = "gompertz"
    scipy = sr.scipy_names(gompertz="gompertz(shape={c}, scale={scale})")
    examples = ("gompertz(shape=1)", "gompertz(shape=0.02, scale=10)")

    shape: Number = sr.parameter(sr.POSITIVE)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    def support(self) -> sr.Support:
        return sr.interval(0)

    def _log_sf(self, x: Number, m: Arithmetic) -> Number:
        return -self.shape * m.expm1(x / self.scale)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return x / self.scale + self._log_sf(x, m) + m.log(self.shape / self.scale)

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return -m.expm1(self._log_sf(x, m))

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.exp(self._log_sf(x, m))

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        hazard = self.shape * m.exp(x / self.scale)
        return self.scale * (self.scale * m.scaled_e1(hazard) - self.mean(m) + x) / hazard

    def mean(self, m: Arithmetic) -> Number:
        return self.scale * m.scaled_e1(self.shape)

    def tail_index(self) -> Number:
        return math.inf

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        return self.scale * m.log1p(1 / self.shape), self.scale / (1 + self.shape)
