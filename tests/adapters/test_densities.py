"""Densities from formulas and from callables, each against a law that is known by name."""

import math
import pickle

import numpy as np
import pytest
from scipy import special, stats

import steinreg as sr
from helpers import assert_digits, mp, run


def on_floats(function):
    """The same function, out of reach of any recording."""
    return lambda x: function(float(repr(float(x))))


def assert_same_law(ours, spec, other, digits, metrics=sr.METRICS):
    assert ours.support.low == sr.distribution(spec).support.low
    for metric in metrics:
        expected = sr.distance(spec, other, metric, digits=digits + 2 * (digits != 12))
        assert_digits(sr.distance(ours, other, metric, digits=digits), str(expected), digits)


@pytest.mark.parametrize(
    ("formula", "spec", "other"),
    [
        ("exp(-x**4)", "generalised_normal(4)", "normal"),
        ("exp(-(x - 1e6)**2/2e-6)", "normal(1e6, 0.001)", "laplace(1e6, 0.001)"),
        ("exp(-abs(t - 1/3))", "laplace(1/3)", "student_t(3)"),
        ("x**-0.5*(1 - x)**-0.9, low=0, high=1", "beta(0.5, 0.1)", "uniform"),
        ("x**2000*exp(-x), low=0", "gamma(2001)", "lognormal(log(2000), 0.02)"),
        ("1/(3 + x**2)**2", "student_t(3)", "student_t(4)"),
        ("1 - abs(x) + abs(1 - abs(x))", "triangular(-1, 0, 1)", "normal"),
        ("exp(-x**2/2) + exp(-(x - 50)**2/2)", "mixture([normal, normal(50)])", "normal(25, 25)"),
        ("x**-3.5, low=1, step=1", "zipf(3.5)", "yule_simon(2)"),
        ("(x + 1)*0.5**x, low=0, step=1", "negative_binomial(2, 0.5)", "poisson(2)"),
    ],
)
def test_a_formula(formula, spec, other):
    ours = sr.distribution(f"density({formula})")
    assert sr.distribution(str(ours)) == ours
    assert_same_law(ours, spec, other, 12)


@pytest.mark.parametrize(
    "function",
    [
        "exp(-x**2) + 1e6*exp(-(x - 1000)**2*1e12)",
        "exp(-x**2) + 1e9/sqrt(pi)/(1 + 1e18*(x - 3)**2)",
        lambda x: max(0, 1 - abs(x)) + 1e5 * math.exp(-math.pi * (1e5 * (x - 3)) ** 2),
        lambda x: max(0, 1 - abs(x)) + 1e4 * math.exp(-math.pi * (1e4 * (x - 10 / 3)) ** 2),
    ],
)
def test_a_spike_that_another_term_hides_holds_its_half_of_the_mass(function):
    beyond = mp.erfc(2) / 2 if isinstance(function, str) else 0
    assert_digits(sr.density(function).sf(2, 8), (1 + beyond) / 2, 8)


def test_a_formula_to_thirty_digits():
    assert_digits(sr.distribution("density(exp(-x**4))").variance(30), mp.gamma(0.75) / mp.gamma(0.25), 30)


def test_a_plain_callable_becomes_a_spec():
    law = sr.density(lambda x: np.exp(-(abs(x) ** 3) / 3), low=-1)
    assert law == sr.distribution("density(exp(-abs(x)**3/3), low=-1)") == pickle.loads(pickle.dumps(law))
    assert (
        sr.density(lambda x: -(x**4), log=True) == sr.density("-x**4", log=True) == sr.density("exp(-x**4)")
    )


ROOT_OF_TWO_PI = math.sqrt(2 * math.pi)


@pytest.mark.parametrize(
    ("function", "options", "spec", "other"),
    [
        (lambda x: math.exp(-x) if x > 0 else 0, {}, "exponential", "gamma(2)"),
        (lambda x: max(0, 1 - abs(x)), {}, "triangular(-1, 0, 1)", "normal"),
        (lambda x: math.exp(-x * x / 2) / ROOT_OF_TWO_PI, {}, "normal", "student_t(5)"),
        (lambda k: 3**k / math.factorial(k), {"low": 0, "step": 1}, "poisson(3)", "binomial(100, 0.03)"),
        (
            lambda k: 2 if k == 0 else 1,
            {"low": 0, "high": 2, "step": 1},
            "finite([0, 0, 1, 2])",
            "poisson(1)",
        ),
    ],
)
def test_a_recorded_callable_has_every_digit(function, options, spec, other):
    assert_same_law(sr.density(function, **options), spec, other, 30, ["hellinger", "kolmogorov"])


