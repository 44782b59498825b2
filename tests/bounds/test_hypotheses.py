"""Pairs on which dropping a hypothesis would give a number below the true distance."""

import pytest

import steinreg as sr

FAR_NORMAL = "mixture([truncate(normal, high=-2), truncate(normal, low=2)])"
HOLLOW_POISSON = "mixture([truncate(poisson(10), high=5), truncate(poisson(10), low=15)], weights=[{}, {}])"
HOLLOW_POISSON = HOLLOW_POISSON.format(0.0670859628790, 0.0834584729347)
KERNELS = ["kernel", "kernel-uniform", "kernel-classical"]


@pytest.mark.parametrize(
    ("methods", "target", "other", "metric", "reason"),
    [
        (
            ["score", "score-uniform", *KERNELS],
            "bernoulli(0.5)",
            "finite(values=[0.5])",
            "tv",
            "share a lattice",
        ),
        (["score", "kernel"], "bernoulli(0.5)", "finite(values=[0.5])", "wasserstein", "share a lattice"),
        (["score", "kernel"], "finite(values=[2, 4, 6])", "poisson(4)", "tv", "the target has gaps"),
        (KERNELS, "poisson(4)", "finite(values=[2, 4, 6])", "tv", "the other law has gaps"),
        (KERNELS, "normal", FAR_NORMAL, "tv", "the other law has gaps"),
        (KERNELS, "poisson(10)", HOLLOW_POISSON, "tv", "the other law has gaps"),
        (["score", "score-uniform", "kernel"], FAR_NORMAL, "normal", "tv", "the target has gaps"),
        (["score-classical"], "normal", FAR_NORMAL, "tv", "jumps at -2"),
        (["score-classical"], "normal", "mixture([normal, uniform], weights=[1, 1e-30])", "tv", "jumps at 0"),
        (
            ["hsi", "log-sobolev", "poincare"],
            "normal",
            "truncate(normal, low=-1, high=1)",
            "kl",
            "jumps at -1",
        ),
        (["poincare"], "normal", "truncate(normal, low=-1, high=1)", "hellinger", "jumps at -1"),
        (["log-sobolev"], "poisson(1)", "truncate(poisson(1), low=3)", "kl", "rises from 0 at 3"),
        (["log-sobolev"], "poisson(10)", HOLLOW_POISSON, "kl", "rises from 0 at 15"),
        (["hsi"], "normal", "normal(1e-30, 1)", "kl", "the means differ"),
        (["hsi"], "normal", "mixture([triangular(-2, -1.5, -1), triangular(1, 1.5, 2)])", "kl", "gaps"),
        (["hsi"], "logistic", "normal", "kl", "not normal"),
        (KERNELS[:2], "uniform(0, 1)", "uniform(0, 2)", "tv", "outside the target's support"),
        (["poincare"], "half_normal", "normal", "hellinger", "outside the target's support"),
        (["poincare"], "normal", "normal(2, 1)", "hellinger", "must be below 1"),
        (["score", "kernel"], "cauchy", "normal", "wasserstein", "the target has no finite mean"),
        (KERNELS, "normal", "cauchy", "tv", "the other law has no finite mean"),
        (["score-classical", "kernel-classical"], "logistic", "normal", "tv", "no textbook constant"),
    ],
)
def test_the_bound_is_refused_with_its_reason(bound, methods, target, other, metric, reason):
    for method in methods:
        found = bound(method, target, other, metric)
        assert found.value is None
        assert reason in found.reason


@pytest.mark.parametrize(
    ("method", "target", "other", "metric"),
    [
        ("score-classical", "normal", "beta(2, 2)", "tv"),
        ("log-sobolev", "normal", "laplace(1, 2)", "kl"),
        ("log-sobolev", "poisson(1)", "truncate(poisson(1), high=3)", "kl"),
        ("poincare", "laplace", "laplace(0.1, 1)", "hellinger"),
        ("poincare", "poisson(4)", "truncate(poisson(4), low=1)", "kl"),
    ],
)
def test_a_kink_or_an_edge_without_a_jump_is_allowed(bound, method, target, other, metric):
    assert sr.distance(other, target, metric) < bound(method, target, other, metric).value < float("inf")


@pytest.mark.parametrize(
    ("p", "q"), [("bernoulli(1)", "geometric(1)"), ("chi_squared(2)", "exponential(scale=2)")]
)
def test_equal_laws_give_zero(p, q):
    assert {str(b.value) for result in sr.compare_each(p, q, sr.METRICS) for b in result.bounds} == {"0"}
