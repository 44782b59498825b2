import random

import pytest

import steinreg as sr
from helpers import assert_digits, mp


def test_textbook_factors():
    normal, poisson = sr.stein("normal(0, 2)"), sr.stein("poisson(3)")
    assert_digits(normal.factor("tv", digits=25), mp.sqrt(mp.pi / 2) / 4, 25)
    assert_digits(normal.factor("kolmogorov", f=1, digits=25), mp.sqrt(mp.pi / 2), 25)
    assert_digits(normal.factor("wasserstein"), 1, 12)
    assert_digits(normal.slope_factor("wasserstein", 25), mp.sqrt(2 / mp.pi) / 2, 25)
    assert_digits(poisson.slope_factor("tv", 25), (1 - mp.exp(-3)) / 3, 25)


@pytest.mark.parametrize("setting", ["forward", "backward", "poisson"])
def test_the_standard_factor_is_the_same_in_every_setting(setting):
    masses = [mp.mpf(3) ** k / mp.factorial(k) / mp.e**3 for k in range(80)]
    want = max(sum(masses[: k + 1]) * sum(masses[k + 1 :]) / (3 * masses[k]) for k in range(30))
    assert_digits(sr.stein("poisson(3)", setting).factor(), want, 12)


@pytest.mark.parametrize(
    ("spec", "f"),
    [
        ("gamma(3)", "x**2"),
        ("normal", "x - 1"),
        ("normal", "x**3 - 2"),
        ("normal", "x**2"),
        ("normal", "(x**3 - 2)**2"),
        ("normal", "x**3 - 1e6"),
        ("poisson(3)", "x - 2"),
        ("cauchy", 1),
    ],
)
def test_infinite_factors(spec, f):
    assert sr.stein(spec).factor(f=f) == float("inf")


def gamma_factor(alpha):
    """sup P·S/(x^α·p) for gamma(3), at its one peak."""

    def envelope(x):
        upper = mp.exp(-x) * (1 + x + x * x / 2)
        return (1 - upper) * upper / (x ** (alpha + 2) * mp.exp(-x) / 2)

    return envelope(mp.findroot(lambda x: mp.diff(envelope, x), 1.5))


def gamma_bound(alpha):
    """The scores of gamma(3) and gamma(4) differ by 1/x."""
    return gamma_factor(alpha) * mp.gamma(3 + alpha) / 6


def test_c_bound():
    found = sr.stein("gamma(3)").c_bound("gamma(4)", "sqrt(x)", digits=25)
    assert_digits(found, gamma_bound(mp.mpf(0.5)), 25)
    assert mp.mpf(str(found)) >= gamma_bound(mp.mpf(0.5))


@pytest.mark.parametrize("c", ["x**alpha", lambda x, alpha: x**alpha])
def test_c_bound_minimised(c):
    best = sr.stein("gamma(3)").best_c_bound("gamma(4)", c, between=(-1, 2))
    alpha = mp.mpf(best.parameter.numerator) / best.parameter.denominator
    assert_digits(best.value, gamma_bound(alpha), 12)
    assert min(gamma_bound(alpha + step) for step in (-0.001, 0.001)) > gamma_bound(alpha)


@pytest.mark.parametrize(
    ("p", "q", "c", "reason"),
    [
        # The trap: c is in both classes and T_p c = T_q c, yet tv is ½.
        ("uniform(0, 1)", "uniform(0, 2)", lambda x: x * max(1 - x, 0), "outside the target's support"),
        ("uniform(0, 2)", "uniform(0, 1)", "x*(2 - x)", "for the other law, c is not in the Stein class"),
        ("exponential", "gamma(2)", 1, "for the target, c is not in the Stein class"),
        ("mixture([uniform(0, 1), uniform(2, 3)])", "uniform", "x*(1 - x)", "gaps"),
        ("poisson(2)", "poisson(3)", "x", "derivative"),
    ],
)
def test_c_bound_refuses_what_would_be_false(p, q, c, reason):
    with pytest.raises(sr.NotApplicable, match=reason):
        sr.stein(p).c_bound(q, c)


def test_a_c_that_vanishes_inside_gives_no_bound():
    assert sr.stein("uniform(0, 2)").c_bound("uniform(0, 1)", "x*(1 - x)*(2 - x)") == float("inf")


@pytest.mark.parametrize("seed", range(8))
def test_c_bounds_are_bounds(seed):
    draw = random.Random(seed)
    a, b, c, d = (round(draw.uniform(0.5, 6), 2) for _ in range(4))
    p, q, weight = draw.choice(
        [
            (f"beta({a}, {b})", f"beta({c}, {d})", "x*(1 - x)"),
            (f"gamma({a}, rate={b})", f"weibull({c}, {d})", "x"),
            (f"normal(0, {a})", f"laplace({b}, {c})", "1 + abs(x)"),
        ]
    )
    metric = draw.choice(["tv", "kolmogorov", "wasserstein"])
    assert sr.distance(p, q, metric, digits=6) <= sr.stein(p).c_bound(q, weight, metric, digits=5) < 1e99
