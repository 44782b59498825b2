"""Bounds that can be worked out by hand, from the generic engine."""

import pytest

import steinreg as sr
from helpers import assert_digits, mp

F = mp.mpf
ROOT = mp.sqrt(mp.pi / 2)


def student_score(nu):
    nu = F(nu)
    top = 8 * (nu / (1 + nu)) ** ((1 + nu) / 2) - 2
    return ROOT * top / ((nu - 1) * mp.sqrt(nu) * mp.beta(nu / 2, F(1) / 2))


def normal_hsi(variance):
    information, discrepancy = (variance - 1) ** 2 / variance, (variance - 1) ** 2
    return discrepancy * mp.log(1 + information / discrepancy) / 2


CASES = [
    ("score-classical", "normal(0, 1)", "normal(0, 1.3)", "tv", F("0.69") / F("1.3")),
    ("score-classical", "normal(0, 5)", "normal(0, 2)", "tv", F(21) / 10),
    ("score-classical", "normal", "student_t(5)", "tv", student_score(5)),
    ("score-classical", "normal", "student_t(1.5)", "tv", student_score("1.5")),
    ("score-classical", "normal", "cauchy", "tv", mp.inf),
    ("score-classical", "affine(normal, shift=1, scale=-3)", "normal(2, 3)", "tv", ROOT / 3),
    ("kernel-classical", "normal(0, 1.3)", "normal(0, 1)", "tv", 2 * F("0.69") / F("1.69")),
    ("kernel-classical", "normal", "student_t(5)", "tv", F(4) / 3),
    ("kernel-classical", "normal", "student_t(2.5)", "tv", 8),
    ("kernel-classical", "normal", "student_t(2)", "tv", mp.inf),
    ("kernel-classical", "normal(1, 3)", "normal(2, 3)", "tv", ROOT / 3),
    ("kernel-classical", "poisson(3)", "binomial(100, 0.03)", "tv", -mp.expm1(-3) * 3 / 100),
    ("kernel-classical", "poisson(3)", "binomial(10**9, 3e-9)", "tv", -mp.expm1(-3) * 3 / 10**9),
    ("kernel-classical", "poisson(3)", "poisson(3.5)", "tv", 1 / mp.sqrt(12)),
    ("kernel-classical", "poisson(0.3)", "poisson(0.5)", "tv", F("0.2")),
    ("kernel", "normal", "student_t(5)", "tv", F(2) / 3),
    ("kernel", "gamma(3)", "gamma(2)", "wasserstein", 1),
    ("score", "half_normal", "normal", "tv", F(1) / 2),
    ("score", "uniform(0, 3)", "uniform(0, 1)", "tv", F(2) / 3),
    # The normal's factors: sup P·S/p = √(π/8) for indicators, and sup τ = 1.
    ("score-uniform", "normal", "student_t(5)", "tv", student_score(5) / 2),
    ("score-uniform", "normal", "normal(0.3, 1)", "wasserstein", F("0.3")),
    ("score-uniform", "normal", "exponential", "tv", ROOT / 2 * (1 + 2 / mp.e)),
    ("score-uniform", "student_t(5)", "normal", "tv", mp.inf),
    # Where p jumps too, its lower side: 1/4 × |2 − 2/3|, times sup M/p = (1/4 · 3/4)/(1/4).
    ("score-uniform", "mixture([uniform(0, 2), uniform(1, 2)])", "uniform(0, 2)", "tv", F(1) / 4),
    ("kernel-uniform", "student_t(5)", "normal", "tv", F(2) / 5),
    ("kernel-uniform", "normal", "normal(0.3, 1)", "kolmogorov", F("0.3") * ROOT / 2),
    ("kernel-uniform", "normal", "normal(0, 2)", "wasserstein", 3 / ROOT),
    ("kernel-uniform", "gamma(3)", "gamma(3, scale=2)", "tv", mp.inf),
    # sup G₁ is its limit at 0, where x² underflows: 2a/((a + 1)·mean), or 2/mean if the density is flat there.
    ("kernel-uniform", "gamma(1.5)", "gamma(1.5, scale=2)", "wasserstein", F(4) / 5 * 3 + F("1.5")),
    ("kernel-uniform", "inverse_gamma(2.5, 1.5)", "inverse_gamma(3.5, 2.5)", "wasserstein", F(8) / 9),
    # An infinite factor times a discrepancy of 0.
    ("score-uniform", "truncate(cauchy, low=0)", "cauchy", "tv", F(1) / 2),
    ("kernel-uniform", "exponential", "gamma(2)", "tv", 1),
    ("poincare", "normal", "normal(1, 1)", "hellinger", mp.sqrt(1 - mp.sqrt(F(3) / 4))),
    ("poincare", "normal", "normal(1, 1)", "kl", mp.log(1 + mp.e)),
    ("poincare", "normal", "student_t(5)", "kl", mp.inf),
    ("poincare", "gumbel", "logistic", "kl", mp.inf),
    ("poincare", "poisson(2)", "poisson(3)", "kl", mp.log(1 + mp.sqrt(mp.e) / 2)),
    ("log-sobolev", "normal(1, 2)", "normal(2, 2)", "kl", F(1) / 8),
    ("log-sobolev", "normal", "laplace", "kl", F(1) / 2),
    ("log-sobolev", "poisson(3)", "poisson(4)", "kl", F(1) / 3),
    ("log-sobolev", "poisson(3)", "binomial(20, 0.15)", "kl", F("0.15") ** 2 / F("0.85")),
    ("hsi", "normal", "normal(0, 2)", "kl", normal_hsi(F(4))),
    ("hsi", "normal(5, 3)", "normal(5, 1)", "kl", normal_hsi(F(1) / 9)),
    # With 3 degrees of freedom the Stein discrepancy is infinite, which leaves I/2.
    ("hsi", "normal", "student_t(3)", "kl", (F(2) / 3 - 2 + 3) / 2),
]


