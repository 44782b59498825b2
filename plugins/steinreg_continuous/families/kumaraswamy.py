import attrs

import steinreg as sr
from steinreg import Arithmetic, Number
from steinreg_continuous.size_biased import SizeBiased


@attrs.frozen
class Kumaraswamy(SizeBiased):
    """Kumaraswamy's law on (0, 1), with upper tail (1 − x^a)^b."""

    name = "kumaraswamy"
    examples = ("kumaraswamy(a=2, b=5)", "kumaraswamy(a=0.5, b=0.7)")

    a: Number = sr.parameter(sr.POSITIVE)
    b: Number = sr.parameter(sr.POSITIVE)

    def support(self) -> sr.Support:
        return sr.interval(0, 1)

    def log_density(self, x: Number, m: Arithmetic) -> Number:
        return m.xlogy(self.a - 1, x) + m.xlog1py(self.b - 1, -m.power(x, self.a)) + m.log(self.a * self.b)

    def cdf(self, x: Number, m: Arithmetic) -> Number:
        return -m.expm1(self.b * m.log1p(-m.power(x, self.a)))

    def sf(self, x: Number, m: Arithmetic) -> Number:
        return m.exp(self.b * m.log1p(-m.power(x, self.a)))

    def biased_tails(self, x: Number, m: Arithmetic) -> tuple[Number, Number]:
        order, power = 1 + 1 / self.a, m.power(x, self.a)
        return m.beta_lower(order, self.b, power, 1 - power), m.beta_lower(self.b, order, 1 - power, power)

    def _log_moment(self, degree: int, m: Arithmetic) -> Number:
        return m.log_gamma(1 + degree / self.a) - m.log_rising(self.b + 1, degree / self.a)

    def mean(self, m: Arithmetic) -> Number:
        return m.exp(self._log_moment(1, m))

    def variance(self, m: Arithmetic) -> Number:
        return m.square(self.mean(m)) * m.expm1(self._log_moment(2, m) - 2 * self._log_moment(1, m))

    def bulk(self, m: Arithmetic) -> tuple[Number, Number]:
        centre = m.power(1 + self.b, -1 / self.a)
        return centre, centre / self.a
