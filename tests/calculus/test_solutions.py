import math

import numpy as np
import pytest
from scipy import special

import steinreg as sr
from helpers import assert_digits, mp

NORMAL = sr.stein("normal")


def normal_solution(x, z):
    x, z = mp.mpf(x), mp.mpf(z)
    return mp.ncdf(min(x, z)) * mp.ncdf(-max(x, z)) / mp.npdf(x)


@pytest.mark.parametrize(("x", "z"), [(0, 0.5), (0.5, 0.5), (-40, 0.5), (10**6, 0.5), (0, 30), (25, 30)])
@pytest.mark.parametrize("digits", [12, 30])
def test_indicator_for_the_normal(x, z, digits):
    assert_digits(NORMAL.solve(lambda t: t <= z)(x, digits), normal_solution(x, z), digits)


def test_arrays_reach_far_into_the_tails():
    x = np.concatenate([np.linspace(-12, 12, 97), [300]])
    g = NORMAL.solve(lambda t: t <= 1)
    want = [normal_solution(each, 1) for each in x]
    assert g(x) == pytest.approx(np.array(want, float), rel=1e-11)
    slopes = [t * value + int(t <= 1) - mp.ncdf(1) for t, value in zip(x, want, strict=True)]
    assert NORMAL.D(g)(x) == pytest.approx(np.array(slopes, float), rel=1e-11)


def test_a_jump_with_no_exact_place():
    assert_digits(NORMAL.solve(lambda x: x**3 < 2)(0.25, 25), normal_solution(0.25, mp.cbrt(2)), 25)
    assert_digits(
        NORMAL.expect(lambda x: math.floor(x) ** 2),
        sum(k * k * (mp.ncdf(k + 1) - mp.ncdf(k)) for k in range(-12, 12)),
        12,
    )


def test_odd_powers_beyond_a_break_at_one():
    assert_digits(NORMAL.expect(lambda x: x**3 if x < 1 else 0), -3 * mp.npdf(1), 12)


def test_a_distribution_function_as_the_function():
    assert_digits(NORMAL.expect(sr.distribution("normal(1, 1)").cdf, 4), mp.ncdf(-mp.sqrt(0.5)), 4)


def test_no_inverse_across_the_gap_of_a_lattice():
    with pytest.raises(sr.NotApplicable, match="gaps"):
        sr.stein("finite([0, 1, 5])").solve("x")


def test_a_kink():
    x = mp.mpf(2)
    assert_digits(NORMAL.solve(abs)(2, 30), mp.sqrt(2 / mp.pi) * mp.ncdf(-x) / mp.npdf(x) - 1, 30)


def test_a_function_of_floats_gives_their_digits():
    mean = mp.exp(-0.25) * mp.besseli(0, 0.25)
    assert_digits(NORMAL.expect(special.j0, 10), mean, 10)
    with pytest.raises(sr.ComputationError, match="at most 13 digits"):
        NORMAL.expect(special.j0, 20)


def test_the_solution_at_an_edge_is_its_limit():
    assert_digits(sr.stein("beta(2, 3)").solve(lambda x: x < 0.5)(0), (1 - mp.mpf(11) / 16) * 2.5, 12)


@pytest.mark.parametrize("setting", ["forward", "backward", "poisson"])
def test_chen_stein_solution(setting):
    def mass(k):
        return mp.mpf(3) ** k / mp.factorial(k) / mp.e**3

    def solution(k):
        return (
            (-mp.fsum(map(mass, range(k + 1))) if k < 2 else mp.fsum(map(mass, range(k + 1, k + 60))))
            * mass(2)
            / (3 * mass(k))
        )

    s = sr.stein("poisson(3)", setting)
    g, ahead = s.solve(lambda k: k == 2), int(setting == "backward")
    places = [0, 1, 2, 7, 60, 150]
    assert g(np.add(places, ahead)) == pytest.approx([float(solution(k)) for k in places], rel=1e-11)
    assert_digits(g(500 + ahead, 25), solution(500), 25)


@pytest.mark.parametrize(
    ("spec", "f"),
    [("binomial(6, 0.5)", None), ("binomial(6, 0.5)", "x**2"), ("cauchy", 1), ("gamma(0.5)", "sqrt(x)")],
)
def test_solutions_solve_the_equation(spec, f):
    s = sr.stein(spec)
    g, x = s.solve(lambda t: t <= 2, f), np.arange(0 if s.setting.step else 1, 7)
    image = s.standard(g) if f is None else s.A(f, g)
    assert image(x) == pytest.approx((x <= 2) - float(s.target.cdf(2)), rel=1e-10)


