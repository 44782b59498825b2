from fractions import Fraction

import attrs

import steinreg as sr
from steinreg import Number
from steinreg_continuous.families.chi import RootOfGamma


@attrs.frozen
class Maxwell(RootOfGamma):
    """The length of a vector of three independent normal coordinates, each with standard deviation sigma."""

    name = "maxwell"
    scipy = sr.scipy_names(maxwell="maxwell(sigma={scale})")
    examples = ("maxwell(sigma=1)", "maxwell(sigma=2.5)")

    sigma: Number = sr.parameter(sr.POSITIVE, default=1)

    order = Fraction(3, 2)
