import attrs

import steinreg as sr
from steinreg import Arithmetic, Number
from steinreg_continuous.families.generalised_gamma import PowerOfGamma


class RootOfGamma(PowerOfGamma):
    """The case of power 2. By default the length of 2·order normal coordinates, each with deviation sigma."""

    __slots__ = ()

    sigma: Number
    power = 2

    def squared_unit(self, m: Arithmetic) -> Number:
        return 2 * m.square(self.sigma)

    def unit(self, m: Arithmetic) -> Number:
        return m.sqrt(self.squared_unit(m))

    def variate(self, x: Number, m: Arithmetic) -> Number:
        return m.square(x) / self.squared_unit(m)


@attrs.frozen
class Chi(RootOfGamma):
    """The length of a vector of df independent normal coordinates, each with standard deviation sigma."""

    name = "chi"
    scipy = sr.scipy_names(chi="chi(df={df}, sigma={scale})")
    examples = ("chi(df=4)", "chi(df=0.7, sigma=2)")

    df: Number = sr.parameter(sr.POSITIVE)
    sigma: Number = sr.parameter(sr.POSITIVE, default=1)

    order = property(lambda self: self.df / 2)
