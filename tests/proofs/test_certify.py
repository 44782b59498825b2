import json
import math
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import attrs
import numpy as np
import pytest
from flint import ctx

import steinreg as sr
from helpers import assert_digits, mp, reference, run

FROM_SIGNS = ("tv", "kolmogorov", "wasserstein")
REFERENCE = [
    case for case in reference("distances") if case["kind"] in ("everyday", "near", "support", "mixed")
]


def assert_proved(p, q, metric, want, digits=30, slack=1e-39):
    value, want = sr.distance(p, q, metric, digits=digits, certify=True), mp.mpf(want)
    low, high = map(mp.mpf, value.interval)
    assert_digits(value, want, digits)
    if mp.isinf(want):
        assert low == high == want
    else:
        assert low <= want * (1 + mp.mpf(slack)) and want * (1 - mp.mpf(slack)) <= high
        assert high - low <= want * mp.mpf(10) ** -digits


def name(case):
    return f"{case['p'][:40]}|{case['q'][:40]}"


@pytest.mark.parametrize("case", REFERENCE, ids=name)
def test_reference_values(case):
    for metric in FROM_SIGNS:
        assert_proved(case["p"], case["q"], metric, case["values"][metric])


@pytest.mark.parametrize("case", REFERENCE[::3], ids=name)
def test_reference_integrals(case):
    for metric in ("hellinger", "kl"):
        assert_proved(case["p"], case["q"], metric, case["values"][metric], digits=12)


def standardised_binomial_gap():
    steps = [mp.mpf(sum(math.comb(30, j) for j in range(k))) / 2**30 for k in range(32)]
    normal = [mp.ncdf((k - 15) / mp.sqrt(7.5)) for k in range(31)]
    return max(abs(steps[k + side] - normal[k]) for k in range(31) for side in (0, 1))


CLOSED_FORMS = [
    ("truncate(normal, low=0)", "normal", "tv", 0.5),
    ("truncate(normal, low=0)", "normal", "kl", mp.log(2)),
    ("truncate(normal, low=40)", "truncate(normal, low=41)", "tv", 1 - mp.ncdf(-41) / mp.ncdf(-40)),
    ("truncate(cauchy, low=0, high=1)", "bernoulli(0)", "wasserstein", 2 * mp.log(2) / mp.pi),
    ("truncate(cauchy, low=0)", "normal", "wasserstein", "inf"),
    ("cauchy", "cauchy(1, 2)", "wasserstein", "inf"),
    ("student_t(2)", "normal", "kl", "inf"),
    ("affine(exponential, scale=-1)", "exponential", "wasserstein", 2),
    ("affine(poisson(3), shift=1, scale=-2)", "affine(poisson(4), shift=1, scale=-2)", "wasserstein", 2),
    ("affine(bernoulli(0.25), scale=-sqrt(2))", "affine(bernoulli(0.5), scale=-sqrt(2))", "tv", 0.25),
    ("affine(poisson(1), scale=2)", "bernoulli(0.5)", "tv", 1 - mp.exp(-1)),
    (
        "affine(binomial(30, 0.5), -15/sqrt(7.5), 1/sqrt(7.5))",
        "normal",
        "kolmogorov",
        standardised_binomial_gap(),
    ),
    ("mixture([normal, bernoulli(0.5)], weights=[3, 1])", "normal", "tv", 0.25),
    ("finite(values=[0, 0.5, 3], weights=[1, 2, 1])", "bernoulli(0.5)", "wasserstein", 0.75),
    ("triangular(0, sqrt(2), sqrt(2))", "uniform(0, sqrt(2))", "tv", 0.25),
    ("hyperbolic_secant", "hyperbolic_secant(loc=0.25)", "wasserstein", 0.25),
    ("logarithmic(0.5)", "bernoulli(1)", "wasserstein", 1 / mp.log(2) - 1),
    ("density(exp(-x**2/2))", "normal(1, 1)", "tv", mp.erf(1 / mp.sqrt(8))),
    ("zipf(3)", "zipf(4)", "tv", 1 / mp.zeta(4) - 1 / mp.zeta(3)),
    ("geometric(1e-9)", "geometric(2e-9)", "wasserstein", 5e8),
    ("beta(0.001, 1)", "beta(0.002, 1)", "kolmogorov", 0.25),
    ("poisson(3)", "poisson(4)", "kl", 3 * mp.log(0.75) + 1),
    ("poisson(1e5)", "poisson(100100)", "kl", 100 - 10**5 * mp.log(mp.mpf("1.001"))),
    ("zipf(2)", "zipf(3)", "hellinger", mp.sqrt(1 - mp.zeta(2.5) / mp.sqrt(mp.zeta(2) * mp.zeta(3)))),
    ("zipf(2)", "zipf(3)", "kl", mp.log(mp.zeta(3) / mp.zeta(2)) - mp.zeta(2, derivative=1) / mp.zeta(2)),
    ("zipf(2)", "geometric(0.5)", "kl", "inf"),
]


