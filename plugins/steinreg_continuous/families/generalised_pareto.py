import attrs

import steinreg as sr
from steinreg import Arithmetic, Number
from steinreg_continuous.extreme_value import ExtremeValue


@attrs.frozen
class GeneralisedPareto(ExtremeValue):
    """The law of excesses over loc, with upper tail (1 + shape·z)^(−1/shape). Shape 0 is the exponential."""

    name = "generalised_pareto"
    aliases = ("generalized_pareto", "genpareto", "gpd")
    scipy = sr.scipy_names(genpareto="generalised_pareto(shape={c}, loc={loc}, scale={scale})")
    examples = (
        "generalised_pareto(shape=0.2)",
        "generalised_pareto(shape=-0.4, loc=1, scale=2)",
        "generalised_pareto(shape=0, scale=3)",
    )

    shape: Number = sr.parameter(sr.REAL)
    loc: Number = sr.parameter(sr.REAL, default=0)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    def support(self) -> sr.Support:
        return sr.interval(self.loc, self.edge()) if self.shape < 0 else sr.interval(self.loc)

    def standard_log_density(self, z: Number, m: Arithmetic) -> Number:
        return -m.times_log(1 + self.shape, self.reduced(z, m))

    def standard_cdf(self, z: Number, m: Arithmetic) -> Number:
        return -m.expm1(-self.reduced(z, m))

    def standard_sf(self, z: Number, m: Arithmetic) -> Number:
        return m.exp(-self.reduced(z, m))

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return (x - self.loc) * (self.scale + self.shape * (x - self.loc)) / (1 - self.shape)

    def mean(self, m: Arithmetic) -> Number:
        return self.loc + self.scale / (1 - self.shape)

    def variance(self, m: Arithmetic) -> Number:
        return m.square(self.scale / (1 - self.shape)) / (1 - 2 * self.shape)
