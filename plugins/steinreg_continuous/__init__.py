"""The `derivative` setting, and families with a density on the line."""

import steinreg as sr
from steinreg import Arithmetic, Function, Number
from steinreg_continuous import families
from steinreg_continuous.conjugate import steinreg_conjugate, steinreg_exponents, steinreg_likelihood

__all__ = ["steinreg_conjugate", "steinreg_exponents", "steinreg_likelihood"]

DERIVATIVE = sr.Setting("derivative", "Df = f′ against Lebesgue measure", standard=True)


def _derivative(f: Function, x: Number, m: Arithmetic) -> Number:
    return m.derivative(f, x)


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
