import json

import numpy as np
import pytest
from scipy import stats

import steinreg as sr
from helpers import assert_digits, mp, run

SHIFTED = "normal", "normal(m, 1)"


def shift_at(tv):
    return mp.sqrt(8) * mp.erfinv(mp.mpf(tv))


@pytest.mark.parametrize("digits", [1, 3, 12, 40])
def test_a_real_answer_has_its_digits_and_meets_the_tolerance(digits):
    found = sr.solve("normal", "normal(1/x, 1)", tolerance="0.001", digits=digits)
    assert_digits(found.value, 1 / shift_at("0.001"), digits)
    assert mp.mpf(str(found.value)) >= 1 / shift_at("0.001")
    assert (found.monotone, found.notes, found.by) == (True, (), "distance")


def test_student_within_a_thousandth_of_the_normal():
    def tv(df):
        def log_ratio(x):
            log_scale = mp.loggamma((df + 1) / 2) - mp.loggamma(df / 2) - mp.log(df / 2) / 2
            return log_scale - (df + 1) / 2 * mp.log1p(x * x / df) + x * x / 2

        x = mp.findroot(log_ratio, 1.55)
        return mp.betainc(df / 2, 0.5, 0, df / (df + x * x), regularized=True) - 2 * mp.ncdf(-x)

    found = json.loads(run("solve", "normal", "student_t(df)", "--tolerance", "0.001", "--json").stdout)
    df = mp.mpf(found["value"])
    assert tv(df) <= mp.mpf("0.001") < tv(df - mp.mpf("1e-9"))
    assert sr.solve("normal", "student_t(df)", tolerance=0.001, whole=True).value == mp.ceil(df)


def test_by_a_bound_that_meets_the_tolerance_exactly():
    """The textbook kernel bound for Student is 4/(df − 2)."""
    assert sr.solve("normal", "student_t(df)", tolerance=0.01, by="kernel-classical", whole=True).value == 402


def test_the_best_bound_needs_more_than_the_distance():
    rare = "binomial(n, 3/n)", "poisson(3)"
    true, bounded = (sr.solve(*rare, tolerance=0.01, by=by).value for by in ("distance", "upper"))
    uppers = [sr.compare(f"binomial({n}, 3/{n})", "poisson(3)").upper for n in (bounded - 1, bounded)]
    assert true < bounded
    assert uppers[0] > 0.01 >= uppers[1]


@pytest.mark.parametrize(("chance", "tolerance"), [(0.3, 0.0865), (0.1, 0.0257), (0.05, 0.0124)])
def test_a_zigzag_against_every_smaller_value(chance, tolerance):
    def tv(n):
        k = np.arange(n + 1)
        return np.maximum(stats.binom.pmf(k, n, chance) - stats.poisson.pmf(k, n * chance), 0).sum()

    found = sr.solve(f"binomial(n, {chance})", f"poisson({chance}*n)", tolerance=tolerance, low=8, high=300)
    assert found.value == next(n for n in range(8, 300) if tv(n) <= tolerance)
    assert not found.monotone
    assert "not monotone" in str(found)


def test_a_dip_between_the_points_of_the_scan():
    found = sr.solve("normal(0.123, 1)", "normal(m, 1)", tolerance=1e-6, low=-5, high=5)
    assert_digits(found.value, mp.mpf("0.123") - shift_at("1e-6"), 12)
    assert not found.monotone
    assert "exceeds the tolerance again" in found.notes[-1]


@pytest.mark.parametrize("tolerance", ["0.01", "1e-40"])
def test_the_greatest_value(tolerance):
    found = sr.solve(*SHIFTED, tolerance=tolerance, high=1, greatest=True)
    assert_digits(found.value, shift_at(tolerance), 12)
    assert mp.mpf(str(found.value)) <= shift_at(tolerance)


@pytest.mark.parametrize(("tolerance", "least"), [(1, "0"), (0.75, "0.250000000000"), (3, "-2.00000000000")])
def test_an_answer_that_is_a_short_decimal(tolerance, least):
    found = sr.solve("normal(1, 1)", "normal(m, 1)", "wasserstein", tolerance=tolerance, low=-7, high=1)
    assert str(found.value) == least


def test_an_answer_at_the_edge_of_what_is_valid():
    assert sr.solve("binomial(n, 7/n)", "poisson(7)", tolerance=0.99).value == 7
    assert "already" in sr.solve(*SHIFTED, tolerance=0.5).notes[0]


def test_a_huge_whole_answer():
    found = sr.solve("bernoulli(0)", "bernoulli(1/n)", tolerance="1/(10**25 + 0.5)", whole=True)
    assert found.value == 10**25 + 1


def test_no_solution():
    result = run("solve", "normal(0, s)", "laplace", "--tolerance", "0.01")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "No solution for s" in result.stderr
    assert "not monotone" in result.stderr


def test_a_distance_that_levels_off_ends_the_scan():
    with pytest.raises(sr.ComputationError, match="No solution for n from 1 to 100000:"):
        sr.solve("binomial(n, 0.1)", "poisson(n/10)", tolerance=0.001)


def test_where_only_bounds_are_within_reach():
    """For uniform terms Var τ = 1/45, so the kernel bound on tv is 1/√(5n); Berry–Esseen's is 0.42·√(3/n)."""
    laws = "sum_of(uniform(-1, 1), n=n)", "normal(0, sqrt(n/3))"
    found = sr.solve(*laws, tolerance=0.01)
    assert (found.value, found.by, found.reached) == (2000, "upper", 0.01)
    assert sr.solve(*laws, "kolmogorov", tolerance=1e-5, by="berry-esseen").value == 5292000000
    with pytest.raises(sr.ComputationError, match="out of reach"):
        sr.solve(*laws, tolerance=0.01, by="distance")
    swept = sr.sweep(*laws, n="1e3..1e6:4:log")
    assert [(row.comparison.distance, row.failed) for row in swept.rows] == [(None, False)] * 4
    assert (str(swept.rate("upper")), swept.rate()) == ("0.447·n^-0.50", None)
    assert run("sweep", *laws, "n=1000").exit_code == 0


@pytest.mark.parametrize(
    ("laws", "options", "message"),
    [
        (("normal(a, b)", "cauchy"), {}, "Only one parameter"),
        (SHIFTED, {"tolerance": 0}, "tolerance must be"),
        (SHIFTED, {"by": "pinsker"}, "Unknown tv quantity"),
        (SHIFTED, {"low": 2, "high": 1}, "no number from 2"),
        (SHIFTED, {"low": 1.2, "high": 1.8, "whole": True}, "no whole number"),
        (SHIFTED, {"greatest": True}, "high end"),
        (("bernoulli(p)", "bernoulli(0.5)"), {"low": 2, "high": 3}, "p must be"),
    ],
)
def test_bad_input(laws, options, message):
    with pytest.raises(sr.InputError, match=message):
        sr.solve(*laws, **{"tolerance": 0.1, **options})
