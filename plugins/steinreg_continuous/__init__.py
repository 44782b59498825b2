"""The `derivative` setting, and families with a density on the line."""

import steinreg as sr
from steinreg import Arithmetic, Function, Number
from steinreg_continuous import families
from steinreg_continuous.addition import steinreg_addend, steinreg_limit
from steinreg_continuous.conjugate import steinreg_conjugate, steinreg_exponents, steinreg_likelihood
from steinreg_continuous.families.normal import Normal

__all__ = [
    "steinreg_addend",
    "steinreg_conjugate",
    "steinreg_exponents",
    "steinreg_likelihood",
    "steinreg_limit",
]

DERIVATIVE = sr.Setting("derivative", "Df = f′ against Lebesgue measure", standard=True)


def _derivative(f: Function, x: Number, m: Arithmetic) -> Number:
    return m.derivative(f, x)


def _normal_factors(normal: Normal, m: Arithmetic) -> sr.SteinFactors:
    root = m.sqrt(m.pi / 2)
    return sr.SteinFactors(
        score=root * normal.sigma, kernel=2 / m.square(normal.sigma), mean=root / normal.sigma
    )


@sr.hookimpl
def steinreg_families() -> list[type[sr.Family]]:
    return sr.families_in(families)


@sr.hookimpl
def steinreg_settings() -> list[sr.Setting]:
    return [DERIVATIVE]


@sr.hookimpl
def steinreg_operator(setting: sr.Setting) -> sr.Operator | None:
    return _derivative if setting == DERIVATIVE else None


@sr.hookimpl
def steinreg_adjoint(setting: sr.Setting) -> sr.Operator | None:
    return _derivative if setting == DERIVATIVE else None


@sr.hookimpl
def steinreg_shift(setting: sr.Setting) -> int | None:
    return 0 if setting == DERIVATIVE else None


@sr.hookimpl
def steinreg_stein_factor(family: sr.Family, setting: sr.Setting) -> sr.FactorFormula | None:
    return _normal_factors if type(family) is Normal and setting == DERIVATIVE else None
