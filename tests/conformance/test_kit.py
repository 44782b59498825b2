"""Each kind of mistake is planted in a sound family or setting, and must be caught and named."""

import json
import math
from fractions import Fraction
from types import SimpleNamespace

import attrs
import pytest

import steinreg as sr
from helpers import run


@attrs.frozen
class Erlang(sr.Family):
    """The sum of three exponentials."""

    name = "planted"
    examples = ("planted(2)",)

    scale: sr.Number = sr.parameter(sr.POSITIVE)

    def support(self):
        return sr.interval(0)

    def log_density(self, x, m):
        return 2 * m.log(x) - x / self.scale - 3 * m.log(self.scale) - m.log(2)

    def cdf(self, x, m):
        return m.gamma_lower(3, x / self.scale)

    def sf(self, x, m):
        return m.gamma_upper(3, x / self.scale)

    def score(self, x, m):
        return m.derivative(lambda z, m: 2 * m.log(z) - z * 0.5 / self.scale * 2, x)

    def kernel(self, x, m):
        return self.scale * x

    def mean(self, m):
        return 3 * self.scale

    def variance(self, m):
        return 3 * m.square(self.scale)

    bulk = sr.mean_and_deviation


@attrs.frozen
class Counts(sr.Family):
    name = "planted"

    mu: sr.Number = sr.parameter(sr.POSITIVE)

    def support(self):
        return sr.integers(0)

    def log_density(self, x, m):
        return x * m.log(self.mu) - self.mu - m.log_gamma(x + 1)


def failures(*subjects, **options):
    return {finding.check: finding.failure for finding in sr.check(*subjects, **options) if finding.failure}


def planted(base, **methods):
    return attrs.frozen(type("Planted", (base,), methods))


def plugin(**hooks):
    return SimpleNamespace(**{f"steinreg_{name}": sr.hookimpl(hook) for name, hook in hooks.items()})


def test_sound_families_pass_and_stay_unregistered():
    checks = {finding.check for finding in sr.check(Erlang) if finding.failure is None}
    shortcuts = {"cdf", "sf", "mean", "variance", "score", "kernel", "tail_index"}
    assert checks == {
        "examples",
        "mass",
        "spec",
        "pickling",
        "arithmetics",
        "mean kernel",
        "bounds",
        *shortcuts,
    }
    sr.assert_conforms(Counts)
    assert "planted" not in sr.default_registry().families


@pytest.mark.parametrize(
    ("base", "method", "wrong", "check", "message"),
    [
        (
            Erlang,
            "log_density",
            lambda s, x, m: Erlang.log_density(s, x, m) + m.log(2),
            "mass",
            "mass of 2.0000",
        ),
        (Counts, "log_density", lambda s, x, m: Counts.log_density(s, x, m) + m.log(2), "mass", "mass of 2"),
        (Erlang, "cdf", lambda s, x, m: m.gamma_lower(3, x * s.scale), "cdf", "cdf gives 0.99"),
        (Erlang, "sf", Erlang.cdf, "sf", "sf gives 0.4"),
        (Erlang, "cdf", lambda s, x, m: m.log(-x), "cdf", "cdf gives no finite value"),
        (Counts, "cdf", lambda s, x, m: m.gamma_upper(x + 2, s.mu), "cdf", "but the density gives"),
        (
            Erlang,
            "mean",
            lambda s, m: 2 * s.scale,
            "mean",
            "mean gives 4.0000000, but the density gives 6.0000000",
        ),
        (
            Erlang,
            "variance",
            lambda s, m: 3 * s.scale,
            "mean kernel",
            "mean 12.000000, but the variance is 6.0000000",
        ),
        (
            Erlang,
            "variance",
            lambda s, m: 3 * s.scale,
            "variance",
            "gives 6.0000000, but the density gives 12.000000",
        ),
        (Erlang, "score", lambda s, x, m: 1 / s.scale - 2 / x, "score", "score gives"),
        (Counts, "score", lambda s, x, m: 1 - x / s.mu, "score", "score gives"),
        (Erlang, "kernel", lambda s, x, m: s.scale * x * (1 + m.number(10) ** -15), "kernel", "kernel gives"),
        (Counts, "kernel", lambda s, x, m: s.mu, "kernel", "kernel gives 2.5"),
        (Erlang, "tail_index", lambda s: 4, "tail_index", "gives 4, but the density gives inf"),
        (
            Erlang,
            "kernel",
            lambda s, x, m: 3 * s.scale * x * (1 / 3),
            "arithmetics",
            "float 0.3333333333333333",
        ),
        (Counts, "mean", lambda s, m: s.mu * math.pi / m.pi, "arithmetics", "mean gives in decimal"),
        (Erlang, "sf", lambda s, x, m: math.exp(-x), "sf", "TypeError"),
        (Erlang, "kernel", lambda s, x, m: s.scale * x if x > 0 else 0, "kernel", "TypeError"),
        (Erlang, "cdf", lambda self, x, m: m.absent(x), "cdf", "<lambda> (test_kit.py, line"),
        (
            Erlang,
            "log_density",
            lambda s, x, m: Erlang.log_density(s, x, m) + m.log(2) - math.log(2),
            "mass",
            "leaked",
        ),
        (Erlang, "support", lambda s: (0, math.inf), "mass", "support must return"),
        (Erlang, "examples", ("planted(-1)",), "examples", "scale must be a number > 0"),
        (Erlang, "__str__", lambda s: "planted(3)", "spec", "gives planted"),
        (Erlang, "aliases", (), "pickling", "Planted"),
    ],
)
def test_a_planted_mistake_is_caught(base, method, wrong, check, message):
    family = planted(base, **{method: wrong})
    assert message in failures(family)[check]


