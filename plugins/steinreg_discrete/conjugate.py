"""The counts whose likelihood has the shape of a beta or a gamma density."""

from fractions import Fraction

import steinreg as sr
from steinreg import Conjugacy, Exponents, Number
from steinreg_discrete.families.binomial import BinomialShaped
from steinreg_discrete.families.geometric import Geometric
from steinreg_discrete.families.negative_binomial import NegativeBinomial
from steinreg_discrete.families.poisson import Poisson

_HALF = Fraction(1, 2)


@sr.hookimpl
def steinreg_likelihood(family: sr.Family, parameter: str, x: Number) -> Conjugacy | None:
    match family, parameter:
        case BinomialShaped(n=n), "p":
            return Conjugacy(Exponents(x, n - x), jeffreys=Exponents(-_HALF, -_HALF))
        case Geometric(), "p":
            return Conjugacy(Exponents(1, x - 1), jeffreys=Exponents(-1, -_HALF))
        case NegativeBinomial(n=n), "p":
            return Conjugacy(Exponents(n, x), jeffreys=Exponents(-1, -_HALF))
        case Poisson(), "mu":
            return Conjugacy(Exponents(x, terms={1: -1}), jeffreys=Exponents(-_HALF))
    return None
