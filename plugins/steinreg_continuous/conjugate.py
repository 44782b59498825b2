"""The conjugate likelihoods, the priors of the same shape, and the way from that shape back to a family."""

import math
from fractions import Fraction

import steinreg as sr
from steinreg import Conjugacy, Exponents, Number
from steinreg_continuous.families.beta import Beta
from steinreg_continuous.families.exponential import Exponential
from steinreg_continuous.families.gamma import Gamma, GammaShaped
from steinreg_continuous.families.half_normal import HalfNormal
from steinreg_continuous.families.inverse_gamma import InverseGamma
from steinreg_continuous.families.laplace import Laplace
from steinreg_continuous.families.lognormal import Lognormal
from steinreg_continuous.families.normal import Normal
from steinreg_continuous.families.pareto import Pareto
from steinreg_continuous.families.student_t import StudentT
from steinreg_continuous.families.uniform import Uniform
from steinreg_continuous.families.weibull import Weibull

_FLAT, _SCALE_FREE = Exponents(), Exponents(-1)


@sr.hookimpl
def steinreg_likelihood(family: sr.Family, parameter: str, x: Number) -> Conjugacy | None:
    match family, parameter:
        case Normal(sigma=sigma), "mu":
            return Conjugacy(_bell(x, sigma), jeffreys=_FLAT)
        case Normal(mu=mu), "sigma":
            return Conjugacy(Exponents(-1, terms={-2: (x - mu) ** 2 / -2}), jeffreys=_SCALE_FREE)
        case HalfNormal(), "sigma":
            return Conjugacy(Exponents(-1, terms={-2: x**2 / -2}), jeffreys=_SCALE_FREE)
        case Exponential(), "scale":
            return Conjugacy(Exponents(-1, terms={-1: -x}), jeffreys=_SCALE_FREE)
        case GammaShaped(shape=shape), "scale":
            return Conjugacy(Exponents(-shape, terms={-1: -x}), jeffreys=_SCALE_FREE)
        case Laplace(loc=loc), "scale":
            return Conjugacy(Exponents(-1, terms={-1: -abs(x - loc)}), jeffreys=_SCALE_FREE)
        case InverseGamma(shape=shape), "scale":
            return Conjugacy(Exponents(shape, terms={1: -1 / x}), jeffreys=_SCALE_FREE)
        case Uniform(low=0), "high":
            return Conjugacy(Exponents(-1), jeffreys=None)
        case Pareto(shape=shape), "scale":
            return Conjugacy(Exponents(shape), jeffreys=None)
        case Lognormal(), "mu":
            return Conjugacy(None, jeffreys=_FLAT)
        case Weibull() | Pareto(), "shape":
            return Conjugacy(None, jeffreys=_SCALE_FREE)
        case StudentT(), "df":
            return Conjugacy(None, jeffreys=None, information=_information_on_df)
        # In this plugin these names always mean a shift or a stretch.
        case _, "loc" | "scale" | "sigma" if type(family).__module__.startswith(f"{__package__}."):
            return Conjugacy(None, jeffreys=_FLAT if parameter == "loc" else _SCALE_FREE)
    return None


def _information_on_df(df: Number, m: sr.Arithmetic) -> Number:
    return (m.zeta(2, df / 2) - m.zeta(2, (df + 1) / 2)) / 4 - (df + 5) / (2 * df * (df + 1) * (df + 3))


@sr.hookimpl
def steinreg_exponents(family: sr.Family) -> Exponents | None:
    match family:
        case Normal(mu=mu, sigma=sigma):
            return _bell(mu, sigma)
        case HalfNormal(sigma=sigma):
            return _bell(0, sigma)
        case Beta(a=a, b=b):
            return Exponents(a - 1, b - 1)
        case Uniform():
            return _FLAT
        case Exponential(scale=scale):
            return Exponents(terms={1: -1 / scale})
        case GammaShaped(shape=shape, scale=scale):
            return Exponents(shape - 1, terms={1: -1 / scale})
        case InverseGamma(shape=shape, scale=scale):
            return Exponents(-shape - 1, terms={-1: -scale})
        case Pareto(shape=shape):
            return Exponents(-shape - 1)
    return None


@sr.hookimpl
def steinreg_conjugate(exponents: Exponents, low: Number, high: Number) -> sr.Family | None:
    power, complement, terms = exponents.power, exponents.complement, exponents.terms
    if (low, high) == (0, 1) and not terms:
        return Beta(power + 1, complement + 1) if min(power, complement) > -1 else None
    if complement != 0 or high != math.inf:
        return None
    if low == -math.inf and power == 0 and terms.keys() <= {1, 2} and terms.get(2, 0) < 0:
        variance = Fraction(-1, 2) / terms[2]
        return Normal(terms.get(1, 0) * variance, sr.exact_sqrt(variance))
    if low == 0 and terms.keys() == {1} and terms[1] < 0 and power > -1:
        return Gamma(power + 1, scale=Fraction(-1) / terms[1])
    if low == 0 and terms.keys() == {-1} and terms[-1] < 0 and power < -1:
        return InverseGamma(-power - 1, -terms[-1])
    return Pareto(-power - 1, low) if low > 0 and not terms and power < -1 else None


def _bell(centre: Number, sigma: Number) -> Exponents:
    return Exponents(terms={1: centre / sigma**2, 2: -1 / (2 * sigma**2)})
