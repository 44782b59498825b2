import attrs

import steinreg as sr
from steinreg import Number
from steinreg_continuous.families.chi import RootOfGamma
from steinreg_continuous.families.weibull import PowerOfExponential


@attrs.frozen
class Rayleigh(RootOfGamma, PowerOfExponential):
    """The length of a vector of two independent normal coordinates, each with standard deviation sigma."""

    name = "rayleigh"
    scipy = sr.scipy_names(rayleigh="rayleigh(sigma={scale})")
    examples = ("rayleigh(sigma=1)", "rayleigh(sigma=0.3)")

    sigma: Number = sr.parameter(sr.POSITIVE, default=1)
