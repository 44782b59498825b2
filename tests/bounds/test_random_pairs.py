"""No bound falls on the wrong side. For more: PYTHONPATH=tests python tests/bounds/test_random_pairs.py 500"""

import sys
from decimal import Decimal

import pytest

import steinreg as sr
from random_laws import CONTINUOUS, DISCRETE, RandomLaws

HEAVY = {
    "student_t": "student_t(0.5 + {mild}, {at}, {width})",
    "pareto": "pareto(0.5 + {mild}, {width})",
    **{name: CONTINUOUS[name] for name in ("cauchy", "lognormal", "inverse_gamma", "f")},
}
SHAPES = ("truncated", "mixed", "gapped", "heavy", "nearby", "stepped")


def cut(laws, spec, *ends):
    """The law cut at quantiles: `ends` are names, each with a range of levels."""
    d = sr.distribution(spec)
    places = (f"{end}={d.quantile(round(laws.random.uniform(*levels), 3), digits=3)}" for end, levels in ends)
    return f"truncate({spec}, {', '.join(places)})"


def random_pair(seed):
    laws, shape = RandomLaws(seed, 0.4), SHAPES[seed % len(SHAPES)]
    kind = laws.random.choice([CONTINUOUS, DISCRETE])
    base, stranger = laws.spec(kind, 0), laws.spec(kind, 0)
    low, high = ("low", (0.01, 0.4)), ("high", (0.6, 0.99))
    if shape == "truncated":
        return cut(laws, base, *laws.random.choice([[low], [high], [low, high]])), laws.random.choice(
            [base, stranger]
        )
    if shape == "mixed":
        return f"mixture([{base}, {stranger}], weights=[1, {laws.random.choice([1, 0.1, 1e-4])}])", base
    if shape == "gapped":
        return f"mixture([{cut(laws, base, ('high', low[1]))}, {cut(laws, base, ('low', high[1]))}])", base
    if shape == "heavy":
        return laws.spec(HEAVY, 0), laws.spec(laws.random.choice([HEAVY, CONTINUOUS]), 0)
    if shape == "nearby":
        return laws.near_pair(kind)
    return laws.spec(DISCRETE, 0), laws.spec(CONTINUOUS, 0)


def faults(p, q, digits=12):
    slack = Decimal(10) ** (1 - digits)
    for result in sr.compare_each(p, q, sr.METRICS, digits=digits):
        true = result.distance.decimal
        for b in result.bounds:
            if b.value is None:
                wrong = b.reason.startswith(("not computed", "the method failed"))
            else:
                wrong = b.value < true * (1 - slack) if b.side == "upper" else b.value > true * (1 + slack)
            if wrong:
                yield result.metric, result.distance, b


@pytest.mark.parametrize("seed", range(17))
def test_every_bound_is_on_its_side(seed):
    assert list(faults(*random_pair(seed), digits=6)) == []


if __name__ == "__main__":
    for seed in range(int(sys.argv[1])):
        pair = random_pair(seed)
        for fault in faults(*pair):
            print(seed, *pair, *fault, flush=True)