@pytest.mark.parametrize(
    ("function", "options", "spec", "other"),
    [
        (stats.norm(300, 2).pdf, {}, "normal(300, 2)", "laplace(301, 2)"),
        (stats.norm(-5e4, 20).logpdf, {"log": True}, "normal(-5e4, 20)", "logistic(-5e4, 20)"),
        (stats.beta(2, 3).pdf, {}, "beta(2, 3)", "beta(2, 2)"),
        (stats.gamma(0.5).pdf, {}, "gamma(0.5)", "gamma(2)"),
        (stats.t(3).pdf, {}, "student_t(3)", "student_t(2)"),
        (
            on_floats(lambda x: 1 + (x > 0.3)),
            {"low": 0, "high": 1},
            "mixture([uniform, uniform(0.3, 1)], [1, 0.7])",
            "beta(2, 2)",
        ),
        (
            on_floats(lambda x: float(1 < abs(x) < 2)),
            {},
            "mixture([uniform(-2, -1), uniform(1, 2)])",
            "normal",
        ),
        (
            lambda x: math.exp(-((x - 12.34567890123457) ** 2) / 2),
            {},
            "normal(12.34567890123457)",
            "normal(12)",
        ),
        (lambda k: math.comb(10, k), {"low": 0, "step": 1}, "binomial(10, 0.5)", "poisson(5)"),
        (lambda k: [1, 2, 1][k], {"low": 0, "high": 2, "step": 1}, "binomial(2, 0.5)", "poisson(1)"),
        (
            on_floats(lambda x: 4**-x),
            {"low": 0.5, "step": 0.5},
            "affine(geometric(0.5), scale=0.5)",
            "affine(poisson(2), scale=0.5)",
        ),
    ],
)
def test_a_callable_of_floats(function, options, spec, other):
    assert_same_law(sr.density(function, **options), spec, other, 8)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_gap_with_an_edge_on_one_side_only_loses_no_mass(side):
    law = sr.density(on_floats(lambda x: (abs(x) < 0.5) + math.exp(-math.pi * (x - 40 * side) ** 2)))
    assert_digits(law.mean(8), 20 * side, 8)


def test_a_kernel_density_estimate():
    estimate = stats.gaussian_kde([0, 1, 5], bw_method=0.2)
    assert_digits(sr.density(estimate).cdf(2, 10), estimate.integrate_box_1d(-np.inf, 2), 10)


def test_kinks_without_an_exact_place_are_found():
    law = sr.density(lambda x: abs(math.sin(x)) * math.exp(-x), low=0)
    assert_digits(law.cdf("pi", 10), 1 - mp.exp(-mp.pi), 10)


@pytest.mark.parametrize(
    "function", [lambda x: special.i0(x) * np.exp(-x * x), lambda x: math.exp(-x * x / ROOT_OF_TWO_PI)]
)
def test_floats_in_a_callable_limit_its_digits(function):
    with pytest.raises(sr.ComputationError, match=r"floats|rounded number"):
        sr.distance(sr.density(function), "normal", digits=30)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        ("x", "negative at -1"),
        ("(x**2 - 1e-8)*exp(-x**2)", "negative"),
        ("sqrt(x)*exp(-x**2)", "not a real number"),
        ("0", "0 everywhere"),
        ("1/(1 + abs(x))", "mass is infinite"),
        ("exp(-x**2)/abs(x)", "mass is infinite"),
        ("exp(x)", "mass is infinite"),
        (lambda x: math.cos(x) * math.exp(-x * x), "negative"),
        (lambda x: 2 + math.atan(x), "mass is infinite"),
        (on_floats(math.sin), "negative"),
        (on_floats(lambda x: 1 / (1 + abs(x))), "mass is infinite"),
        (on_floats(lambda x: 0), "0 wherever it was tried"),
        (on_floats(lambda x: math.sqrt(1 - x * x)), "not a finite real number"),
        (lambda x: "high", "one real number"),
        (lambda x, y: 1, "TypeError"),
    ],
)
def test_what_is_no_density_is_bad_input(function, message):
    with pytest.raises(sr.InputError, match=message):
        sr.density(function)


def test_a_divergent_sum_on_the_command_line():
    result = run("distance", "density(1/x, low=1, step=1)", "zipf(2)")
    assert result.exit_code == 2
    assert "mass is infinite" in result.output
