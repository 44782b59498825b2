from fractions import Fraction

import numpy as np
import pytest

import steinreg as sr
from helpers import assert_digits, mp
from steinreg_discrete import poisson_setting

HALF = Fraction(1, 2)


class HalfSteps:
    """A plugin with a divided difference of step ½: on the half-integers, and on the whole line."""

    SETTINGS = (sr.Setting("half", step=HALF), sr.Setting("half-on-line"))

    @sr.hookimpl
    def steinreg_settings(self):
        return self.SETTINGS

    @sr.hookimpl
    def steinreg_operator(self, setting):
        return (lambda f, x, m: 2 * (f(x + HALF, m) - f(x, m))) if setting in self.SETTINGS else None

    @sr.hookimpl
    def steinreg_adjoint(self, setting):
        return (lambda g, x, m: 2 * (g(x, m) - g(x - HALF, m))) if setting in self.SETTINGS else None

    @sr.hookimpl
    def steinreg_shift(self, setting):
        return -HALF if setting in self.SETTINGS else None


REGISTRY = sr.Registry()
REGISTRY.register(HalfSteps())


def gamma_density(x):
    return x * x * mp.exp(-x) / 2 if x > 0 else 0


def poisson_mass(rate):
    return lambda x: mp.exp(-rate) * mp.mpf(rate) ** x / mp.factorial(x) if x >= 0 else 0


def halved_mass(x):
    return poisson_mass(3)(2 * x)


def forward(f, x):
    return f(x + 1) - f(x)


def backward(f, x):
    return f(x) - f(x - 1)


def half_forward(f, x):
    return 2 * (f(x + 0.5) - f(x))


def half_backward(f, x):
    return 2 * (f(x) - f(x - 0.5))


def poisson_operator(f, x):
    return 2 * f(x + 1) - x * f(x)


# A target and its density; then D, D*, the shift and the weight of the measure, written out by hand.
CASES = {
    "derivative": ("gamma(3)", gamma_density, mp.diff, mp.diff, 0, lambda x: 1),
    "gaussian": ("gamma(3)", gamma_density, lambda f, x: mp.diff(f, x) - x * f(x), mp.diff, 0, mp.npdf),
    "forward": ("poisson(3)", poisson_mass(3), forward, backward, -1, lambda x: 1),
    "backward": ("poisson(3)", poisson_mass(3), backward, forward, 1, lambda x: 1),
    "poisson": ("poisson(3)", poisson_mass(3), poisson_operator, lambda g, x: x * backward(g, x), -1, poisson_mass(2)),
    "half": ("affine(poisson(3), scale=0.5)", halved_mass, half_forward, half_backward, -0.5, lambda x: 1),
    "half-on-line": ("gamma(3)", gamma_density, half_forward, half_backward, -0.5, lambda x: 1),
}  # fmt: skip
every_setting = pytest.mark.parametrize("name", CASES)


def calculus(name, spec=None):
    setting = poisson_setting(2) if name == "poisson" else name
    return sr.stein(spec or CASES[name][0], setting, registry=REGISTRY)


def f(x):
    return x * mp.cos(x)


def g(x):
    return 1 / (2 + x * x) + x


@every_setting
def test_the_operators_are_those_of_the_setting(name):
    _, density, operator, adjoint, shift, weight = CASES[name]
    s, x = calculus(name), mp.mpf(2)
    assert s.shift == shift
    assert_digits(s.D(f)(2, 25), operator(f, x), 25)
    assert_digits(s.D_star(g)(2, 25), adjoint(g, x), 25)
    assert_digits(s.density(2, 25), density(x) / weight(x), 25)
    image = operator(lambda z: f(z) * density(z) / weight(z), x) * weight(x) / density(x)
    assert_digits(s.T(f)(2, 25), image, 25)
    assert s.T(f)(-1) == 0


@every_setting
def test_product_rule(name):
    s = calculus(name)
    left = s.D(lambda x: f(x) * g(x + s.shift))
    assert_digits(left(3, 25), g(mp.mpf(3)) * s.D(f)(3, 30).mpf + f(3) * s.D_star(g)(3, 30).mpf, 25)


