import json
import random

import numpy as np
import pytest
from scipy import stats

import steinreg as sr
from helpers import assert_digits, mp, run

METHODS = {"tv": "sum-kernel", "kolmogorov": "berry-esseen", "wasserstein": "zero-bias"}


def results(p, q, digits=12):
    found = sr.compare_each(p, q, METHODS, digits=digits, methods={*METHODS.values(), "mismatch"})
    return {result.metric: result for result in found}


def upper(result):
    (bound,) = (bound for bound in result.bounds if bound.side == "upper")
    assert bound.method == METHODS[result.metric]
    return bound


def on_a_grid(law, normal):
    x = np.union1d(np.linspace(-30, 60, 901), np.linspace(-3, 9, 6001) + 1e-9)
    gap = abs(law.cdf(x) - normal.cdf(x))
    tv = np.trapezoid(abs(law.pdf(x) - normal.pdf(x)), x) / 2
    return {"tv": tv, "kolmogorov": gap.max(), "wasserstein": np.trapezoid(gap, x)}


@pytest.mark.parametrize("n, digits", [(3 * 10**6, 12), (12, 16)])
def test_uniforms_by_hand(n, digits):
    found = results(f"sum_of(uniform(-1, 1), n={n})", f"normal(0, sqrt({n}/3))", digits)
    wanted = {
        "tv": 1 / mp.sqrt(5 * n),
        "kolmogorov": mp.mpf("0.14") * mp.sqrt(mp.mpf(27) / n),
        "wasserstein": 0.25,
    }
    for metric, value in wanted.items():
        assert_digits(found[metric].upper, value, digits - 1)
        assert found[metric].upper.mpf >= value
        assert found[metric].distance is None and "out of reach" in found[metric].reason


def test_exponentials_by_hand():
    found = results("sum_of(exponential(scale=3), n=16)", "normal(48, 12)")
    for metric, value in {
        "tv": 0.25,
        "kolmogorov": mp.mpf("0.14") * (12 / mp.e - 2),
        "wasserstein": 6,
    }.items():
        assert_digits(found[metric].upper, value, 11)


def test_unlike_terms_by_hand():
    found = results(
        "sum_of([uniform(-3, 3), affine(exponential, shift=2, scale=-2), normal(0, 3)])", "normal(0, 4)"
    )
    assert_digits(found["tv"].upper, mp.sqrt(mp.mpf(81) / 45 + 16) / 16, 11)
    assert_digits(
        found["kolmogorov"].upper, 0.56 * (6.75 + 8 * (12 / mp.e - 2) + 54 * mp.sqrt(2 / mp.pi)) / 64, 11
    )
    assert_digits(found["wasserstein"].upper, 2 * (3 * mp.mpf(3) / 8 + 4 * 2) / 16, 11)


@pytest.mark.parametrize("n", [1, 2, 5])
@pytest.mark.parametrize("shift, stretch", [(0, 1), (0.5, 2)])
def test_bounds_hold_for_uniforms_and_exponentials(n, shift, stretch):
    cases = [("uniform", stats.irwinhall(n), n / 2, 12), ("exponential", stats.gamma(n), n, 1)]
    for term, law, mean, divisor in cases:
        true = on_a_grid(law, stats.norm(mean + shift, stretch * (n / divisor) ** 0.5))
        found = results(f"sum_of({term}, n={n})", f"normal({mean + shift}, {stretch}*sqrt({n}/{divisor}))")
        for metric, result in found.items():
            assert float(result.lower) - 1e-3 <= true[metric] <= float(result.upper)
            assert result.distance is None or float(result.distance) == pytest.approx(true[metric], abs=1e-3)


@pytest.mark.parametrize("seed", range(6))
def test_the_mismatch_is_the_distance_between_the_two_normals(seed):
    rng = random.Random(seed)
    target = f"normal({rng.choice([0, 1e-9, -0.7, 40])}, {rng.choice([2, 2.000000001, 0.01, 3])})"
    for metric, result in results("sum_of(normal, n=4)", target).items():
        if metric != "kolmogorov":
            assert result.lower <= result.distance <= result.upper
            assert result.upper.mpf - result.lower.mpf <= 2.1e-11 * result.distance.mpf
    own, other = (
        results("sum_of(uniform(-1, 1), n=12)", q)["kolmogorov"].upper.mpf for q in ("normal(0, 2)", target)
    )
    assert abs(other - own - sr.distance("normal(0, 2)", target, "kolmogorov").mpf) < 2e-11


