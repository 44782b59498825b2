import json
import math
import random
import subprocess
import sys

import attrs
import pytest
import sympy

import steinreg as sr
from helpers import run
from steinreg.symbolic.arithmetic import Symbolic

x, a, b, n, p, nu, mu, sigma, theta = sympy.symbols("x a b n p nu mu sigma theta")
g = sympy.Function("g")


def same(found, want):
    return sympy.simplify(found - want) == 0


@pytest.mark.parametrize(
    ("spec", "setting", "score", "kernel"),
    [
        ("normal(mu, sigma)", "derivative", (mu - x) / sigma**2, sigma**2),
        ("normal(mu, sigma)", "gaussian", (mu - x) / sigma**2, sigma**2),
        ("student_t(nu)", None, -(nu + 1) * x / (nu + x**2), (x**2 + nu) / (nu - 1)),
        ("beta(a, b)", None, (a - 1) / x - (b - 1) / (1 - x), x * (1 - x) / (a + b)),
        ("poisson(theta)", "forward", theta / (x + 1) - 1, x),
        ("poisson(theta)", "backward", 1 - x / theta, theta),
        ("poisson(theta)", "poisson", theta - x, 1),
        ("binomial(n, p)", "forward", (n - x) * p / ((x + 1) * (1 - p)) - 1, (1 - p) * x),
        ("binomial(n, p)", "backward", 1 - x * (1 - p) / ((n - x + 1) * p), p * (n - x)),
        ("density(x**a*exp(-x), low=0)", None, a / x - 1, x),
    ],
)
def test_table_of_scores_and_kernels(spec, setting, score, kernel):
    found = sr.formulas(spec, setting)
    assert same(found.score, score) and same(found.kernel, kernel)


def test_standard_operators():
    beta = (x * (1 - x) * g(x).diff(x) + (a * (1 - x) - b * x) * g(x)) / (a + b)
    assert same(sr.formulas("beta(a, b)").operator, beta)
    assert same(sr.formulas("poisson(theta)", "backward").operator, theta * g(x + 1) - x * g(x))
    assert sr.formulas("student_t(nu)").conditions == (nu > 1,)


BUILT = [
    "truncate(normal(1, 2), low=0.5)",
    "truncate(gamma(2), low=1, high=3)",
    "truncate(poisson(3), low=1.5, high=6)",
    "affine(binomial(6, 0.25), shift=2, scale=-1)",
    "affine(weibull(2), shift=2, scale=-3)",
    "mixture([normal(0, 1), laplace(1, 2)], [1, 3])",
    "mixture([poisson(1), poisson(4)])",
    "zero_bias(beta(2, 3))",
]


@pytest.mark.parametrize(
    "spec", [*(f.examples[0] for f in sr.default_registry().families.values() if f.examples), *BUILT]
)
def test_formulas_agree_with_numbers(spec):
    target = sr.distribution(spec)
    if sr.formulas(target).density is None:
        assert spec not in BUILT and hasattr(target.family, "law")
        return
    place = sympy.Rational(str(target.quantile(0.6, 3)))
    setting = "backward" if target.support.runs else "gaussian"
    found, numbers = sr.formulas(target, setting), sr.stein(target, setting)
    for name in ["score"] + ["density"] * found.normalised + ["kernel"] * (found.kernel is not None):
        value = getattr(found, name).subs(found.variable, place).doit().evalf(20)
        assert float(value) == pytest.approx(float(getattr(numbers, name)(str(place))), rel=1e-10)


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("cauchy", "mean is not finite"),
        ("density(exp(-x**4))", "no closed form"),
        ("rounded(normal(mu, 1))", "no formulas"),
        ("gamma((a + b + n)**1000)", "too large"),
        ("gamma(9e5000 + a)", "too large"),
        ("affine(poisson(a), scale=0.5)", "step 0.5"),
    ],
)
def test_saying_why_a_formula_is_missing(spec, reason):
    found = sr.formulas(spec)
    assert found.kernel is None and reason in found.reason


def test_large_numbers_are_not_multiplied_out():
    found = sr.formulas("binomial(10**15, 0.3)")
    assert found.kernel == 7 * x / 10 and len(str(found.density)) < 200


def test_a_parameter_may_be_called_x():
    assert sr.formulas("normal(x, 1)").score == x - sympy.Symbol("y")


def test_floats_and_functions_of_floats_show():
    assert Symbolic().exp(x * (1 / 3)).atoms(sympy.Float) and not Symbolic().exp(x / 3).atoms(sympy.Float)

    @attrs.frozen
    class Plain(sr.Family):
        name = "plain"

        def support(self):
            return sr.interval(0)

        def log_density(self, x, m):
            return math.log(x) - x

    assert "runs only on numbers" in sr.formulas(Plain()).reason


def formula(result, method, target):
    return next(b for b in result.bounds if (b.method, b.target) == (method, target))