def test_a_failure_names_the_formula_the_point_and_both_values():
    with pytest.raises(
        AssertionError, match=r"planted\(mu=2.5\): kernel: at x = (\d+) kernel gives 2.5000000, but .* \1\.0"
    ):
        sr.assert_conforms(planted(Counts, kernel=lambda s, x, m: s.mu))


def test_another_plugins_formula_for_a_family_is_checked():
    registry = sr.Registry()
    wrong = plugin(kernel=lambda family, setting: (lambda f, x, m: x) if setting.name == "backward" else None)
    registry.register(wrong)
    assert list(failures("poisson(3)", registry=registry)) == ["kernel in the setting backward"]


@pytest.mark.parametrize(
    ("side", "compute", "message"),
    [
        ("upper", lambda pair, metric, m: pair.distance("tv", m) / 2, "the upper bound false is 0.0"),
        ("lower", lambda pair, metric, m: 1, "the lower bound false is 1, but tv is 0.0"),
        ("upper", lambda pair, metric, m: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_false_bound_is_caught(side, compute, message):
    registry = sr.Registry(discover=False)
    registry.register(Erlang)
    bound = sr.BoundMethod("false", ("tv",), compute, side=side)
    assert message in failures(bound, registry=registry)["for planted(scale=2)"]


def ahead(f, x, m):
    return 2 * (f(x + m.number(1) / 2, m) - f(x, m))


def behind(f, x, m):
    return 2 * (f(x, m) - f(x - m.number(1) / 2, m))


@pytest.mark.parametrize(
    ("adjoint", "shift", "log_weight", "failed"),
    [
        (behind, "-0.5", None, []),
        (behind, "0.5", None, ["product rule"]),
        (ahead, "-0.5", None, ["product rule", "skew-adjointness"]),
        (behind, "-0.5", lambda x, m: x / 10, ["skew-adjointness"]),
    ],
)
@pytest.mark.parametrize("step", ["0", "0.5"])
def test_settings(adjoint, shift, log_weight, failed, step):
    half = sr.Setting("half", step=Fraction(step), log_weight=log_weight)
    hooks = plugin(
        settings=lambda: [half],
        operator=lambda setting: ahead if setting is half else None,
        adjoint=lambda setting: adjoint if setting is half else None,
        shift=lambda setting: Fraction(shift) if setting is half else None,
    )
    assert list(failures(hooks)) == failed


def test_the_command():
    result = run("check", "Norm", "poisson", "gaussian", "beta(0.5, 2)", "product", "--json")
    subjects = {finding["subject"] for finding in json.loads(result.stdout)}
    assert result.exit_code == 0
    assert {"normal(mu=0, sigma=1)", "the setting poisson", "poisson(mu=3)", "beta(a=0.5, b=2)"} <= subjects
    assert [run("check", name).exit_code for name in ("normall", "poisson(theta)")] == [2, 2]