@every_setting
def test_pair_identity(name):
    s = calculus(name)
    want = f(3) * s.D_star(g)(3, 30).mpf + g(mp.mpf(3)) * s.T(f)(3, 30).mpf
    for pair in (s.A(f, g), s.A(f=f)(g), s.A(g=g)(f)):
        assert_digits(pair(3, 25), want, 25)


@every_setting
def test_skew_adjointness(name):
    s = calculus(name)

    def bump(x):
        return (x - 1) * (4 - x) if 1 < x < 4 else 0

    slope, adjoint, density = s.D(bump), s.D_star(g), s.density
    left = s.expect(lambda x: g(x) * slope(x) / density(x) if 0 < x < 6 else 0, 20)
    right = s.expect(lambda x: bump(x) * adjoint(x) / density(x) if 0 < x < 6 else 0, 20)
    assert left != 0
    assert_digits(left, -mp.mpf(str(right)), 19)


@every_setting
def test_the_image_of_the_class_has_mean_zero(name):
    s = calculus(name)

    def member(x):
        return max(x - 1, 0) ** 2

    assert s.in_class(member)
    assert s.expect(s.T(member)) == 0


@every_setting
def test_the_inverses_invert(name):
    s, density = calculus(name), CASES[name][1]
    step = s.setting.step
    terms = (mp.cos(k * float(step)) * density(mp.mpf(k) * float(step)) for k in range(90))
    mean = mp.fsum(terms) if step else (1 / (1 - mp.j) ** 3).real
    for x in (1, 4):
        assert_digits(s.T(s.T_inverse(np.cos))(x, 25), mp.cos(x) - mean, 25)
        assert_digits(s.D(s.D_inverse(np.cos))(x, 25), mp.cos(x), 25)


@pytest.mark.parametrize(
    ("name", "want"),
    [
        ("derivative", lambda: mp.mpf(9)),
        ("gaussian", lambda: (mp.ncdf(3) - 3 * mp.npdf(3)) / mp.npdf(3)),
        ("forward", lambda: 5),
        ("backward", lambda: 14),
        ("poisson", lambda: sum(k * k * poisson_mass(2)(k) for k in range(3)) / (3 * poisson_mass(2)(3))),
        ("half", lambda: mp.mpf(55) / 8),
    ],
)
def test_antiderivatives_start_at_the_left_end(name, want):
    assert_digits(calculus(name).D_inverse("x**2")(3, 25), want(), 25)


def test_antiderivatives_from_elsewhere():
    assert sr.stein("normal").D_inverse(abs, start=1)([-2, 1, 3]) == pytest.approx([-2.5, 0, 4])
    assert sr.stein("poisson(3)").D_inverse("x", start=5)([2, 5, 7]) == pytest.approx([-9, 0, 11])
    assert calculus("poisson").D_inverse("x + 1")(0) == 0
    # The sum cancels to 1 part in 10³¹, which must not be taken for 0.
    assert sr.stein("normal", "gaussian").D_inverse("x")(12) == -1


@pytest.mark.parametrize(
    ("spec", "name", "score", "kernel"),
    [
        ("normal(1, 3)", "derivative", lambda x: (1 - x) / 9, lambda x: 9),
        ("normal(1, 3)", "gaussian", lambda x: (1 - x) / 9, lambda x: 9),
        ("student_t(5)", "derivative", lambda x: -6 * x / (5 + x * x), lambda x: (x * x + 5) / 4),
        ("beta(2, 0.5)", "derivative", lambda x: 1 / x + 0.5 / (1 - x), lambda x: x * (1 - x) / 2.5),
        ("poisson(3.5)", "forward", lambda x: 3.5 / (x + 1) - 1, lambda x: x),
        ("poisson(3.5)", "backward", lambda x: 1 - x / 3.5, lambda x: 3.5),
        ("poisson(3.5)", "poisson", lambda x: 3.5 - x, lambda x: 1),
        ("binomial(9, 0.25)", "forward", lambda x: (9 - x) / (x + 1) / 3 - 1, lambda x: 0.75 * x),
        ("binomial(9, 0.25)", "backward", lambda x: 1 - 3 * x / (10 - x), lambda x: 0.25 * (9 - x)),
        ("affine(poisson(3.5), scale=0.5)", "half", lambda x: 7 / (2 * x + 1) - 2, lambda x: x / 2),
    ],
)
def test_table_of_scores_and_kernels(spec, name, score, kernel):
    s = calculus(name, spec)
    mean = s.target.mean(40)
    for x in [1, 2, 8] if s.setting.step else [0.125, 0.75]:
        for found in (s.score, s.T(1)):
            assert_digits(found(x, 25), score(mp.mpf(x)), 25)
        for found in (s.kernel, s.T_inverse("-x")):
            assert_digits(found(x, 25), kernel(mp.mpf(x)), 25)
        assert_digits(s.T(s.kernel)(x, 25), mp.mpf(str(mean)) - x, 25)


