import attrs

import steinreg as sr
from steinreg import Arithmetic, Number


@attrs.frozen
class NoncentralChiSquared(sr.Family):
    """The squared length of a vector of df standard normal coordinates whose mean has this squared length."""

    name = "noncentral_chi_squared"
    aliases = ("ncx2",)
    scipy = sr.scipy_names(ncx2="noncentral_chi_squared(df={df}, noncentrality={nc})")
    examples = ("noncentral_chi_squared(df=4, noncentrality=3)", "noncentral_chi_squared(1, 12.5)")

    df: Number = sr.parameter(sr.POSITIVE)
    noncentrality: Number = sr.parameter(sr.POSITIVE)

    def support(self) -> sr.Support:
        return sr.interval(0)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        order, root, shift = self.df / 2 - 1, m.sqrt(x), m.sqrt(self.noncentrality)
        bell = m.square(root - shift) / -2 - m.log(2)
        return bell + m.xlogy(order, root / shift) + m.log_bessel(order, root * shift)

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        order, root = self.df / 2, m.sqrt(self.noncentrality * x)
        return 2 * (x + root * m.exp(m.log_bessel(order, root) - m.log_bessel(order - 1, root)))

    def mean(self, m: Arithmetic) -> Number:
        return self.df + self.noncentrality

    def variance(self, m: Arithmetic) -> Number:
        return 2 * self.df + 4 * self.noncentrality

    bulk = sr.mean_and_deviation
