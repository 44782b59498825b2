import attrs

import steinreg as sr
from steinreg import Arithmetic, Number
from steinreg_continuous.location_scale import LocationScale


@attrs.frozen
class StudentT(LocationScale):
    """Student's t with df degrees of freedom."""

    name = "student_t"
    aliases = ("t", "student")
    scipy = sr.scipy_names(t="student_t(df={df}, loc={loc}, scale={scale})")
    examples = ("student_t(df=5)", "student_t(df=2.5, loc=1, scale=3)")

    df: Number = sr.parameter(sr.POSITIVE)
    loc: Number = sr.parameter(sr.REAL, default=0)
    scale: Number = sr.parameter(sr.POSITIVE, default=1)

    def standard_log_density(self, z: Number, m: Arithmetic) -> Number:
        constant = m.log_beta(self.df / 2, m.number(1) / 2) + m.log(self.df) / 2
        return (self.df + 1) / -2 * m.log1p(m.square(z) / self.df) - constant

    def standard_cdf(self, z: Number, m: Arithmetic) -> Number:
        square = m.square(z)
        total = self.df + square
        tail = m.beta_lower(self.df / 2, m.number(1) / 2, self.df / total, square / total) / 2
        return m.piecewise(z, tail, 1 - tail)

    def kernel(self, x: Number, m: Arithmetic) -> Number:
        return (m.square(x - self.loc) + self.df * m.square(self.scale)) / (self.df - 1)

    def mean(self, m: Arithmetic) -> Number:
        return self.loc

    def variance(self, m: Arithmetic) -> Number:
        return m.square(self.scale) * self.df / (self.df - 2)

    def tail_index(self) -> Number:
        return self.df
