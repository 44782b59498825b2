"""The `forward`, `backward` and `poisson` settings, and families on the integers."""

import steinreg as sr
from steinreg_discrete import families
from steinreg_discrete.addition import steinreg_addend, steinreg_limit
from steinreg_discrete.conjugate import steinreg_likelihood
from steinreg_discrete.families.poisson import Poisson
from steinreg_discrete.settings import BACKWARD, FORWARD, DifferenceSetting, poisson_setting

__all__ = ["poisson_setting", "steinreg_addend", "steinreg_likelihood", "steinreg_limit"]


def _poisson_factors(poisson: Poisson, m: sr.Arithmetic) -> sr.SteinFactors:
    return sr.SteinFactors(
        kernel=-m.expm1(-poisson.mu) / poisson.mu, mean=m.minimum(1, 1 / m.sqrt(poisson.mu))
    )


def _poisson_entropy(poisson: Poisson, m: sr.Arithmetic) -> sr.SteinFactors:
    return sr.SteinFactors(entropy=1 / poisson.mu)


@sr.hookimpl
def steinreg_families() -> list[type[sr.Family]]:
    return sr.families_in(families)


@sr.hookimpl
def steinreg_settings() -> list[sr.Setting]:
    return [FORWARD, BACKWARD, poisson_setting()]


@sr.hookimpl
def steinreg_operator(setting: sr.Setting) -> sr.Operator | None:
    return setting.operator if isinstance(setting, DifferenceSetting) else None


@sr.hookimpl
def steinreg_adjoint(setting: sr.Setting) -> sr.Operator | None:
    return setting.adjoint if isinstance(setting, DifferenceSetting) else None


@sr.hookimpl
def steinreg_shift(setting: sr.Setting) -> int | None:
    return setting.shift if isinstance(setting, DifferenceSetting) else None


@sr.hookimpl
def steinreg_stein_factor(family: sr.Family, setting: sr.Setting) -> sr.FactorFormula | None:
    formulas = {"forward": _poisson_factors, "poisson": _poisson_entropy}
    return formulas.get(setting.name) if type(family) is Poisson else None
