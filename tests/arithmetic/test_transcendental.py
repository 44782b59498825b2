"""The Bessel function and the exponential integrals stay within the errors they report, and those are small."""

import pytest

from helpers import mp
from steinreg.numerics.accuracy import FLOATS, precise, working

ARITHMETICS = pytest.mark.parametrize("m", [FLOATS, precise(160)], ids=["floats", "balls"])
ARGUMENTS = [1e-90, 1e-9, 0.03, 0.99, 1.0, 3.7, 21.0, 45.5, 310.0, 650.0, 2500.0, 3e4, 1e13]


def assert_encloses(m, got, want, size):
    exact = m.fraction(got)
    error = mp.mpf(2) ** float(m.log2_error(got))
    assert (
        abs(mp.mpf(exact.numerator) / exact.denominator - want) <= error <= size * mp.mpf(2) ** (16 - m.bits)
    )


@ARITHMETICS
@pytest.mark.parametrize("order", [-0.5, 0, 1, 2.25, 17, 140])
def test_log_bessel(m, order):
    for x in ARGUMENTS:
        want = mp.log(mp.besseli(order, x)) - x
        with working():
            assert_encloses(m, m.log_bessel(order, x), want, 1 + abs(want))


@ARITHMETICS
@pytest.mark.parametrize("x", ARGUMENTS)
def test_exponential_integrals(m, x):
    scaled = mp.e1(x) * mp.exp(x)
    entire = x * mp.hyp2f2(1, 1, 2, 2, -x) if x < 100 else mp.e1(x) + mp.log(x) + mp.euler
    with working():
        assert_encloses(m, m.scaled_e1(x), scaled, scaled)
        assert_encloses(m, m.ein(x), entire, entire)


@pytest.mark.parametrize(
    ("formula", "reference"),
    [
        (lambda x, m: m.log_bessel(2, x), lambda x: mp.log(mp.besseli(2, x)) - x),
        (lambda x, m: m.scaled_e1(x), lambda x: mp.e1(x) * mp.exp(x)),
        (lambda x, m: m.ein(x), lambda x: mp.e1(x) + mp.log(x)),
    ],
)
def test_derivatives(formula, reference):
    m = precise(160)
    with working():
        assert_encloses(m, m.derivative(formula, m.number(1.5)), mp.diff(reference, 1.5), 1)


@pytest.mark.parametrize(("order", "x"), [(300, 3e4), (3000.5, 2e6)])
def test_log_bessel_where_the_asymptotic_series_cancels(order, x):
    # The integral over a half period is all there is to this many digits, and it peaks within 40/√x of 0.
    nodes = mp.linspace(0, 40 / mp.sqrt(x), 21)
    want = mp.log(mp.quad(lambda t: mp.exp(-2 * x * mp.sin(t / 2) ** 2) * mp.cos(order * t), nodes) / mp.pi)
    with working():
        assert_encloses(precise(160), precise(160).log_bessel(order, x), want, abs(want))


@ARITHMETICS
@pytest.mark.parametrize("x", [-8.25, -1.5, -0.3, 0.7, 1.1, 5.5, 20.0, 37.9, 90.0])
def test_the_far_normal_tail(m, x):
    log, hazard = mp.log(mp.ncdf(-x)), mp.npdf(x) / mp.ncdf(-x)
    with working():
        assert_encloses(m, m.log_normal_cdf(-x), log, 1 + abs(log))
        assert_encloses(m, m.normal_hazard(m.number(x)), hazard, hazard * (1 + x * x))
