"""What the families with a `loc` and a `scale` have in common."""

import steinreg as sr
from steinreg import Arithmetic, Number


class LocationScale(sr.Family):
    """A subclass gives the formulas of its standard member, in z = (x − loc)/scale. By default it is symmetric."""

    __slots__ = ()

    loc: Number
    scale: Number

    def standard_log_density(self, z: Number, m: Arithmetic) -> Number:
        raise NotImplementedError

    def standard_cdf(self, z: Number, m: Arithmetic) -> Number:
        raise NotImplementedError

    def standard_sf(self, z: Number, m: Arithmetic) -> Number:
        return self.standard_cdf(-z, m)

    def standardised(self, x: Number) -> Number:
        return (x - self.loc) / self.scale

    def support(self) -> sr.Support:
        return sr.interval()

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return self.standard_log_density(self.standardised(x), m) - m.log(self.scale)

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return self.standard_cdf(self.standardised(x), m)

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return self.standard_sf(self.standardised(x), m)

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        return self.loc, self.scale
