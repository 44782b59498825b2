import numpy as np
import pytest
from scipy import signal, stats

import steinreg as sr
from helpers import assert_digits, mp

RNG = np.random.default_rng(3)
X = RNG.normal(size=(30, 2)) @ [[1, 0.6], [0, 1]]
Y = X @ [1, -0.3] + RNG.normal(size=30)
GRAM = X.T @ X
K = np.linalg.eigvalsh(GRAM)[0]


def bounds(result):
    return {bound.method: bound.value for bound in result.bounds if bound.target != "q"}


def assert_estimates(estimate, true, precision):
    assert isinstance(estimate, sr.Estimate) and "estimate" in repr(estimate)
    assert abs(float(estimate) - true) <= 4 * estimate.standard_error <= precision * true


def on_a_grid(log_prior, gradient):
    """The mean difference and the bound, by quadrature."""
    axis = np.linspace(-2, 3, 700)
    beta = np.stack(np.meshgrid(axis, axis), -1).reshape(-1, 2)
    log = beta @ X.T @ Y - (beta @ GRAM * beta).sum(1) / 2 + log_prior(beta).sum(1)
    weights = np.exp(log - log.max()) / np.exp(log - log.max()).sum()
    moved = np.linalg.norm(weights @ beta - np.linalg.solve(GRAM, X.T @ Y))
    return moved, weights @ np.linalg.norm(gradient(beta), axis=1) / K


def test_conjugate_regression():
    x, y = (mp.matrix(np.vectorize(lambda v: mp.mpf(repr(float(v))))(a).tolist()) for a in (X, Y))
    shift = (x.T * x) ** -1 * (x.T * y) - (x.T * x + mp.eye(2)) ** -1 * (x.T * y)
    result = sr.regression_impact(X, Y, 1, "normal", digits=25)
    found = bounds(result)
    assert_digits(found["mean-difference"], mp.norm(shift), 25)
    assert float(found["log-concave"]) == pytest.approx(
        on_a_grid(lambda b: -(b**2) / 2, lambda b: b)[1], rel=1e-8
    )
    assert result.lower <= found["quadratic"] == result.upper <= found["log-concave"]


def test_one_coefficient_is_the_normal_mean():
    result = sr.regression_impact(np.ones(10), np.full(10, 1.3), 2, "normal(0, 1)")
    assert_digits(result.distance, "0.371432011219", 12)
    assert_digits(bounds(result)["log-concave"], "0.378567119928", 11)
    assert_digits(bounds(result)["mean-difference"], "0.371428571429", 11)


def test_moving_a_normal_prior_shifts_the_posterior():
    result = sr.regression_impact(X, Y, 1, "normal(1, 1)", baseline="normal(0, 1)")
    true = np.linalg.norm(np.linalg.solve(GRAM + np.eye(2), [1, 1]))
    assert float(result.distance) == pytest.approx(true, rel=1e-11)
    assert float(bounds(result)["log-concave"]) == pytest.approx(np.sqrt(2) / (K + 1), rel=1e-11)


@pytest.mark.parametrize(
    "prior, log_prior, gradient",
    [
        ("student_t(3)", stats.t(3).logpdf, lambda b: 4 * b / (3 + b**2)),
        ("logistic(0, 0.05)", stats.logistic(0, 0.05).logpdf, lambda b: 20 * np.tanh(10 * b)),
        ("cauchy(0, 0.02)", stats.cauchy(0, 0.02).logpdf, lambda b: 2 * b / (0.0004 + b**2)),
    ],
)
def test_smooth_priors_against_quadrature(prior, log_prior, gradient):
    result = sr.regression_impact(X, Y, 1, prior)
    lower, upper = on_a_grid(log_prior, gradient)
    assert_estimates(result.lower, lower, 0.2)
    assert_estimates(result.upper, upper, 0.2)
    assert result.distance is None and all(bound["estimate"] for bound in result.as_dict()["bounds"])


def test_a_strong_prior_as_a_function_in_ten_dimensions():
    rng = np.random.default_rng(4)
    x, y = rng.normal(size=(40, 10)), rng.normal(size=40) * 3
    exact = bounds(sr.regression_impact(x, y, 1, "normal(0, 0.2)"))
    result = sr.regression_impact(x, y, 1, lambda b: -12.5 * b @ b, gradient=lambda b: -25 * b, draws=4000)
    assert_estimates(result.lower, float(exact["mean-difference"]), 0.05)
    assert_estimates(result.upper, float(exact["log-concave"]), 0.05)


def test_draws_give_the_bound_in_each_form():
    cov = np.linalg.inv(GRAM + np.eye(2))
    draws = np.random.default_rng(5).multivariate_normal(cov @ X.T @ Y, cov, (4, 1000))
    true = float(bounds(sr.regression_impact(X, Y, 1, "normal"))["log-concave"])
    for gradient in (-draws, lambda b: -b, "normal", "multivariate_normal([0, 0], [[1, 1e-30], [1e-30, 1]])"):
        assert_estimates(sr.prior_impact_of_draws(draws, gradient, K).upper, true, 0.02)


def test_the_error_counts_autocorrelation():
    noise = np.random.default_rng(6).normal(size=100_000)
    chain = 50 + signal.lfilter([1], [1, -0.9], noise)
    error = sr.prior_impact_of_draws(chain, chain, 1).upper.standard_error
    assert error == pytest.approx(10 / np.sqrt(100_000), rel=0.1)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: sr.regression_impact(X, Y[1:], 1, "normal"), "30 rows"),
        (lambda: sr.regression_impact(X, Y, 0, "normal"), "sigma must be"),
        (lambda: sr.regression_impact(X * np.nan, Y, 1, "normal"), "finite"),
        (lambda: sr.regression_impact(X[:, [0, 0]], Y, 1, "normal"), "linearly dependent"),
        (lambda: sr.regression_impact(X, Y, 1, "product(normal, n=3)"), "dimensions differ"),
        (lambda: sr.regression_impact(X, Y, 1, "uniform(-5, 5)"), "positive everywhere"),
        (lambda: sr.regression_impact(X, Y, 1, "mixture([normal, uniform])"), "continuous"),
        (lambda: sr.regression_impact(X, Y, 1, "normal", baseline="laplace"), "flat or normal"),
        (lambda: sr.regression_impact(X, Y, 1, np.sum), "gradient="),
        (lambda: sr.regression_impact(X, Y, 1, lambda b: 0, gradient=np.sum), "2 numbers"),
        (lambda: sr.prior_impact_of_draws(X, X[:, :1], 1), "gradient has"),
        (lambda: sr.prior_impact_of_draws(X, X, -1), "k must be"),
        (lambda: sr.prior_impact_of_draws(X[:3], X[:3], 1), "rows"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(sr.InputError, match=message):
        call()
