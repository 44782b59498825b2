"""The counts that are closed under addition, and the one that counts of rare events tend to."""

import steinreg as sr
from steinreg import Addend, Number
from steinreg_discrete.families.binomial import Binomial, BinomialShaped
from steinreg_discrete.families.geometric import Geometric
from steinreg_discrete.families.negative_binomial import NegativeBinomial
from steinreg_discrete.families.poisson import Poisson
from steinreg_discrete.families.skellam import Skellam


@sr.hookimpl
def steinreg_addend(family: sr.Family) -> Addend | None:
    match family:
        case Poisson(mu=mu):
            return Addend(Poisson, (mu,))
        case Skellam(mu1=gains, mu2=losses):
            return Addend(Skellam, (gains, losses))
        case BinomialShaped(n=n, p=p):
            return Addend(_successes, (n,), fixed=(p,))
        case NegativeBinomial(n=n, p=p):
            return Addend(_failures, (n,), fixed=(p,))
        case Geometric(p=p):
            return Addend(_failures, (1,), fixed=(p,), shift=1)
    return None


@sr.hookimpl
def steinreg_limit(theorem: str) -> type[sr.Family] | None:
    return Poisson if theorem == "rare" else None


def _successes(p: Number, n: Number) -> Binomial:
    return Binomial(n, p)


def _failures(p: Number, n: Number) -> NegativeBinomial:
    return NegativeBinomial(n, p)
