"""Bounds on KL(q‖p) from the Fisher information of q relative to the target p."""

from __future__ import annotations

from typing import Any

import steinreg as sr
from steinreg import Arithmetic, Number


def normal_entropy(normal: Any, m: Arithmetic) -> sr.SteinFactors:
    return sr.SteinFactors(entropy=m.square(normal.sigma) / 2)


def _log_sobolev(pair: sr.SteinPair, metric: str, m: Any) -> Number:
    """entropy · E_q(ρ_q − ρ_p)², in whichever setting a plugin knows that constant for the target."""
    pair, factors = pair.textbook("entropy", m)
    pair.require_nested()
    pair.require_no_jump()
    return factors.entropy * pair.fisher_information(m)


def _hsi(pair: sr.SteinPair, metric: str, m: Any) -> Number:
    """½·S²·log(1 + I/S²), with I the Fisher information and S the Stein discrepancy."""
    pair = pair.unmoved
    if pair.target.family.name != "normal":
        raise sr.NotApplicable("the target is not normal")
    pair.require_unbroken(pair.other)
    pair.require_equal_means()
    information = 2 * _log_sobolev(pair, metric, m)
    pair, _ = pair.textbook("entropy", m)
    try:
        spread = pair.expect(lambda points: points.m.square(pair.kernel_gap(points)), m)
    except sr.Divergent:
        return information / 2
    discrepancy = spread / m.square(pair.target.variance(m))
    return discrepancy * m.log1p(information / discrepancy) / 2


HSI = sr.BoundMethod("hsi", ("kl",), _hsi, "entropy, Stein discrepancy and information, for a normal target")
LOG_SOBOLEV = sr.BoundMethod("log-sobolev", ("kl",), _log_sobolev, "textbook constant × Fisher information")
