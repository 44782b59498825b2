"""The quick form of differential.py, which says how to run the long one."""

import pytest

import steinreg as sr
from differential import ROUTES, case, contradictions

FOUND_BY_THE_LONG_FORM = [
    ("logarithmic(0.0099)", "yule_simon(0.019)", "kl"),
    ("discrete_uniform(4, 169)", "skellam(17.2, 71)", "kl"),
    ("yule_simon(8.57)", "skellam(2.75, 3.99)", "wasserstein"),
]


@pytest.mark.parametrize(("p", "q", "metric"), [*map(case, range(56)), *FOUND_BY_THE_LONG_FORM])
def test_floats_multiprecision_and_proof_agree(p, q, metric):
    values = {route: sr.distance(p, q, metric, **options) for route, options in ROUTES.items()}
    assert contradictions(values) == []


def test_a_wrong_last_digit_is_noticed():
    proof = sr.Value("0.5", ("0.49999999999999999", "0.50000000000000001"))
    assert not contradictions({"floats": sr.Value("0.500000000001"), "proof": proof})
    assert contradictions({"floats": sr.Value("0.500000000002"), "proof": proof})
    assert contradictions({"floats": sr.Value("inf"), "proof": proof})
