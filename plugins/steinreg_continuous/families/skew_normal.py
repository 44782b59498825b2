import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class SkewNormal(sr.Family):
    """Azzalini's skew-normal law, with density 2·φ(z)·Φ(shape·z) in z = (x − loc)/scale."""

    name = "skew_normal"
    aliases = ("skewnorm",)
    scipy = sr.scipy_names(skewnorm="skew_normal(shape={a}, loc={loc}, scale={scale})")
    examples = ("skew_normal(shape=4)", "skew_normal(shape=-1.5, loc=1, scale=2)")

    shape: Number = sr.parameter(sr.REAL)
    loc: Number = sr.parameter(sr.REAL, default=0)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    def support(self) -> sr.Support:
        return sr.interval()

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        z = (x - self.loc) / self.scale
        return m.square(z) / -2 + m.log_normal_cdf(self.shape * z) - m.log(self.scale * m.sqrt(m.pi / 2))

    def _standard_mean(self, m: Arithmetic) -> Number:
        return self.shape * m.sqrt(2 / m.pi / (1 + m.square(self.shape)))

    def mean(self, m: Arithmetic) -> Number:
        return self.loc + self.scale * self._standard_mean(m)

    def variance(self, m: Arithmetic) -> Number:
        return m.square(self.scale) * (1 - m.square(self._standard_mean(m)))

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        """The steep flank, which is the finest feature."""
        return self.loc, self.scale / m.sqrt(1 + m.square(self.shape))
