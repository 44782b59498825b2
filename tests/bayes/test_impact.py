import json
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

import steinreg as sr
from helpers import assert_digits, mp, run


def score_bound(impact):
    return next(b.value for b in impact.bounds if (b.method, b.target) == ("score", "p"))


def normal_form(n, mean, sigma=2, mu=0, delta=1):
    """The two terms of the closed form."""
    spread = n * delta**2 + sigma**2
    return mp.sqrt(2 / mp.pi) * sigma**3 / (n * delta * mp.sqrt(spread)), sigma**2 * abs(
        mp.mpf(mean) - mu
    ) / spread


def binomial_form(prior, n, x):
    n, x = mp.mpf(n), mp.mpf(x)
    if prior == "haldane":
        return 2 / (n + 2) * (abs(x / n - 0.5) + mp.sqrt(x * (n - x) / (n**2 * (n + 1))))
    if prior == "jeffreys":
        return (
            abs((x + 0.5) / (n + 1) - 0.5) + mp.sqrt((x + 0.5) * (n - x + 0.5) / ((n + 1) ** 2 * (n + 2)))
        ) / (n + 2)
    a, b = prior
    return (abs(2 - a - b) * (a + x) / (a + b + n) + abs(a - 1)) / (n + 2)


def binomial_impact(prior, n, x, digits):
    return sr.prior_impact(
        f"binomial({n}, theta)", x, prior if isinstance(prior, str) else f"beta{prior}", digits=digits
    )


def normal_impact(n, mean, digits):
    return sr.prior_impact("normal(theta, 2)", mean, "normal(0, 1)", weights=n, digits=digits)


@pytest.mark.parametrize(
    ("prior", "figures"),
    [
        ((2, 3), "0.00363636363636 0.0056698877321 0.0106164180573 0.0945454545455"),
        ("haldane", "0.0136363636364 0.0136449446332 0.0144161224365 0.0230984818158"),
        ("jeffreys", "0.00649350649351 0.00649821924316 0.00690446360426 0.0111369931294"),
        ("normal", "0.371428571429 0.371432011219 0.378567119928 0.542023466327"),
    ],
)
def test_worked_figures(prior, figures):
    if prior == "normal":
        impact, closed = normal_impact(10, "1.3", 12), sum(normal_form(10, "1.3"))
    else:
        impact, closed = binomial_impact(prior, 20, 7, 12), binomial_form(prior, 20, 7)
    for got, want in zip(
        (impact.lower, impact.distance, score_bound(impact), closed), figures.split(), strict=True
    ):
        assert_digits(
            got, mp.mpf(want) * (1 + mp.mpf(10) ** -30 * (1 if mp.mpf(str(got)) > mp.mpf(want) else -1)), 12
        )


def assert_ordered(impact, closed):
    """Rounding may cost each number a unit of its fourth digit."""
    chain = [float(x) for x in (impact.lower, impact.distance, score_bound(impact), closed)]
    assert all(low <= high * 1.002 for low, high in pairwise(chain)), chain