@pytest.mark.parametrize("digits", [12, 25])
@pytest.mark.parametrize(("method", "target", "other", "metric", "want"), CASES, ids=lambda x: str(x)[:24])
def test_value_is_right_and_rounded_up(bound, method, target, other, metric, want, digits):
    found = bound(method, target, other, metric, digits=digits)
    assert found.value is not None, found.reason
    assert F(str(found.value)) >= want * (1 - F(10) ** -70)
    assert_digits(found.value, want * (1 + F(10) ** (-digits - 3)), digits)


@pytest.mark.parametrize(("sigma", "winner"), [("0.49", "kernel-classical"), ("0.51", "score-classical")])
def test_the_classical_score_form_wins_above_half_the_deviation(bound, sigma, winner):
    methods = ["score-classical", "kernel-classical"]
    assert min(methods, key=lambda method: bound(method, "normal", f"normal(0, {sigma})").value) == winner


@pytest.mark.parametrize(
    "other",
    ["student_t(3)", "student_t(5)", "student_t(100)", "normal(0, 1.01)", "normal(0, 2)", "normal(0, 9)"],
)
def test_the_score_bound_is_twice_as_tight_as_the_classical_ones(other):
    bounds = [b for b in sr.compare("normal", other).bounds if b.value is not None]
    classical = min(float(b.value) for b in bounds if b.method.endswith("classical"))
    assert 2 * min(float(b.value) for b in bounds if b.method == "score") <= classical


def test_all_of_a_bound_can_come_from_a_narrow_valley(bound):
    """r falls from 2 to 0 where the humps meet, and there P·S is ¼."""
    for target, other in [("normal(100, 1)", "normal"), ("poisson(10000)", "poisson(1)")]:
        assert_digits(bound("score", f"mixture([{other}, {target}])", other).value, F("0.5000000000005"), 12)


@pytest.mark.parametrize("digits", [14, 17, 20, 40])
def test_a_logarithmic_divergence_is_seen_at_any_precision(bound, digits):
    found = bound("score-uniform", "truncate(beta(1.97, 1.37), low=0.477)", "laplace(0, 0.5)", digits=digits)
    assert str(found.value) == "inf"