@pytest.mark.parametrize(("p", "q", "metric", "want"), CLOSED_FORMS, ids=lambda part: str(part)[:40])
def test_closed_forms(p, q, metric, want):
    assert_proved(p, q, metric, want, digits=20, slack=1e-70)


@attrs.frozen
class Unscaled(sr.Family):
    """The exponential law, with a density that leaves out its constant beside a true CDF."""

    name = "unscaled"
    normalised = False

    rate: sr.Number = sr.parameter(sr.POSITIVE)

    def support(self):
        return sr.interval(0)

    def log_density(self, x, m):
        return -self.rate * x

    def cdf(self, x, m):
        return -m.expm1(-self.rate * x)


def test_a_family_without_its_constant():
    assert_proved(Unscaled(2), "exponential", "tv", 0.25, digits=12)


def test_mass_beyond_a_table_is_not_taken_for_none():
    def mass(k):
        return mp.exp(-3) * mp.sqrt(0.5) ** k * mp.besseli(k, mp.sqrt(8))

    want = mp.fsum(-mp.log(3 * mass(k)) / 3 for k in (60, 61, 62))
    assert_proved("discrete_uniform(60, 62)", "skellam(1, 2)", "kl", want, digits=12)


def test_many_digits():
    wide = mp.clone()
    wide.dps = 320
    low, high = sr.distance("normal", "normal(1, 1)", digits=300, certify=True).interval
    assert low <= wide.erf(1 / wide.sqrt(8)) <= high < wide.mpf(low) + wide.mpf(10) ** -300


def test_exact_answers():
    for p, q, text in (("normal", "norm(0, 1)", "0"), ("poisson(3)", "normal", "1")):
        value = sr.distance(p, q, certify=True)
        assert (str(value), value.enclosure) == (text, (text, text))


def test_one_law_under_two_names_is_only_proved_to_be_small():
    value = sr.distance("chi_squared(2)", "exponential(scale=2)", digits=20, certify=True)
    assert str(value) == "0"
    assert 0 == value.interval[0] < value.interval[1] < 2e-20


def test_an_estimate_has_no_interval():
    assert sr.distance("normal", "laplace").interval is None
    assert "interval" not in sr.compare("normal", "laplace").as_dict()


@pytest.mark.parametrize(
    ("p", "q", "metric", "reason"),
    [
        ("cauchy", "cauchy(1, 1)", "wasserstein", "too heavy for a mean"),
        ("gumbel", "normal", "kl", "no bound by a power of x"),
        ("zero_bias(uniform(-1, 1))", "normal", "tv", "zero_bias has no formulas"),
        ("uniform(0, sqrt(8))", "uniform(1, 2*sqrt(2))", "tv", "nor proved equal"),
    ],
)
def test_refusals(p, q, metric, reason):
    with pytest.raises(sr.ComputationError, match=f"Not proved: .*{reason}"):
        sr.distance(p, q, metric, certify=True)


def test_arrays_are_refused():
    with pytest.raises(sr.InputError, match="one pair"):
        sr.distance("normal", sr.distribution("student_t", df=np.array([3, 4])), certify=True)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "flint", None)
    with pytest.raises(sr.InputError, match="pip install python-flint"):
        sr.distance("normal", "laplace", certify=True)


def test_threads_and_pickles():
    before = ctx.prec, ctx.cap
    digits = [10, 60, 25, 45]
    with ThreadPoolExecutor(4) as pool:
        values = pool.map(lambda n: sr.distance("normal", "normal(1, 1)", digits=n, certify=True), digits)
    for n, value in zip(digits, values, strict=True):
        low, high = pickle.loads(pickle.dumps(value)).interval
        assert low <= mp.erf(1 / mp.sqrt(8)) <= high < mp.mpf(low) + mp.mpf(10) ** -n
    assert (ctx.prec, ctx.cap) == before


@pytest.mark.parametrize("command", ["distance", "compare"])
def test_command_line(command):
    arguments = (command, "normal", "normal(1, 1)", "--metric", "tv", "--certify")
    low, high = json.loads(run(*arguments, "--json").stdout)["results"][0]["interval"]
    assert mp.mpf(low) <= mp.erf(1 / mp.sqrt(8)) <= mp.mpf(high)
    assert f"proved to lie in [{low}, {high}]" in " ".join(run(*arguments).stdout.split())


def test_the_command_fails_where_there_is_no_proof():
    result = run("distance", "cauchy", "cauchy(1, 1)", "--metric", "wasserstein", "--certify")
    assert result.exit_code == 1
    assert "Not proved" in result.stderr