def test_lattice_terms():
    signs = results("sum_of(finite([-1, 1]), n=25)", "normal(0, 5)")
    assert_digits(signs["wasserstein"].upper, 1, 11)
    assert_digits(signs["kolmogorov"].upper, "0.112", 11)
    assert "no density" in upper(signs["tv"]).reason
    # On {−1, 0, 1} the zero-bias law is uniform, at a distance of 5/18.
    steps = results("sum_of(discrete_uniform(-1, 1), n=6)", "normal(0, 2)")
    assert_digits(steps["wasserstein"].upper, mp.mpf(5) / 9, 11)
    assert_digits(
        results("sum_of(finite([-1, 0, 1]), n=6)", "normal(0, 2)")["wasserstein"].upper, mp.mpf(5) / 9, 11
    )
    for result in (*signs.values(), *steps.values()):
        assert result.lower <= result.distance <= result.upper


def zero_bias_distance(values, masses):
    mean = masses @ values
    centred, x = values - mean, np.linspace(values.min(), values.max(), 20_001)[:, None] - mean
    biased = (centred * (centred - x) * (centred <= x)) @ masses / (masses @ centred**2)
    return np.trapezoid(abs(biased - (centred <= x) @ masses), x[:, 0])


@pytest.mark.parametrize(
    "term, law", [("poisson(3)", stats.poisson(3)), ("binomial(30, 0.2)", stats.binom(30, 0.2))]
)
def test_a_lattice_term_against_quadrature(term, law):
    found = results(f"sum_of({term}, n=2)", f"normal({2 * law.mean():.9g}, sqrt({2 * law.var():.9g}))")
    wanted = 2 * zero_bias_distance(np.arange(31), law.pmf(np.arange(31)))
    assert float(found["wasserstein"].upper) == pytest.approx(wanted, rel=2e-3)


def test_a_sample_as_the_term():
    sample = np.random.default_rng(0).exponential(size=300)
    centred, area = sample - sample.mean(), zero_bias_distance(sample, np.full(300, 1 / 300))
    standardised = sr.distribution(
        "affine", sr.distribution("sum_of", sample, n=100), shift=-100 * sample.mean()
    )
    found = results(standardised, sr.distribution("normal", 0, 10 * sample.std()))
    assert float(found["wasserstein"].upper) == pytest.approx(2 * area, rel=1e-3)
    third = (abs(centred) ** 3).mean() / sample.std() ** 3
    assert float(found["kolmogorov"].upper) == pytest.approx(0.056 * third, rel=1e-9)


def test_a_standardised_sum_on_either_side():
    standardised = "affine(sum_of(uniform(0, 2), n=300), shift=-30, scale=0.1)"
    for pair, target in (((standardised, "normal"), "q"), (("normal", standardised), "p")):
        bound = upper(results(*pair)["wasserstein"])
        assert bound.target == target
        assert_digits(bound.value, "0.025", 11)


@pytest.mark.parametrize(
    "term, reasons",
    [
        ("student_t(2)", ["variance"] * 3),
        ("student_t(3)", ["third moment"] * 3),
        ("student_t(4)", ["fourth moment", None, None]),
        ("mixture([uniform(0, 1), uniform(2, 3)])", ["gaps", None, None]),
    ],
)
def test_a_missing_hypothesis_is_named(term, reasons):
    for result, reason in zip(
        results(f"sum_of([{term}, uniform], n=9)", "normal").values(), reasons, strict=True
    ):
        bound = upper(result)
        assert bound.value > 0 if reason is None else bound.value is None and reason in bound.reason


def test_other_pairs_do_not_list_these_bounds():
    for pair in (("normal", "laplace"), ("sum_of(uniform, n=2)", "laplace")):
        assert not any(result.bounds for result in results(*pair).values())


def test_command_line():
    output = run(
        "compare", "sum_of(uniform(-1, 1), n=3000000)", "normal(0, 1000)", "--metric", "tv", "--json"
    )
    (result,) = json.loads(output.output)["results"]
    assert (output.exit_code, result["distance"]) == (0, None)
    assert_digits(result["upper"], 1 / mp.sqrt(15 * 10**6), 12)
