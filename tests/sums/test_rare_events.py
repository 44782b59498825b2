import itertools
import json
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

import steinreg as sr
from helpers import assert_digits, mp, run


def real(fraction):
    return mp.mpf(fraction.numerator) / fraction.denominator


def bound(result, method):
    return next(bound for bound in result.bounds if bound.method == method)


def to_poisson(masses, mean):
    poisson = {k: mp.exp(-mean) * mean**k / mp.factorial(k) for k in masses}
    return mp.fsum(max(real(mass) - poisson[k], 0) for k, mass in masses.items())


@pytest.mark.parametrize("seed", range(6))
def test_against_enumerated_dependent_events(seed):
    """Each event is that a few of some independent coins all show heads."""
    rng = random.Random(seed)
    coins = [Fraction(rng.randint(1, 4), 11) for _ in range(8)]
    events = [set(rng.sample(range(8), rng.randint(1, 3))) for _ in range(7)]
    masses = Counter()
    for heads in itertools.product([0, 1], repeat=8):
        chance = np.prod([p if head else 1 - p for p, head in zip(coins, heads, strict=True)])
        masses[sum(all(heads[i] for i in event) for event in events)] += chance
    joint = [[np.prod([coins[i] for i in a | b]) for b in events] for a in events]
    p = [joint[i][i] for i in range(7)]
    near = [[j for j, b in enumerate(events) if a & b] for a in events]
    mean = real(sum(p))
    sums = sum(p[i] * p[j] + (i != j) * joint[i][j] for i in range(7) for j in near[i])

    result = sr.poisson_approximation(p, near, joint, digits=30)
    assert_digits(result.upper, -mp.expm1(-mean) / mean * real(sums), 30)
    assert result.distance is None and to_poisson(masses, mean) <= result.upper.mpf
    touching = np.array([[bool(a & b) for b in events] for a in events])
    for pattern in (touching, touching.astype(int).tolist(), sparse.coo_array(touching)):
        rounded = sr.poisson_approximation(
            np.array(p, float), pattern, sparse.csr_array(np.array(joint, float))
        )
        assert_digits(rounded.upper, result.upper.mpf, 12)


def test_independent_events_have_their_true_distance():
    p = [Fraction(k, 100) for k in (1, 7, 7, 12, 30, 100, 0)]
    masses = {0: Fraction(1)}
    for x in p:
        masses = {k: masses.get(k, 0) * (1 - x) + masses.get(k - 1, 0) * x for k in range(len(masses) + 1)}
    mean, squares = real(sum(p)), real(sum(x * x for x in p))
    terms = sr.distribution("sum_of", [sr.distribution("bernoulli", x) for x in p])
    for result in (sr.poisson_approximation(np.array(p, float)), sr.compare(terms, "poisson(1.57)")):
        assert_digits(result.distance, to_poisson(masses, mean), 12)
        assert_digits(bound(result, "chen-stein").value, -mp.expm1(-mean) / mean * squares, 12)
        assert_digits(bound(result, "barbour-hall").value, squares / mean / 32, 12)
        assert result.lower <= result.distance <= result.upper


@pytest.mark.parametrize("mean", [0.2, 3.2, 3.5, 9])
def test_counts_against_any_poisson(mean):
    spec = "sum_of([binomial(10, 0.02), poisson(1), negative_binomial(2, 0.9)], n=2)"
    (result,) = sr.compare_each(spec, f"poisson({mean})", ["tv"], methods={"chen-stein"})
    own = 2 * (1.2 + mp.mpf(2) / 9)
    discrepancy = 2 * (10 * mp.mpf("0.02") ** 2 + mp.mpf(2) / 81)
    assert_digits(
        result.upper, -mp.expm1(-mean) / mean * discrepancy + abs(own - mean) * min(1, mean**-0.5), 11
    )
    assert result.distance <= result.upper


def test_many_events_in_a_band():
    n, p = 100_000, Fraction(1, 2**17)
    band = sparse.diags_array([1.0] * 5, offsets=range(-2, 3), shape=(n, n))
    result = sr.poisson_approximation(np.full(n, float(p)), band, 1e-7, digits=20)
    pairs, mean = 4 * n - 6, real(n * p)
    assert_digits(
        result.upper, -mp.expm1(-mean) / mean * ((n + pairs) * real(p) ** 2 + pairs / mp.mpf(10**7)), 20
    )


def test_many_independent_events_have_bounds_only():
    p = np.random.default_rng(0).random(20_000) / 1000
    result = sr.poisson_approximation(p)
    assert result.distance is None and "out of reach" in result.reason
    assert float(result.upper) == pytest.approx(-np.expm1(-p.sum()) / p.sum() * (p @ p), rel=1e-11)


def test_events_that_never_happen():
    assert sr.poisson_approximation([0, 0]).upper == 0
    assert sr.poisson_approximation([0, 0], [[0, 1], [0, 1]], 0).upper == 0


def test_command_line():
    spec = "event_count([0.1, 0.1, 0.1], neighbourhoods=[[0, 1], [0, 1, 2], [1, 2]], joint=0.02)"
    printed = json.loads(run("compare", spec, "poisson(0.3)", "--metric", "tv", "--json").output)
    assert_digits(printed["results"][0]["upper"], -mp.expm1(mp.mpf("-0.3")) / 2, 12)
    assert sr.distribution(printed["p"]) == sr.distribution(spec)
    assert sr.distribution(spec).variance() == 0.31


ALL = np.ones((3, 3), bool)


@pytest.mark.parametrize(
    "arguments, message",
    [
        (([],), "list of numbers"),
        ((0.5,), "list of numbers"),
        (([0.1, 1.5],), "item 1 is 1.5"),
        (([0.1, np.nan],), "nan"),
        (([0.1] * 3, ALL), "both neighbourhoods and joint"),
        (([0.1] * 3, [[0], [1]], 0), "3 probabilities but 2 neighbourhoods"),
        (([0.1] * 3, sparse.eye_array(4), 0), r"shape \(4, 4\)"),
        (([0.1] * 3, [[0], [1], [2, 3]], 0), "Neighbourhood 2 names event 3"),
        (([0.1] * 3, [[0], [0.5], [2]], 0), "whole numbers"),
        (([0.1] * 3, [0, 1, 2], 0), "whole numbers"),
        (([0.1] * 3, ALL, 0.2), "more than one of them has"),
        (([0.9] * 3, ALL, 0.5), "must overlap more"),
        (([0.1] * 3, ALL, np.full((3, 3), np.nan)), "not a probability"),
        (([0.1] * 3, ALL, np.zeros((2, 2))), "joint has the shape"),
        (([0.1] * 3, ALL, np.triu(np.full((3, 3), 0.05))), "another is given"),
        (([0.1] * 3, [[0, 1], [1], [2]], 0.05), "0 is not in the neighbourhood of 1"),
        (([0.1] * 3, [[0], [1], [2]], np.full((3, 3), 0.05)), "1 is not in the neighbourhood of 0"),
    ],
)
def test_bad_events(arguments, message):
    with pytest.raises(sr.InputError, match=message):
        sr.poisson_approximation(*arguments)