@pytest.mark.parametrize("prior", [(2, 3), (0.5, 4), (1, 3), "haldane", "jeffreys"])
def test_binomial_closed_forms_dominate(prior):
    for n in (3, 20, 400):
        for x in sorted({0, 1, n // 2, n - 1, n} - ({0, n} if prior == "haldane" else set())):
            assert_ordered(binomial_impact(prior, n, x, 4), binomial_form(prior, n, x))


def test_the_normal_closed_form_dominates():
    for n in (1, 10, 1000):
        for mean in ("0", "0.05", "1.3", "-40"):
            assert_ordered(normal_impact(n, mean, 4), sum(normal_form(n, mean)))


@pytest.mark.parametrize(
    ("prior", "share", "rate"),
    [
        ((2, 3), 0.1, 1),
        ((1, 3), 0, 2),
        ("haldane", 0.5, 1.5),
        ("jeffreys", 0.5, 1.5),
        ("normal", 0, 1.5),
        ("normal", 1, 1),
    ],
)
def test_the_bound_and_the_closed_form_fall_at_the_stated_rate(prior, share, rate):
    def both(n):
        if prior == "normal":
            return float(score_bound(normal_impact(n, share, 4))), float(sum(normal_form(n, share)))
        x = int(share * n)
        return float(score_bound(binomial_impact(prior, n, x, 4))), float(binomial_form(prior, n, x))

    assert np.log10(np.divide(both(1000), both(10_000))) == pytest.approx([rate, rate], abs=0.03)


def test_a_prior_that_changes_nothing():
    for impact in (
        binomial_impact((1, 1), 20, 7, 12),
        sr.prior_impact("cauchy(theta, 1)", [1, 2, 5], "jeffreys"),
    ):
        assert (impact.lower, impact.distance, impact.upper) == (0, 0, 0)


def test_a_monotone_prior_moves_the_posterior_by_the_shift_of_its_mean():
    data = [round(x, 1) for x in np.random.default_rng(4).logistic(size=12).tolist()]

    def mean(tilt):
        # The trapezoid rule converges geometrically for a function that is analytic in a strip.
        grid = [mp.mpf(k) / 8 for k in range(-80, 81)]
        weights = [
            mp.exp(tilt * t) / mp.fprod(mp.cosh((mp.mpf(str(x)) - t) / 2) for x in data) ** 2 for t in grid
        ]
        return mp.fdot(weights, grid) / mp.fsum(weights)

    impact, want = sr.prior_impact("logistic(theta)", data, "exp(theta/50)"), mean(mp.mpf(1) / 50) - mean(0)
    for got in (impact.lower, impact.distance, score_bound(impact)):
        assert_digits(got, want, 12)


def test_several_priors_the_share_and_the_kakutani_bound():
    first, second = sr.prior_impact(
        "poisson(theta)", [0, 1, 2], ["jeffreys", "1/theta"], weights=[5, 3, 1], digits=8
    )
    assert_digits(first.distance, mp.mpf(1) / 18, 8)
    assert_digits(second.distance, mp.mpf(1) / 9, 8)
    assert first.share == pytest.approx(0.5 / 5.5**0.5)
    found = sr.prior_impact("poisson(theta)", 5, "jeffreys", metric="hellinger")
    assert_digits(found.distance, mp.sqrt(1 - mp.gamma(5.75) / mp.sqrt(mp.gamma(6) * mp.gamma(5.5))), 12)
    assert found.best("upper").method == "poincare"
    assert found.distance < found.upper < Fraction(11, 10) * Fraction(str(found.distance))
    assert found.share is None


def test_only_the_baseline_is_improper():
    with pytest.raises(sr.InputError, match=r"prior flat is improper.*only the baseline.*baseline="):
        sr.prior_impact("exponential(scale=theta)", 2, "inverse_gamma(3, 1)")
    impact = sr.prior_impact("exponential(scale=theta)", 2, "inverse_gamma(3, 1)", "inverse_gamma(3, 4)")
    assert_digits(impact.distance, 1, 12)


def test_a_baseline_without_a_mean():
    impact = sr.prior_impact("cauchy(theta, 1)", 0, "normal", digits=4)
    assert str(impact.distance) == str(impact.upper) == "inf"


@pytest.fixture
def counts(tmp_path):
    (file := tmp_path / "counts.csv").write_text("events,times\n0,5\n1,3\n2,1\n")
    return ["prior", "poisson(mu=theta)", "--data", file, "--weights", "times"]


def test_json(counts):
    found = json.loads(run(*counts, "--prior", "jeffreys", "--prior", "gamma(2, rate=1)", "--json").stdout)
    assert (found["p"], found["q"], found["digits"]) == (
        "gamma(shape=6, rate=9)",
        "gamma(shape=5.5, rate=9)",
        12,
    )
    assert [result["q"] for result in found["results"]] == [found["q"], "gamma(shape=7, scale=0.1)"]
    assert found["results"][0]["distance"] == "0.0555555555556"
    assert found["results"][0].keys() >= {"metric", "lower", "upper", "bounds", "sd", "share"}


def test_tables_and_the_plot(counts, tmp_path):
    options = "--prior", "jeffreys", "--metric", "tv", "--metric", "wasserstein", "--digits", 4, "--all"
    shown = run(*counts, *options, "--plot", tmp_path / "impact.svg").stdout
    assert "21.3%" in shown
    assert "tv, p = baseline, q = jeffreys" in shown
    assert "flat (baseline)" in (tmp_path / "impact.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--data", "0", "--prior", "1/theta"], "improper"),
        (["--data", "1,-2", "--prior", "flat"], "Observation 2 is -2"),
        (["--data", "missing.csv", "--prior", "flat"], "Cannot read"),
        (["--data", "1,2", "--column", "x", "--prior", "flat"], "only when the data is a table"),
        (["--prior", "flat"], "either --data"),
        (["--data", "1", "--prior", "flat", "--truth", "1"], "go with --prefixes"),
        (["--simulate", "10", "--prior", "flat"], "truth"),
    ],
)
def test_bad_input_on_the_command_line(arguments, message):
    result = run("prior", "poisson(theta)", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_file_as_the_prior(tmp_path):
    (file := tmp_path / "draws.csv").write_text("p\n0.25\n0.75\n")
    found = run(
        "prior",
        "bernoulli(p)",
        "--data",
        "1",
        "--baseline",
        f"@{file}",
        "--prior",
        "finite([0.75])",
        "--json",
    )
    assert_digits(json.loads(found.stdout)["results"][0]["distance"], 0.125, 12)


def test_the_command_line_shows_and_checks_the_spec_of_a_posterior():
    shown = json.loads(run("show", "posterior(cauchy(t), [1, 2, 3], prior=exponential)", "--json").stdout)
    assert shown["support"] == "(0, inf)"
    assert run("check", "posterior").exit_code == 0