def test_standard_operators():
    x = mp.mpf("0.3")
    beta = (x * (1 - x) * mp.diff(g, x) + (2 * (1 - x) - 3 * x) * g(x)) / 5
    assert_digits(sr.stein("beta(2, 3)").standard(g)(0.3, 25), beta, 25)
    assert_digits(sr.stein("normal(1, 2)").standard(g)(0.3, 25), 4 * mp.diff(g, x) + (1 - x) * g(x), 25)
    # The kernel vanishes at 0, so g(−1) is not asked for.
    assert sr.stein("poisson(3)").standard("1/(x + 1)")([0, 1]) == pytest.approx([3, 0.5])


def test_a_plugins_kernel_is_used():
    class Kernel:
        @sr.hookimpl
        def steinreg_kernel(self, family, setting):
            return (lambda family, x, m: 7 + x) if setting.name == "gaussian" else None

    registry = sr.Registry()
    registry.register(Kernel())
    assert sr.stein("normal", "gaussian", registry=registry).kernel(1) == 8
    assert str(sr.formulas("normal", "gaussian", registry=registry).kernel) == "x + 7"


def test_operators_compose_to_any_depth():
    s = sr.stein("normal")
    assert_digits(s.T(s.T(s.T(s.score)))(2, 20), 2**4 - 6 * 2**2 + 3, 20)
    mixed = sr.stein("mixture([normal(-1, 1), normal(1, 1)])")
    assert_digits(mixed.D(mixed.score)(0.5, 30), mp.sech(0.5) ** 2 - 1, 30)


def test_edges_gaps_and_points_off_the_lattice():
    beta = sr.stein("beta(2, 3)")
    assert beta.score([-1, 0, 0.5, 1]).tolist() == [0, np.inf, -2, -np.inf]
    assert sr.stein("exponential").T("x + 3")(0) == -2
    gapped = sr.stein("mixture([uniform(0, 1), uniform(2, 3)])")
    assert gapped.kernel([0.5, 1.5, 2.5]) == pytest.approx([0.625, 0, 0.625])
    assert sr.stein("binomial(3, 0.5)").T("1/(4 - x)")([2.5, 3, 4]).tolist() == [0, -1, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sr.stein("normal", "forward"), "These do: derivative, gaussian"),
        (lambda: sr.stein("discrete_uniform(-1, 3)", "poisson"), "These do: forward, backward"),
        (lambda: sr.stein("normal", "foward"), "Did you mean"),
        (lambda: sr.stein("mixture([normal, poisson(1)])"), "No setting fits"),
        (lambda: sr.stein("affine(poisson(1), scale=0.5)"), "step 0.5"),
        (lambda: sr.stein("beta(a, 2)"), "free parameter"),
        (lambda: sr.stein("cauchy").kernel, "no finite mean"),
        (lambda: sr.stein("cauchy").expect("x"), "not integrable"),
        (lambda: sr.stein("normal").T_inverse("exp(x**2)")(1), "not integrable"),
        (lambda: sr.stein("normal").expect("log(x)"), "no real value at -1"),
        (lambda: sr.stein("normal").score("inf"), "finite"),
        (lambda: sr.stein("normal").A(), "needs f, g or both"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(sr.InputError, match=message):
        call()