def test_worked_bounds():
    student = sr.compare("normal", "student_t(df=nu)")
    assert (student.distance, student.upper) == (None, 2 / (nu - 2))
    assert formula(student, "kernel", "p").conditions == (nu > 2,)
    assert formula(student, "kernel-classical", "p").value == 4 / (nu - 2)
    rare = formula(sr.compare("binomial(n, theta/n)", "poisson(theta)"), "kernel-classical", "q")
    assert same(rare.value, (1 - sympy.exp(-theta)) * theta / n)
    normals = formula(sr.compare("normal(0, a)", "normal(0, a + b**2)"), "kernel-classical", "q")
    assert same(normals.value, 2 - 2 * a**2 / (a + b**2) ** 2)


PAIRS = [
    ("normal(0, 1/(1 + a))", "student_t(b + 2)"),
    ("normal(a, b)", "normal(c, d)"),
    ("normal(0, a)", "uniform(-b, c)"),
    ("student_t(a)", "student_t(b)"),
    ("beta(a, a)", "beta(b, b)"),
    ("beta(a, 2)", "beta(c, 3)"),
    ("gamma(a, rate=b)", "beta(c, 2)"),
    ("gamma(a, rate=a)", "f(2*a, 10*b)"),
    ("pareto(b + 4)", "inverse_gamma(3, c)"),
    ("binomial(n, 1/(1 + a))", "poisson(b)"),
    ("negative_binomial(a, 1/(1 + b))", "poisson(c)"),
    ("hypergeometric(30, 12, n)", "binomial(n, 0.4)"),
    ("beta_binomial(n, 2, 3)", "binomial(n, 0.4)"),
]


@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_formulas_hold_wherever_their_conditions_do(first, second):
    draw, checked = random.Random(first + second), 0
    laws = [sr.distribution(spec) for spec in (first, second)]
    results = list(
        sr.compare_each(*laws, ["tv", "wasserstein"] if (first, second) in PAIRS[1::4] else ["tv"])
    )
    for _ in range(3):
        values = {name: round(10 ** draw.uniform(-0.3, 0.9), 1) for name in "abcd"} | {
            "n": draw.randint(2, 9)
        }
        symbols = {sympy.Symbol(name): sympy.Rational(str(value)) for name, value in values.items()}
        numeric = [law.substitute(**{name: values[name] for name in law.free_parameters}) for law in laws]
        for result in results:
            found = [
                b for b in result.bounds if b.value is not None and all(c.subs(symbols) for c in b.conditions)
            ]
            methods = {b.method for b in found}
            numbers = (
                next(sr.compare_each(*numeric, [result.metric], digits=7, methods=methods)) if found else None
            )
            for bound in found:
                value, checked = float(bound.value.subs(symbols).doit()), checked + (bound.side == "upper")
                if bound.method == "kernel-relaxed":
                    assert value >= float(numbers.distance)
                else:
                    assert value == pytest.approx(
                        float(formula(numbers, bound.method, bound.target).value), rel=1e-5
                    )
    assert checked


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        ("normal", "logistic(0, a)", "not a polynomial"),
        ("normal", "gamma(a)", "changes sign"),
        ("normal", "poisson(a)", "neither both have densities"),
        ("cauchy", "normal(a, 1)", "mean is not finite"),
        ("normal", "student_t((a + b)**99)", "too large"),
    ],
)
def test_no_closed_form(first, second, reason):
    result = sr.compare(first, second)
    assert result.best("upper") is None and reason in result.bounds[0].reason
    assert "No upper bound has a closed form" in run("compare", first, second).output


def test_sympy_is_stopped(monkeypatch):
    monkeypatch.setattr("steinreg.symbolic.budget._MOST_CALLS", 300)
    tracer = sys.gettrace()
    assert "grow too large" in sr.compare("normal(a, b)", "student_t(nu, mu, sigma)").bounds[0].reason
    assert sys.gettrace() is tracer


def test_a_score_at_an_edge_where_the_formula_of_the_mass_does_not_vanish():
    score = sr.formulas("geometric(p)", "backward").score
    assert score.subs(x, 1) == 1 and same(score.subs(x, 2), 1 - 1 / (1 - p))


def test_command_line():
    assert "kernel x*(1 - x)/(a + b)" in " ".join(run("show", "beta(a, b)").output.split())
    assert r"\frac{x \left(1 - x\right)}{a + b}" in run("show", "beta(a, b)", "--latex").output
    shown = json.loads(run("show", "hypergeometric(N, K, n)", "--setting", "backward", "--json").output)
    assert (shown["setting"], shown["support"]) == ("backward", "{Max(0, K - N + n), …, Min(K, n)}")
    assert run("show", "normal", "--setting", "forward").exit_code == 2
    (result,) = json.loads(run("compare", "normal", "t(nu)", "--metric", "tv", "--json").output)["results"]
    assert (result["upper"], result["bounds"][0]["conditions"]) == ("2/(nu - 2)", ["nu > 2"])


def test_without_sympy():
    code = (
        "import sys; sys.modules['sympy'] = None; from steinreg.cli import main; main(['show', 'beta(a, 2)'])"
    )
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "(0, 1)" in output and "a number > 0" in output and "pip install sympy" in output
