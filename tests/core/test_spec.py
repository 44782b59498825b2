import random
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import steinreg as sr
from helpers import assert_digits, mp


@pytest.mark.parametrize(
    "spec",
    [
        "Normal",
        "norm(0, 1)",
        "normal(sigma=1, mu=0)",
        " normal( 0 ,\n 2 - 1 ) ",
        "normal(−0, 1.0e0)",
        "NORM()",
    ],
)
def test_spellings_of_one_law(spec):
    assert sr.distribution(spec).parameters == {"mu": 0, "sigma": 1}


@pytest.mark.parametrize("p", [0.03, "0.03", "3/100", Fraction(3, 100), Decimal("0.03"), np.float32(0.03)])
def test_a_number_means_the_decimal_that_it_prints_as(p):
    assert sr.distribution("binomial", np.int64(100), p=p).parameters == {"n": 100, "p": Fraction(3, 100)}


def test_an_mpf_means_its_binary_value():
    assert sr.distribution("poisson", mpmath.mpf(0.1)).parameters["mu"] == Fraction(0.1)


def test_an_irrational_parameter_is_good_to_any_precision():
    assert_digits(sr.distribution("normal(sqrt(10) + pi*e - log(2))").mean(70), _irrational(), 70)


def _irrational():
    return mp.sqrt(10) + mp.pi * mp.e - mp.log(2)


@pytest.mark.parametrize(
    "spec",
    [
        "gamma(1/3, rate=7)",
        "normal(-sqrt(2), 2**-0.5)",
        "normal((-2)**3, 1e-400)",
        "binomial(n=n, p=3/n)",
        "mixture([normal, poisson(2)], weights=[1, 2])",
        "truncate(affine(t(3), shift=1, scale=-2), low=0)",
    ],
)
def test_str_parses_back(spec):
    law = sr.distribution(spec)
    assert sr.distribution(str(law)) == law


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("nromal", "normal"),
        ("normal(sgma=2)", "sigma"),
        ("normal(0, -1)", "> 0"),
        ("binomial(2.5, 0.1)", "whole number"),
        ("bernoulli(1.5)", r"\[0, 1\]"),
        ("exponential(2)", "rate= or scale="),
        ("gamma(3, 2)", "rate= or scale="),
        ("gamma(3, rate=1, scale=1)", "not both"),
        ("uniform(2, 1)", "high must be > low"),
        ("beta(2)", "needs b"),
        ("normal(0, 1, 2)", "at most 2"),
        ("normal(2^3)", r"\*\*"),
        ("normal(1/0)", "zero"),
        ("normal(nan)", "nan"),
        ("poisson(theta)", "'theta' is a free parameter"),
        ("normal(__import__('os').getpid())", "Expected a number"),
        ("normal(1if 1else 2)", "Cannot read"),
        ("", "empty"),
    ],
)
def test_a_bad_spec_says_how_to_mend_it(spec, message):
    with pytest.raises(sr.InputError, match=message):
        sr.distance(spec, "normal")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("normal(9**9**9)", "10,000"),
        ("normal(1e999999999)", "10,000"),
        ("normal(1e-10001)", "10,000"),
        ("normal(exp(exp(100)))", "10,000"),
        ("normal(" + "(" * 40 + "1" + ")" * 40 + ")", "32 deep"),
        ("normal(" + "1+" * 600_000 + "1)", "1 MB"),
        ("normal(" + "-" * 100_000 + "1)", "deep|operations"),
    ],
    ids=lambda text: text[:24],
)
def test_input_past_a_limit_is_refused(spec, message):
    with pytest.raises(sr.InputError, match=message):
        sr.distribution(spec)


@pytest.mark.parametrize("digits", [0, 1001, 2.5, "12", True])
def test_digits_are_checked(digits):
    with pytest.raises(sr.InputError, match="from 1 to 1000"):
        sr.distance("normal", "cauchy", digits=digits)


def fuzzed_specs(seed, count):
    draw, families = random.Random(seed), sr.default_registry().families
    examples = [example for family in families.values() for example in family.examples]
    numbers = [
        "0",
        "1",
        "-1",
        "2.5",
        "1e400",
        "1e-400",
        "inf",
        "-inf",
        "pi",
        "x",
        "n",
        "1j",
        "None",
        "True",
        "[]",
    ]
    marks = [
        *"()[],=+-*/.:'\\\x00é",
        "**",
        "sqrt(",
        "exp(",
        "log(",
        "abs(",
        "low=",
        "weights=",
        "lambda",
        "\ud800",
    ]
    for _ in range(count):
        spec = draw.choice(examples)
        for _ in range(draw.randint(1, 3)):
            digits = [i for i, character in enumerate(spec) if character.isdigit()]
            if digits and draw.random() < 0.6:
                at, operand = draw.choice(digits), draw.choice(numbers + examples[:4])
                new = draw.choice(
                    ["{}", "{}", "log({})", "sqrt({})", "0**{}", "(-2)**{}", "1/{}", "inf*{}", "[{}]"]
                )
                spec = spec[:at] + new.format(operand) + spec[at + 1 :]
            else:
                at = draw.randrange(len(spec) + 1)
                spec = spec[:at] + draw.choice([*marks, ""]) + spec[at + draw.randint(0, 2) :]
        yield spec


@pytest.mark.filterwarnings("error")
def test_any_text_ends_in_a_law_or_in_our_own_error():
    parsed = 0
    for spec in fuzzed_specs(seed=1, count=6000):
        try:
            law = sr.distribution(spec)
        except sr.SteinregError:
            continue
        parsed += 1
        assert sr.distribution(str(law)) == law, spec
    assert parsed > 200
