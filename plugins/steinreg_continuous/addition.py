"""The densities that are closed under addition, and the one that sums tend to."""

import steinreg as sr
from steinreg import Addend, Number
from steinreg_continuous.families.cauchy import Cauchy
from steinreg_continuous.families.exponential import Exponential
from steinreg_continuous.families.gamma import Gamma, GammaShaped
from steinreg_continuous.families.inverse_gaussian import InverseGaussian
from steinreg_continuous.families.levy import Levy
from steinreg_continuous.families.noncentral_chi_squared import NoncentralChiSquared
from steinreg_continuous.families.normal import Normal


@sr.hookimpl
def steinreg_addend(family: sr.Family) -> Addend | None:
    match family:
        case Normal(mu=mu, sigma=sigma):
            return Addend(_normal, (mu, sigma**2), times=lambda c: Normal(c * mu, abs(c) * sigma))
        case Cauchy(loc=loc, scale=scale):
            return Addend(Cauchy, (loc, scale), times=lambda c: Cauchy(c * loc, abs(c) * scale))
        case Exponential(scale=scale):
            return _gamma_addend(1, scale)
        case GammaShaped(shape=shape, scale=scale):
            return _gamma_addend(shape, scale)
        case Levy(loc=loc, scale=scale):
            return Addend(_levy, (loc, sr.exact_sqrt(scale)))
        case InverseGaussian(mu=mu, shape=shape):
            return Addend(_inverse_gaussian, (mu,), fixed=(shape / mu**2,))
        case NoncentralChiSquared(df=df, noncentrality=noncentrality):
            return Addend(NoncentralChiSquared, (df, noncentrality))
    return None


@sr.hookimpl
def steinreg_limit(theorem: str) -> type[sr.Family] | None:
    return Normal if theorem == "central" else None


def _normal(mean: Number, variance: Number) -> Normal:
    return Normal(mean, sr.exact_sqrt(variance))


def _gamma_addend(shape: Number, scale: Number) -> Addend:
    return Addend(_gamma, (shape,), (scale,), times=lambda c: _gamma(c * scale, shape) if c > 0 else None)


def _gamma(scale: Number, shape: Number) -> Gamma:
    return Gamma(shape, scale=scale)


def _levy(loc: Number, root_of_scale: Number) -> Levy:
    return Levy(loc, root_of_scale**2)


def _inverse_gaussian(steepness: Number, mu: Number) -> InverseGaussian:
    return InverseGaussian(mu, steepness * mu**2)
