"""What must hold between distances, whatever the laws."""

import pytest

import steinreg as sr
from random_laws import CONTINUOUS, DISCRETE, RandomLaws

# Each number is within one unit of its twelfth digit.
SLACK = 1 + 4e-11
SYMMETRIC = ("tv", "kolmogorov", "wasserstein", "hellinger")


def distances(p, q, metrics=sr.METRICS):
    return {metric: float(sr.distance(p, q, metric)) for metric in metrics}


@pytest.mark.parametrize("seed", range(30))
def test_symmetry_and_the_inequalities_between_metrics(seed):
    p, q = RandomLaws(seed).pair()
    d = distances(p, q)
    for metric, backwards in distances(q, p, SYMMETRIC).items():
        assert backwards == pytest.approx(d[metric], rel=SLACK - 1, abs=0)
    squared = d["hellinger"] ** 2
    assert d["kolmogorov"] <= d["tv"] * SLACK
    assert squared <= d["tv"] * SLACK
    assert d["tv"] <= d["hellinger"] * (2 - squared) ** 0.5 * SLACK
    assert 2 * d["tv"] ** 2 <= d["kl"] * SLACK


@pytest.mark.parametrize("seed", range(16))
def test_the_triangle_inequality(seed):
    laws = RandomLaws(100 + seed)
    p, q, r = (laws.spec(CONTINUOUS if seed % 2 else DISCRETE) for _ in range(3))
    sides = [distances(*pair, SYMMETRIC) for pair in ((p, q), (q, r), (p, r))]
    for metric in SYMMETRIC:
        short, middle, long = sorted(side[metric] for side in sides)
        assert long <= (short + middle) * SLACK
