import attrs

import steinreg as sr
from steinreg import Number
from steinreg_continuous.families.beta_prime import BetaPrimeShaped


@attrs.frozen
class F(BetaPrimeShaped):
    """Fisher's F, with dfn degrees of freedom in the numerator and dfd in the denominator."""

    name = "f"
    scipy = sr.scipy_names(f="f(dfn={dfn}, dfd={dfd})")
    examples = ("f(dfn=5, dfd=20)", "f(dfn=1, dfd=7)")

    dfn: Number = sr.parameter(sr.POSITIVE)
    dfd: Number = sr.parameter(sr.POSITIVE)

    a = property(lambda self: self.dfn / 2)
    b = property(lambda self: self.dfd / 2)
    scale = property(lambda self: self.dfd / self.dfn)
