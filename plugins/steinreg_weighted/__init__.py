"""The `gaussian` setting: the derivative weighted by the standard normal law. And the bounds on entropy."""

import steinreg as sr
from steinreg import Arithmetic, Function, Number
from steinreg_weighted.entropy import HSI, LOG_SOBOLEV, normal_entropy


def _log_weight(x: Number, m: Arithmetic) -> Number:
    return (m.square(x) + m.log(2 * m.pi)) / -2


def _operator(f: Function, x: Number, m: Arithmetic) -> Number:
    return m.derivative(f, x) - x * f(x, m)


def _adjoint(g: Function, x: Number, m: Arithmetic) -> Number:
    return m.derivative(g, x)


GAUSSIAN = sr.Setting("gaussian", "Df = f′ − x·f against the standard normal law", log_weight=_log_weight)


@sr.hookimpl
def steinreg_settings() -> list[sr.Setting]:
    return [GAUSSIAN]


@sr.hookimpl
def steinreg_operator(setting: sr.Setting) -> sr.Operator | None:
    return _operator if setting == GAUSSIAN else None


@sr.hookimpl
def steinreg_adjoint(setting: sr.Setting) -> sr.Operator | None:
    return _adjoint if setting == GAUSSIAN else None


@sr.hookimpl
def steinreg_shift(setting: sr.Setting) -> int | None:
    return 0 if setting == GAUSSIAN else None


@sr.hookimpl
def steinreg_stein_factor(family: sr.Family, setting: sr.Setting) -> sr.FactorFormula | None:
    return normal_entropy if family.name == "normal" and setting == GAUSSIAN else None


@sr.hookimpl
def steinreg_bounds() -> list[sr.BoundMethod]:
    return [HSI, LOG_SOBOLEV]
