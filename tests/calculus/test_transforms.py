import pytest

import steinreg as sr
from helpers import assert_digits, mp


@pytest.mark.parametrize(
    ("transform", "known"),
    [
        ("zero_bias(normal(1, 2))", "normal(1, 2)"),
        ("zero_bias(uniform)", "beta(2, 2)"),
        ("zero_bias(gamma(2.5, rate=3))", "gamma(3.5, rate=3)"),
        ("zero_bias(student_t(5))", "student_t(3, 0, sqrt(5/3))"),
        ("zero_bias(bernoulli(0.3))", "uniform"),
        ("zero_bias(finite([-1, 0, 2], [4, 2, 2]))", "mixture([uniform(-1, 0), uniform(0, 2)], [1, 2])"),
        ("score_transform(finite([-1, 1]), normal)", "uniform(-1, 1)"),
        ("score_transform(uniform(-1, 1), laplace(0, 0.5))", "triangular(-1, 0, 1)"),
        ("score_transform(beta(2, 3), beta(2, 3))", "beta(2, 3)"),
    ],
)
def test_transforms_that_are_known_laws(transform, known):
    found, want = sr.distribution(transform), sr.distribution(known)
    assert sr.distribution(str(found)) == found
    for method in ("density", "cdf", "sf"):
        assert_digits(getattr(found, method)(0.3), getattr(want, method)(0.3, 20).mpf, 12)
    assert_digits(found.variance(10), want.variance().mpf, 10)
    for metric in ("wasserstein", "kl"):
        assert_digits(
            sr.distance(found, "normal", metric, digits=10), sr.distance(want, "normal", metric).mpf, 10
        )


def test_only_the_normal_is_its_own_zero_bias_law():
    assert sr.distance("zero_bias(normal(1, 2))", "normal(1, 2)") == 0
    assert sr.distance("zero_bias(logistic)", "logistic") > 0.01


@pytest.mark.parametrize(
    "spec", ["gumbel", "binomial(7, 0.2)", "mixture([uniform(0, 1), uniform(2, 3), bernoulli(0.5)])"]
)
def test_the_defining_identity(spec):
    base, biased = sr.distribution(spec), sr.stein(f"zero_bias({spec})")
    mean, variance = (mp.mpf(str(moment(30))) for moment in (base.mean, base.variance))
    if spec == "gumbel":
        want = mp.diff(lambda t: mp.exp(-mean * t) * mp.gamma(1 - t), -1) * mp.exp(-mean)
    elif "binomial" in spec:
        want = sum((k - mean) * mp.exp(-k) * mp.binomial(7, k) * 4 ** (7 - k) for k in range(8)) / 5**7
    else:
        parts = [mp.quad(lambda x: (x - mean) * mp.exp(-x), ends) for ends in ([0, 1], [2, 3])]
        want = (sum(parts) + (-mean + (1 - mean) / mp.e) / 2) / 3
    assert_digits(biased.expect("-exp(-x)"), want / variance, 12)


def test_zero_bias_of_a_poisson_adds_a_uniform():
    biased = sr.distribution("zero_bias(poisson(3))")
    mass = [mp.mpf(3) ** k / mp.factorial(k) / mp.e**3 for k in range(401)]
    assert_digits(biased.density(400.5, 25), mass[400], 25)
    assert_digits(biased.cdf(2.25, 25), mass[0] + mass[1] + mass[2] / 4, 25)
    assert_digits(biased.mean(), 3.5, 12)
    assert_digits(sr.distance(biased, "poisson(3)", "wasserstein", digits=25), 0.5, 25)
    affinity = sum(mp.sqrt(p) * 2 * mp.exp(-mp.mpf(k) / 2) * (1 - mp.exp(-0.5)) for k, p in enumerate(mass))
    assert_digits(sr.distance(biased, "exponential", "hellinger"), mp.sqrt(1 - affinity), 12)


def test_too_many_jumps_are_refused():
    biased = sr.distribution("zero_bias(poisson(10**6))")
    assert_digits(biased.cdf(10**6), sr.distribution("poisson(10**6)").cdf(10**6 - 1, 15).mpf, 12)
    with pytest.raises(sr.ComputationError, match="too many jumps"):
        sr.distance(biased, "normal(1e6, 1e3)")


def test_zero_bias_far_out():
    assert_digits(
        sr.distribution("zero_bias(density(exp(-x**2/2)))").log_density(100), mp.log(mp.npdf(100)), 12
    )
    assert sr.distribution("zero_bias(student_t(3.5))").variance() == float("inf")


def test_the_score_transform_for_a_normal_is_the_zero_bias_law():
    first, second = (
        sr.distance(spec, "normal", "kl")
        for spec in ("score_transform(laplace(0, sqrt(0.5)), normal)", "zero_bias(laplace(0, sqrt(0.5)))")
    )
    assert_digits(first, second.mpf, 12)


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("zero_bias(student_t(2))", "variance is not finite"),
        ("zero_bias(bernoulli(1))", "variance is 0"),
        ("score_transform(uniform, normal)", r"E ρ\(Y\) is -0.5"),
        ("score_transform(normal(0, 2), normal)", r"E\[Y·ρ\(Y\)\] is -4.0+, not -1"),
        ("score_transform(cauchy, normal)", "not finite"),
        ("score_transform(exponential, exponential)", r"E ρ\(Y\) is -1"),
        ("score_transform(normal, gamma(3))", "outside the target's support"),
        ("score_transform(poisson(1), poisson(1))", "must have a density"),
        # The score is 4x − 4x³, and the inner atoms push harder than the outer ones pull.
        (
            "score_transform(finite([-2, -0.5, 0.5, 2], [7, 188, 188, 7]), density(exp(2*x**2 - x**4)))",
            "negative",
        ),
    ],
)
def test_saying_why_none_exists(spec, reason):
    with pytest.raises(sr.InputError, match=reason):
        sr.distribution(spec).cdf(0)
