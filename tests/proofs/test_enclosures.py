"""The pieces that proofs rest on, against mpmath: each must enclose the truth, and not by being useless."""

import random
from fractions import Fraction

import pytest
from flint import arb

import steinreg as sr
from helpers import mp
from steinreg.proofs.arithmetic import ARB
from steinreg.proofs.certify import precision
from steinreg.proofs.jet import EndlessFrame
from steinreg.proofs.place import place_at
from steinreg.proofs.stretch import Stretch


@pytest.fixture(autouse=True)
def bits():
    with precision(160):
        yield


def exact(x):
    return mp.mpf(x.numerator) / x.denominator


def to_mp(point):
    mantissa, exponent = point.man_exp()
    return mp.ldexp(int(mantissa), int(exponent))


def holds(ball, value):
    return to_mp(ball.lower()) <= value <= to_mp(ball.upper())


def positive(draw, decades):
    return Fraction(f"{10 ** draw.uniform(-decades, decades):.3g}")


@pytest.mark.parametrize("seed", range(40))
def test_incomplete_functions(seed):
    draw = random.Random(seed)
    a, b, x = positive(draw, 2.5), positive(draw, 2.5), positive(draw, 3)
    share = x / (1 + x)
    beta = mp.betainc(exact(a), exact(b), 0, exact(share), regularized=True)
    gamma = mp.gammainc(exact(a), 0, exact(x), regularized=True)
    for got, want in ((ARB.beta_lower(a, b, share, 1 - share), beta), (ARB.gamma_lower(a, x), gamma)):
        assert holds(got.ball + arb(0, 1e-75), want)
        assert got.ball.rad() < 1e-35


def test_the_incomplete_beta_at_a_shape_that_defeats_arb():
    y = Fraction(2, 10**24)
    got = ARB.beta_lower(Fraction(1, 2), 5 * 10**23, y, 1 - y).ball
    assert abs(to_mp(got.mid()) - mp.erf(1)) < 1e-20


FUNCTIONS = [
    (lambda x, m: m.log1p(x * x) - 3 * m.log(x), lambda x: mp.log1p(x * x) - 3 * mp.log(x)),
    (lambda x, m: m.power(x, 1.5) - 1 / (x + 1), lambda x: x**1.5 - 1 / (x + 1)),
    (lambda x, m: m.log_gamma(x + 2) - x, lambda x: mp.loggamma(x + 2) - x),
    (lambda x, m: m.softplus(2 - x) + m.expm1(-x), lambda x: mp.log1p(mp.exp(2 - x)) + mp.expm1(-x)),
    (lambda x, m: m.abs(x - 2) - m.piecewise(x - 3, 1, 5), lambda x: abs(x - 2) - (1 if x < 3 else 5)),
    (lambda x, m: m.log_normal_cdf(1 - x) - x**3, lambda x: mp.log(mp.ncdf(1 - x)) - x**3),
]


@pytest.mark.parametrize(("formula", "truth"), FUNCTIONS)
def test_taylor_models_hold_every_value(formula, truth):
    draw, sharp = random.Random(1), 0
    for _ in range(40):
        low = positive(draw, 1.5)
        high = low * (1 + positive(draw, 1.5) / 10)
        stretch = Stretch(place_at(low), place_at(high), ARB.number(0), 1, arb(1))
        model = stretch.model(lambda value: value, [lambda x, _: formula(x, ARB)], 6)
        for x in (low, (2 * low + high) / 3, high):
            ball = model.polynomial(ARB.log(x).ball - model.centre)
            assert not ball.is_finite() or holds(ball, truth(exact(x)))
            sharp += ball.rad() < 1e-6
    assert sharp > 40


@pytest.mark.parametrize(("formula", "truth"), FUNCTIONS)
@pytest.mark.parametrize("edge", [-3, 3])
def test_envelopes_hold_all_the_way(formula, truth, edge):
    frame = EndlessFrame(arb(edge))
    x = frame.variable()
    weight = 1 + x**4 if edge > 0 else 1 - ARB.log(x)
    low, high = frame.range_of(formula(x, ARB) / weight)
    for u in (edge * mp.mpf(factor) for factor in (1, 1.1, 2, 5, 20)):
        weight = 1 + mp.exp(4 * u) if edge > 0 else 1 - u
        assert to_mp(low) <= truth(mp.exp(u)) / weight <= to_mp(high)


def test_the_bound_on_a_tail_integral():
    frame = EndlessFrame(arb(3))
    bound = to_mp(frame.integral_of_exp(frame.u - 2 * ARB.log1p(frame.variable())))
    assert 1 <= bound * (1 + mp.exp(3)) < 1.5
    assert not frame.integral_of_exp(frame.u - ARB.log1p(frame.variable())).is_finite()


def test_only_a_named_number_cancels_against_itself():
    bound = ARB.number(0).hull(ARB.number(1))
    assert (bound - bound).ball.contains(1)
    assert (ARB.number(sr.PI) - ARB.number(sr.PI)).is_zero


def test_a_rounded_float_is_refused():
    assert (ARB.number(0.5) * 2 - 1).is_zero
    with pytest.raises(sr.ComputationError, match="not exact"):
        ARB.number(1) * (1 / 3)
