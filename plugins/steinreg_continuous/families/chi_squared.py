import attrs

import steinreg as sr
from steinreg import Number
from steinreg_continuous.families.gamma import GammaShaped


@attrs.frozen
class ChiSquared(GammaShaped):
    """The chi-squared law with df degrees of freedom."""

    name = "chi_squared"
    aliases = ("chi2", "chisq")
    scipy = sr.scipy_names(chi2="chi_squared(df={df})")
    examples = ("chi_squared(df=10)", "chi_squared(df=1)")

    df: Number = sr.parameter(sr.POSITIVE)

    scale = 2
    shape = property(lambda self: self.df / 2)
