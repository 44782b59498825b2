"""A stranger's setting, formulas, factors and methods are all used."""

import time
from fractions import Fraction

import pytest

import steinreg as sr

HALF = Fraction(1, 2)
HALVES = sr.Setting("halves", step=HALF)
P, Q = "poisson(3)", "binomial(12, 0.3)"


class HalfSteps:
    """A backward difference quotient of step ½."""

    @sr.hookimpl
    def steinreg_settings(self):
        return [HALVES]

    @sr.hookimpl
    def steinreg_operator(self, setting):
        return (lambda f, x, m: 2 * (f(x, m) - f(x - HALF, m))) if setting == HALVES else None

    @sr.hookimpl
    def steinreg_adjoint(self, setting):
        return (lambda g, x, m: 2 * (g(x + HALF, m) - g(x, m))) if setting == HALVES else None

    @sr.hookimpl
    def steinreg_shift(self, setting):
        return HALF if setting == HALVES else None


def registry_with(plugin=None, **hooks):
    registry = sr.Registry()
    members = {f"steinreg_{name}": staticmethod(sr.hookimpl(hook)) for name, hook in hooks.items()}
    registry.register(plugin or type("Stranger", (), members)())
    return registry


@pytest.mark.parametrize("setting", ["halves", "backward", None])
@pytest.mark.parametrize("metric", sr.METRICS)
def test_a_lattice_of_another_step_gets_the_same_bounds(metric, setting):
    halved = (f"affine({d}, shift=7, scale=0.5)" for d in (Q, P))
    got = sr.compare(*halved, metric, setting=setting, registry=registry_with(HalfSteps())).bounds
    wanted = sr.compare(Q, P, metric).bounds
    assert [b.value is None for b in got] == [b.value is None for b in wanted]
    unit = 0.5 if metric == "wasserstein" else 1
    assert [float(b.value) for b in got if b.value] == pytest.approx(
        [unit * float(b.value) for b in wanted if b.value], rel=1e-10
    )


def test_a_setting_that_does_not_fit_is_the_reason(bound):
    assert "does not fit" in bound("score", "normal", "logistic", setting="forward").reason
    assert (
        "does not fit"
        in bound("score", "discrete_uniform(-1, 1)", "bernoulli(0.5)", setting="poisson").reason
    )


def test_a_strangers_kernel_for_our_family_is_used(bound):
    def kernel(family, setting):
        return (lambda _, x, m: m.number(4)) if family.name == "laplace" else None

    found = bound("kernel", "normal", "laplace", registry=registry_with(kernel=kernel))
    assert float(found.value) == pytest.approx(3)


def test_a_strangers_factor_gives_a_classical_bound(bound):
    """For the logistic law P·S is the density, so the factor is 1."""

    def stein_factor(family, setting):
        return (lambda law, m: sr.SteinFactors(score=law.scale)) if family.name == "logistic" else None

    classical = bound(
        "score-classical", "logistic", "normal", registry=registry_with(stein_factor=stein_factor)
    )
    assert float(classical.value) == pytest.approx(
        float(bound("score", "logistic", "normal").value), rel=1e-10
    )


def test_one_failing_method_costs_nothing_else(monkeypatch):
    def endless(pair, metric, m):
        monkeypatch.setattr(time, "thread_time", lambda: float("inf"))
        try:
            return pair.expect(lambda points: 1, m)
        finally:
            monkeypatch.undo()

    methods = [
        sr.BoundMethod("broken", ("tv",), lambda *_: 1 / 0),
        sr.BoundMethod("endless", ("tv",), endless),
    ]
    result = sr.compare(P, Q, registry=registry_with(bounds=lambda: methods))
    reasons = {b.method: b.reason for b in result.bounds}
    assert "ZeroDivisionError" in reasons["broken"]
    assert "more time" in reasons["endless"]
    assert result.upper == sr.compare(P, Q).upper


def test_each_plugin_brings_its_own_bounds():
    brought = {plugin.name: {b.name for b in plugin.bounds} for plugin in sr.default_registry().plugins}
    assert brought["weighted"] == {"hsi", "log-sobolev"}