@pytest.mark.parametrize(
    ("spec", "setting", "f", "condition"),
    [
        ("beta(2, 3)", None, 1, None),
        ("beta(1, 3)", None, 1, "edge"),
        ("beta(2, 0.5)", None, 1, "edge"),
        ("beta(0.5, 0.5)", "gaussian", "x*(1 - x)", None),
        ("exponential", None, "x**0.01", None),
        ("exponential", None, "x + 1e-40", "edge"),
        ("laplace", None, 1, None),
        ("normal", None, np.sin, None),
        ("normal", None, lambda x: x > 0, "jump"),
        ("normal", None, lambda x: x**4 < 2, "jump"),
        ("normal", None, lambda x: max(x**3, 2), None),
        ("normal", None, "1/x", "jump"),
        ("normal", None, "exp(x**2)", "integrable"),
        ("normal", None, "exp(x**2/2)", "tail"),
        ("cauchy", None, "x", None),
        ("cauchy", None, "x**2", "tail"),
        ("mixture([uniform(0, 1), uniform(0, 2)])", None, "x*(2 - x)", "jump"),
        ("poisson(3)", "forward", 1, "edge"),
        ("poisson(3)", "forward", "x", None),
        ("poisson(3)", "backward", 1, None),
        ("poisson(3)", "poisson", 1, None),
        ("truncate(poisson(3), low=1)", "poisson", 1, "edge"),
        ("binomial(5, 0.5)", "backward", 1, "edge"),
        ("binomial(5, 0.5)", "backward", "5 - x", None),
        ("mixture([bernoulli(0.5), discrete_uniform(4, 6)])", "forward", "x", "edge"),
        ("geometric(0.5)", "backward", "2**x", "tail"),
        ("geometric(0.5)", "backward", "3**x", "integrable"),
    ],
)
def test_membership_names_the_condition_that_fails(spec, setting, f, condition):
    verdict = sr.stein(spec, setting).in_class(f)
    assert (verdict.condition, bool(verdict)) == (condition, condition is None)


def test_residuals():
    assert sr.stein("binomial(9, 0.3)").residual("binomial(9, 0.3)", np.sin) == 0
    assert_digits(NORMAL.residual("student_t(5)", "x", digits=25), -mp.mpf(2) / 3, 25)
    assert_digits(NORMAL.residual("poisson(2)", "x"), 1 - 6, 12)
    assert_digits(NORMAL.residual("normal(1e-30, 1)", f=1), -mp.mpf("1e-30"), 12)
    assert_digits(sr.stein("poisson(3)").residual("binomial(10, 0.3)", "x"), 3 - mp.mpf("2.1"), 12)


def test_residual_of_a_sample():
    x = np.random.default_rng(5).standard_t(5, 4000)
    terms, found = np.cos(x) - x * np.sin(x), NORMAL.sample_residual(x, np.sin)
    assert (found.value, found.standard_error) == pytest.approx((terms.mean(), terms.std(ddof=1) / 4000**0.5))
    assert sr.stein("poisson(2)").sample_residual([0, 1, 5], "x").value == pytest.approx(-8 / 3)


@pytest.mark.parametrize("sample", [[1], [[1, 2]], [1, math.nan], "text", [1, -1], [1, 0.5]])
def test_bad_samples(sample):
    with pytest.raises(sr.InputError):
        sr.stein("poisson(2)").sample_residual(sample)


@pytest.mark.parametrize(
    ("p", "q", "setting", "f1", "f2"),
    [
        ("normal", "student_t(5)", "derivative", None, None),
        ("normal", "logistic", "gaussian", 1, "1 + x**2"),
        ("gamma(2)", "beta(2, 2)", "derivative", "x", None),
        ("poisson(3)", "binomial(10, 0.3)", "forward", None, None),
        ("poisson(3)", "geometric(0.3)", "backward", 1, "x"),
        ("poisson(3)", "negative_binomial(4, 0.5)", "poisson", 1, 1),
    ],
)
def test_identity_for_two_laws(p, q, setting, f1, f2):
    z = 0.5 if "beta" in q else 1
    found = sr.stein(p, setting).identity(q, lambda x: x <= z, f1, f2)
    want = mp.mpf(str(sr.distribution(q).cdf(z, 20))) - mp.mpf(str(sr.distribution(p).cdf(z, 20)))
    assert_digits(found.direct, want, 12)
    assert_digits(found.by_operators, want, 12)


@pytest.mark.parametrize(("q", "f2", "reason"), [("normal", None, "outside"), ("uniform(1, 2)", 1, "edge 1")])
def test_identity_checks_its_hypotheses(q, f2, reason):
    with pytest.raises(sr.NotApplicable, match=reason):
        sr.stein("gamma(2)").identity(q, np.sin, f2=f2)
